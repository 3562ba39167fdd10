package io.warpline.engine;

import io.warpline.device.Lane;
import io.warpline.ops.JobOptions;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A job that has a device and memory for its results. */
public final class Job {
    final Scheduler scheduler;
    final Loaded loaded;
    final Lease lease;
    final String tenant;
    final JobOptions options;
    final List<HostBuffer> downloads;

    /** The first to complete it decides: the lane, the deadline, or a cancellation. */
    final CompletableFuture<Completion> outcome = new CompletableFuture<>();

    /** Set once, before the job is queued. */
    List<MemorySegment> inputs = List.of();

    long queuedAtNanos;

    Job(
            Scheduler scheduler,
            Loaded loaded,
            Lease lease,
            String tenant,
            JobOptions options,
            List<HostBuffer> downloads) {
        this.scheduler = scheduler;
        this.loaded = loaded;
        this.lease = lease;
        this.tenant = tenant;
        this.options = options;
        this.downloads = downloads;
    }

    /**
     * Queues the job. The result fails with a {@link Problem}, and cancelling it drops the job if it is still waiting.
     *
     * @param inputs in the memory of the job's lease
     */
    public CompletableFuture<Completion> submit(List<MemorySegment> inputs) {
        this.inputs = inputs;
        this.queuedAtNanos = System.nanoTime();
        scheduler.submit(this);
        return outcome;
    }

    /** It may block while the pool grows. */
    Lane.Buffers allocateBuffers() {
        List<MemorySegment> segments = new ArrayList<>(downloads.size());
        for (HostBuffer download : downloads) {
            segments.add(download.segment());
        }
        return new Lane.Buffers(inputs, segments);
    }
}
