package io.warpline.service;

import io.warpline.compiler.Planner;
import io.warpline.engine.Engine;
import io.warpline.engine.memory.HostMemory;
import io.warpline.engine.schedule.DeviceLoad;
import io.warpline.job.TraceContext;
import io.warpline.problem.Backoff;
import io.warpline.problem.Outage;
import io.warpline.service.accounting.JobListener;
import io.warpline.service.accounting.JobTrackers;
import io.warpline.service.accounting.Tenants;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.JobLimits;
import io.warpline.service.admission.Lifecycle;
import io.warpline.service.background.AsyncJobs;
import io.warpline.service.background.BackgroundJobs;
import io.warpline.service.background.ConsumedJobs;
import io.warpline.service.registry.Registries;
import io.warpline.service.streams.StreamOptions;
import io.warpline.service.streams.Streams;
import io.warpline.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes jobs from any front door. It builds the service's parts, and starts and stops them in order. */
public final class JobService implements AutoCloseable {
    private final Engine engine;
    private final Store store;
    private final Lifecycle lifecycle = new Lifecycle();
    private final Admission admission;
    private final Registries registries;
    private final Tenants tenants;
    private final JobTrackers trackers;
    private final BackgroundJobs background;

    /**
     * Loads the registries, and takes over the store. No stored job runs before {@link #start}.
     *
     * @param lease how long this replica may be silent before others take its jobs
     */
    public JobService(
            Engine engine,
            Planner planner,
            Store store,
            JobLimits limits,
            Duration lease,
            List<JobListener> listeners) {
        this.engine = engine;
        this.store = store;
        this.admission = new Admission(engine, planner, limits);
        this.registries = new Registries(store, engine, limits.maxStoredBytes(), admission::requirePlannable);
        this.tenants = new Tenants(engine.hostMemory(), registries, limits.tenantPercent());
        this.trackers = new JobTrackers(tenants, listeners, store.isShared());
        this.background =
                new BackgroundJobs(store, admission, lifecycle, registries, trackers, engine.hostMemory(), lease);
    }

    public void start() {
        var _ = engine.lost().thenRun(lifecycle::noteDeviceLost);
        background.start();
    }

    /** Starts a job's record, and never fails. The caller must close the submission. */
    public Submission open(String tenant, @Nullable TraceContext trace) {
        return new Submission(admission, lifecycle, registries, background, trackers.ofRequest(tenant, trace));
    }

    /** The caller must close it. */
    public PlanRequest openPlanRequest(String tenant) {
        return new PlanRequest(admission, lifecycle, tenants.of(tenant), registries);
    }

    /** The caller must close it. */
    public RegistryRequest openRegistryRequest(String tenant) {
        return new RegistryRequest(admission, lifecycle, tenants.of(tenant), registries);
    }

    /** The caller must close it. */
    public ResultRequest openResultRequest(String tenant) {
        return new ResultRequest(admission, lifecycle, tenants.of(tenant), asyncJobsOf(tenant));
    }

    public AsyncJobs asyncJobsOf(String tenant) {
        return background.asyncJobsOf(tenant);
    }

    /** See {@link BackgroundJobs#openSource}. */
    public ConsumedJobs openSource(String tenant, long limitBytes) {
        return background.openSource(tenant, limitBytes);
    }

    /** Call it once. */
    public Streams openStreams(StreamOptions options) {
        return new Streams(admission, lifecycle, tenants, registries, options);
    }

    /** {@code stop} is called on a clean stop, with how long it may wait for its last results. */
    public void onHandOver(Consumer<Duration> stop) {
        background.onHandOver(stop);
    }

    /** Of the database and the payloads. */
    public List<Outage> outages() {
        return store.outages();
    }

    /** What asynchronous jobs that have not ended take in the store, as of a second ago. */
    public long queuedBytes() {
        return background.totals().queuedBytes();
    }

    public long retainedBytes() {
        return background.totals().endedBytes();
    }

    /** Asynchronous jobs that no process has claimed. */
    public long waitingJobs() {
        return background.totals().waitingJobs();
    }

    public Tenants tenants() {
        return tenants;
    }

    public HostMemory hostMemory() {
        return engine.hostMemory();
    }

    public Registries registries() {
        return registries;
    }

    public List<DeviceLoad> devices() {
        return engine.loads();
    }

    public boolean isDraining() {
        return lifecycle.isDraining();
    }

    /** Refuses new requests, and waits for those in flight to be answered. Returns whether all were, within {@code grace}. */
    public boolean drain(Duration grace) {
        lifecycle.beginDrain();
        background.endWaits();
        return Backoff.await(grace, () -> engine.hostMemory().jobsInFlight() == 0);
    }

    /** See {@link BackgroundJobs#handOver}. */
    public void handOver() {
        background.handOver();
    }

    @Override
    public void close() {
        lifecycle.beginDrain();
        background.close();
        registries.close();
        store.close();
    }
}
