package io.warpline.service;

import io.warpline.engine.Engine;
import io.warpline.problem.Problem;
import io.warpline.store.Store;
import io.warpline.store.Versions;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** Every tenant's stored tensors and saved pipelines, as the store has them. */
public final class Shelves implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Shelves.class);
    private static final Duration EXPIRY_PERIOD = Duration.ofSeconds(1);

    /** How long a change waits for other replicas. One that is still fetching a large tensor serves the old version until it has it. */
    private static final Duration REPLICA_PATIENCE = Duration.ofSeconds(60);

    private final Store store;
    private final Engine engine;
    private final long quotaBytes;
    private final Labels labels = new Labels();

    // Authentication bounds the number of tenants.
    private final Map<String, TensorShelf> tensors = new ConcurrentHashMap<>();
    private final Map<String, PipelineShelf> pipelines = new ConcurrentHashMap<>();

    private final ScheduledExecutorService expiry = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("tensor-expiry").factory());

    Shelves(Store store, Engine engine, long quotaBytes) {
        this.store = store;
        this.engine = engine;
        this.quotaBytes = quotaBytes;
        refresh();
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

    /** It blocks. Jobs that hold the tensor keep it. */
    public void deleteTensor(String tenant, String name, Precondition condition) {
        tensorsOf(tenant).delete(name, condition);
        awaitReplicas();
    }

    /** It blocks. Pipelines that call this one fail until it is back. */
    public void deletePipeline(String tenant, String name, Precondition condition) {
        pipelinesOf(tenant).delete(name, condition);
        awaitReplicas();
    }

    Set<String> tenants() {
        return tensors.keySet();
    }

    /** Makes the shelves what the store has. What is damaged is logged and left there, and the rest is served. */
    void refresh() {
        Set<String> tenants = new HashSet<>(store.versions().tenants());
        tenants.addAll(tensors.keySet());
        tenants.addAll(pipelines.keySet());
        for (String tenant : tenants) {
            tensorsOf(tenant).refresh();
            pipelinesOf(tenant).refresh();
        }
    }

    /** Waits until every replica serves the changes so far. So jobs need not ask the database what a name stands for. */
    void awaitReplicas() {
        if (!store.isShared()) {
            return;
        }
        try {
            long revision = store.versions().revision();
            Backoff.await(REPLICA_PATIENCE, () -> store.replicas().haveSeen(revision));
        } catch (Problem e) {
            LOG.debug("The change is made, and replicas will follow when the database is back", e);
        }
    }

    @Override
    public void close() {
        expiry.close();
        tensors.values().forEach(TensorShelf::close);
    }

    static void logDamage(String kind, Versions.Key key, Problem cause) {
        LOG.errorf(
                "The %s '%s' (version %s) is damaged and will not be served. Save it again. %s",
                kind, key.name(), key.version(), cause.getMessage());
    }
}
