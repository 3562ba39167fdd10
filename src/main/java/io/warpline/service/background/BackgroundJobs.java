package io.warpline.service.background;

import io.warpline.engine.memory.HostMemory;
import io.warpline.engine.memory.Reservation;
import io.warpline.job.JobStatus;
import io.warpline.service.accounting.JobTracker;
import io.warpline.service.accounting.JobTrackers;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.Lifecycle;
import io.warpline.service.registry.Registries;
import io.warpline.store.JobRecords;
import io.warpline.store.Store;
import io.warpline.wire.JobHeaders;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The jobs whose clients do not wait. It stores and runs asynchronous ones, and takes those of sources such as Kafka. */
public final class BackgroundJobs implements AutoCloseable {
    /** Asynchronous jobs may take one part in this many of the places and the memory, and so may consumed ones. */
    private static final int SHARE = 4;

    /** How long the last outcomes have to reach the store or the broker, once jobs have ended. */
    private static final Duration LAST_DELIVERIES = Duration.ofSeconds(2);

    /** What the jobs of one source may have in flight. */
    record Capacity(int maxJobs, long maxBytes) {}

    private final JobRecords records;
    private final Admission admission;
    private final Lifecycle lifecycle;
    private final Registries registries;
    private final JobTrackers trackers;
    private final Capacity capacity;
    private final JobWaits waits = new JobWaits();
    private final JobRunner runner;
    private final AsyncIntake intake;
    private final StoreMaintenance maintenance;
    private final List<Consumer<Duration>> stops = new CopyOnWriteArrayList<>();

    /** {@code lease} is how long this replica may be silent before others take its jobs. */
    public BackgroundJobs(
            Store store,
            Admission admission,
            Lifecycle lifecycle,
            Registries registries,
            JobTrackers trackers,
            HostMemory memory,
            Duration lease) {
        this.records = store.records();
        this.admission = admission;
        this.lifecycle = lifecycle;
        this.registries = registries;
        this.trackers = trackers;
        this.capacity = new Capacity((int) Math.max(1, memory.maxJobs() / SHARE), memory.limitBytes() / SHARE);
        this.runner = new JobRunner(store, registries, trackers, waits, newSource(capacity.maxBytes()), capacity);
        this.intake = new AsyncIntake(store, admission, registries, trackers, runner);
        this.maintenance = new StoreMaintenance(store, registries, waits, lease);
    }

    public void start() {
        maintenance.start();
        runner.start();
    }

    /** Checks an asynchronous job, and blocks until it is on disk. Returns its status, or that of the earlier job with this key. */
    public JobStatus accept(
            JobHeaders headers, MemorySegment body, String key, JobTracker tracker, Reservation memory) {
        return intake.accept(headers, body, key, tracker, memory);
    }

    public AsyncJobs asyncJobsOf(String tenant) {
        return new AsyncJobs(records, trackers, runner, waits, tenant);
    }

    public void onHandOver(Consumer<Duration> stop) {
        stops.add(stop);
    }

    /** Adds a source of consumed jobs, whose inputs and outputs in flight may have {@code limitBytes}. */
    public ConsumedJobs openSource(String tenant, long limitBytes) {
        return new ConsumedJobs(
                newSource(Math.min(limitBytes, capacity.maxBytes())), registries, trackers, tenant, capacity.maxJobs());
    }

    /** As of a second ago. */
    public JobRecords.Totals totals() {
        return maintenance.totals();
    }

    /** Answers the clients that wait for asynchronous jobs, now and from now on. */
    public void endWaits() {
        waits.close();
    }

    /** After a drain, leaves the jobs that have no outcome to other processes, which will not suspect them of a crash. */
    public void handOver() {
        stops.forEach(stop -> stop.accept(LAST_DELIVERIES));
        if (runner.stop(LAST_DELIVERIES)) {
            maintenance.leave();
        }
    }

    @Override
    public void close() {
        maintenance.close();
    }

    private SourceContext newSource(long limitBytes) {
        return new SourceContext(admission, lifecycle, records, new ByteSemaphore(limitBytes));
    }
}
