package io.warpline.service;

import io.warpline.engine.Engine;
import io.warpline.problem.Problem;
import io.warpline.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** Every tenant's stored tensors and saved pipelines, as the store has them. */
public final class Shelves implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Shelves.class);
    private static final Duration EXPIRY_PERIOD = Duration.ofSeconds(1);

    private final Store store;
    private final Engine engine;
    private final long quotaBytes;
    private final OperationLabels labels = new OperationLabels();

    // Tenants come from the settings, which bounds these.
    private final Map<String, TensorShelf> tensors = new ConcurrentHashMap<>();
    private final Map<String, PipelineShelf> pipelines = new ConcurrentHashMap<>();

    private final ScheduledExecutorService expiry = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("tensor-expiry").factory());

    /** Takes over the store. What cannot be read from it is logged and left there, and the rest is served. */
    public Shelves(Store store, Engine engine, long quotaBytes) throws IOException {
        this.store = store;
        this.engine = engine;
        this.quotaBytes = quotaBytes;
        for (Store.Key key : store.tensors()) {
            try {
                tensorsOf(key.tenant()).restore(key);
            } catch (IOException | Problem e) {
                logDamage("tensor", key, e);
            }
        }
        Map<String, List<SavedPipeline>> byTenant = new LinkedHashMap<>();
        for (Store.Key key : store.pipelines()) {
            try {
                byTenant.computeIfAbsent(key.tenant(), _ -> new ArrayList<>())
                        .add(new SavedPipeline(key, store.readPipeline(key)));
            } catch (Problem e) {
                logDamage("pipeline", key, e);
            }
        }
        byTenant.forEach((tenant, saved) -> pipelinesOf(tenant).restore(saved));
        var _ = expiry.scheduleWithFixedDelay(
                () -> tensors.values().forEach(TensorShelf::dropExpired),
                EXPIRY_PERIOD.toMillis(),
                EXPIRY_PERIOD.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    public TensorShelf tensorsOf(String tenant) {
        TensorShelf shelf = tensors.get(tenant);
        return shelf != null
                ? shelf
                : tensors.computeIfAbsent(
                        tenant, _ -> new TensorShelf(tenant, store, engine, quotaBytes, System::nanoTime));
    }

    public PipelineShelf pipelinesOf(String tenant) {
        PipelineShelf shelf = pipelines.get(tenant);
        return shelf != null ? shelf : pipelines.computeIfAbsent(tenant, _ -> new PipelineShelf(tenant, store, labels));
    }

    @Override
    public void close() {
        expiry.close();
        tensors.values().forEach(TensorShelf::close);
        store.close();
    }

    private static void logDamage(String kind, Store.Key key, Exception cause) {
        LOG.errorf(
                "The %s '%s' (version %s) is damaged and will not be served. Save it again. %s",
                kind, key.name(), key.version(), cause.getMessage());
    }
}
