package io.warpline.service;

import io.warpline.engine.Engine;
import io.warpline.engine.memory.HostMemory;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.schedule.DeviceLoad;
import io.warpline.engine.schedule.Failures;
import io.warpline.job.TraceContext;
import io.warpline.ops.Planner;
import io.warpline.problem.Backoff;
import io.warpline.problem.Outage;
import io.warpline.store.Store;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes jobs from any front door. */
public final class JobService implements AutoCloseable {
    /** The tenant of a client that presents no key. */
    public static final String DEFAULT_TENANT = "default";

    /** Asynchronous jobs may take one part in this many of the places and the memory, and so may streamed ones. */
    private static final int BACKGROUND_SHARE = 4;

    /** How long the last outcomes have to reach the store or the broker, once jobs have ended. */
    private static final Duration LAST_DELIVERIES = Duration.ofSeconds(2);

    final Engine engine;
    final Planner planner;
    final JobLimits limits;
    final Store store;
    final Registries registries;
    final Tenants tenants;
    final CrashIsolation isolation = new CrashIsolation(this::isEnding);
    final JobWaits waits = new JobWaits();
    final JobRunner runner;
    private final List<JobListener> listeners;
    private final StoreMaintenance maintenance;
    private final List<Consumer<Duration>> streams = new CopyOnWriteArrayList<>();

    /** Random, so that ids differ between processes. */
    private final String idPrefix = HexFormat.of().toHexDigits(new SecureRandom().nextLong()) + "-";

    private final AtomicLong jobCount = new AtomicLong();
    private volatile boolean draining;
    private volatile boolean deviceLost;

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
        this.planner = planner;
        this.store = store;
        this.limits = limits;
        this.listeners = listeners;
        this.registries = new Registries(store, engine, limits.maxStoredBytes());
        this.tenants = new Tenants(engine.hostMemory(), registries, limits.tenantPercent());
        this.runner = new JobRunner(this);
        this.maintenance = new StoreMaintenance(this, lease);
    }

    public void start() {
        var _ = engine.lost().thenRun(() -> deviceLost = true);
        maintenance.start();
        runner.start();
    }

    /** Starts a job's record, and never fails. The caller must close the submission. */
    public Submission open(String tenant, @Nullable TraceContext trace) {
        JobTracker tracker =
                tracker(idPrefix + Long.toHexString(jobCount.incrementAndGet()), JobSource.HTTP, tenant, Duration.ZERO);
        tracker.trace = trace;
        return new Submission(this, tracker);
    }

    /** The caller must close it. */
    public RegistryRequest openRegistryRequest(String tenant) {
        return new RegistryRequest(this, tenant);
    }

    /** The caller must close it. */
    public ResultRequest openResultRequest(String tenant) {
        return new ResultRequest(this, tenant);
    }

    public AsyncJobs asyncJobsOf(String tenant) {
        return new AsyncJobs(this, tenant);
    }

    /**
     * Opens a door for streamed jobs.
     *
     * @param limitBytes of their inputs and outputs in flight
     * @param stop called on a clean stop, with how long it may wait for its last results
     */
    public StreamedJobs stream(String tenant, long limitBytes, Consumer<Duration> stop) {
        streams.add(stop);
        return new StreamedJobs(this, tenant, limitBytes);
    }

    /** Of the database and the payloads. */
    public List<Outage> outages() {
        return store.outages();
    }

    /** What asynchronous jobs that have not ended take in the store, as of a second ago. */
    public long queuedBytes() {
        return maintenance.totals().queuedBytes();
    }

    public long retainedBytes() {
        return maintenance.totals().endedBytes();
    }

    /** Asynchronous jobs that no process has claimed. */
    public long waitingJobs() {
        return maintenance.totals().waitingJobs();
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
        return draining;
    }

    /** Refuses new requests, and waits for those in flight to be answered. Returns whether all were, within {@code grace}. */
    public boolean drain(Duration grace) {
        draining = true;
        waits.close();
        return Backoff.await(grace, () -> engine.hostMemory().jobsInFlight() == 0);
    }

    /** After a drain, leaves the jobs that have no outcome to other processes, on record as innocent. */
    public void handOver() {
        streams.forEach(stop -> stop.accept(LAST_DELIVERIES));
        if (runner.stop(LAST_DELIVERIES)) {
            maintenance.leave();
        }
    }

    @Override
    public void close() {
        draining = true;
        maintenance.close();
        registries.close();
        store.close();
    }

    JobTracker tracker(String id, JobSource source, String tenant, Duration age) {
        return new JobTracker(listeners, id, source, tenants.of(tenant), age);
    }

    /** The tracker of a job in the store. */
    JobTracker trackerOfStored(String id, String tenant, String label, Instant acceptedAt) {
        JobTracker tracker = tracker(id, JobSource.HTTP, tenant, Duration.between(acceptedAt, Instant.now()));
        tracker.label = label;
        if (isCountedWhenStored(id)) {
            tracker.resume();
        } else {
            tracker.accept();
        }
        return tracker;
    }

    /** A job counts as accepted in the process that will end it. Only with a store of its own is that known from the start. */
    boolean isCountedWhenStored(String id) {
        return !store.isShared() && id.startsWith(idPrefix);
    }

    boolean isEnding() {
        return draining || deviceLost;
    }

    int backgroundJobs() {
        return (int) Math.max(1, engine.hostMemory().maxJobs() / BACKGROUND_SHARE);
    }

    long backgroundBytes() {
        return engine.hostMemory().limitBytes() / BACKGROUND_SHARE;
    }

    /** It takes the place first and looks second, so that a drain cannot miss a request. */
    Reservation admit(String tenant) {
        Reservation lease = tenants.of(tenant).memory.admit();
        if (draining) {
            lease.close();
            throw Failures.SHUTTING_DOWN;
        }
        return lease;
    }
}
