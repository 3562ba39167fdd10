package io.warpline.service.registry;

import io.warpline.engine.Engine;
import io.warpline.problem.Backoff;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.Labels;
import io.warpline.service.accounting.PerTenant;
import io.warpline.service.accounting.Tenants;
import io.warpline.store.Store;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** Every tenant's stored tensors, saved pipelines and streams, as the store has them. */
public final class Registries implements Tenants.Storage, AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Registries.class);
    private static final Duration EXPIRY_PERIOD = Duration.ofSeconds(1);

    private static final Duration RETRY_PERIOD = Duration.ofSeconds(1);

    /** How long a change waits for other replicas. */
    private static final Duration REPLICA_PATIENCE = Duration.ofSeconds(60);

    /** How long a replica serves a tensor while it fetches the next version. A change may wait for two such spells. */
    private static final Duration FETCH_PATIENCE = Duration.ofSeconds(25);

    private final Store store;
    private final Labels labels = new Labels();
    private final PreparedPipelines prepared = new PreparedPipelines(PreparedPipelines.MAX_BYTES);

    private final PerTenant<TensorRegistry> tensors;
    private final PerTenant<PipelineRegistry> pipelines;
    private final StreamRegistry streams;
    private final RegionRegistry regions = new RegionRegistry();

    private final ScheduledExecutorService expiry = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("tensor-expiry").factory());
    private final ScheduledExecutorService fetcher = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("tensor-fetcher").factory());

    public Registries(Store store, Engine engine, long quotaBytes, PipelineCheck.Planning planning) {
        this.store = store;
        this.tensors = new PerTenant<>(
                "stored tensors",
                (tenant, slot) -> new TensorRegistry(tenant, slot, store, engine, quotaBytes, System::nanoTime),
                registry -> registry.table().isOccupied());
        PipelineCheck check =
                new PipelineCheck(planning, tenant -> tensors.of(tenant).table());
        this.pipelines = new PerTenant<>(
                "saved pipelines",
                (tenant, slot) -> new PipelineRegistry(tenant, slot, store, labels, check, prepared),
                PipelineRegistry::isOccupied);
        this.streams = new StreamRegistry(store.streams());
        refresh();
        fetch();
        var _ = fetcher.scheduleWithFixedDelay(
                this::fetch, RETRY_PERIOD.toMillis(), RETRY_PERIOD.toMillis(), TimeUnit.MILLISECONDS);
        var _ = expiry.scheduleWithFixedDelay(
                () -> tensors.all().forEach(registry -> registry.table().dropExpired()),
                EXPIRY_PERIOD.toMillis(),
                EXPIRY_PERIOD.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    public TensorRegistry tensorsOf(String tenant) {
        return tensors.of(tenant);
    }

    public PipelineRegistry pipelinesOf(String tenant) {
        return pipelines.of(tenant);
    }

    public RegionRegistry regions() {
        return regions;
    }

    public StreamRegistry streams() {
        return streams;
    }

    /** It blocks. */
    public void deleteStream(String tenant, String name, Precondition condition) {
        streams.delete(tenant, name, condition);
        awaitReplicas();
    }

    /** It blocks. Jobs that hold the tensor keep it. */
    public void deleteTensor(String tenant, String name, Precondition condition) {
        tensorsOf(tenant).delete(name, condition);
        awaitReplicas();
    }

    /** It blocks, and refuses to delete one that another calls, or that a stream runs. */
    public void deletePipeline(String tenant, String name, Precondition condition) {
        pipelinesOf(tenant).delete(name, condition);
        awaitReplicas();
    }

    @Override
    public Set<String> tenants() {
        return tensors.occupants();
    }

    @Override
    public long storedBytes(String tenant) {
        return tensorsOf(tenant).table().usedBytes();
    }

    /**
     * Takes up the changes of other replicas. When it returns, each name is served as the store has it, or is refused.
     *
     * @param isAwaited whether the requests that made them are still waiting for this replica
     */
    public void follow(boolean isAwaited) {
        refresh();
        if (tensors.all().stream()
                .noneMatch(registry -> registry.table().pending.isUndecided())) {
            return;
        }
        Future<?> fetching = fetcher.submit(this::fetch);
        Backoff.await(isAwaited ? FETCH_PATIENCE : Duration.ZERO, fetching::isDone);
        fetching.cancel(false);
        tensors.all().forEach(registry -> registry.table().pending.refuseAll());
    }

    private void fetch() {
        try {
            tensors.all().forEach(TensorRegistry::fetch);
        } catch (RuntimeException | OutOfMemoryError e) {
            // It would end the retries.
            LOG.error("Tensors could not be fetched", e);
        }
    }

    private void refresh() {
        Set<String> tenants = new HashSet<>(store.versions().tenants());
        tenants.addAll(tensors.occupants());
        tenants.addAll(pipelines.occupants());
        for (String tenant : tenants) {
            tensorsOf(tenant).refresh();
            pipelinesOf(tenant).refresh();
        }
        streams.refresh();
    }

    /** Waits until every replica serves the changes so far. So jobs need not ask the database what a name stands for. */
    public void awaitReplicas() {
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
        fetcher.shutdownNow();
        expiry.close();
        tensors.all().forEach(registry -> registry.table().close());
    }
}
