package io.warpline.engine;

import io.warpline.device.Lane;
import io.warpline.job.JobOptions;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A job that can run, and has memory for its results. */
public final class Job {
    final Route route;
    final JobMemory memory;
    final String tenant;
    final JobOptions options;
    final Progress progress = new Progress();

    /** The first to complete it decides: the job's end, the deadline, or a cancellation. */
    final CompletableFuture<Completion> outcome = new CompletableFuture<>();

    private final Lease lease;
    private final Consumer<Job> queue;
    private volatile boolean concluded;

    Job(Route route, Lease lease, List<SharedTensor> kept, String tenant, JobOptions options, Consumer<Job> queue) {
        this.route = route;
        this.memory = new JobMemory(route, lease, kept);
        this.lease = lease;
        this.tenant = tenant;
        this.options = options;
        this.queue = queue;
    }

    /**
     * Queues the job. The result fails with a {@link Problem}, and cancelling it stops the job, at the latest when its launches end.
     *
     * @param uploads the plan's, which live as long as the job's lease
     * @param stored its other inputs, which the lease holds
     */
    public CompletableFuture<Completion> submit(List<MemorySegment> uploads, List<SharedTensor> stored) {
        memory.setInputs(uploads, stored);
        lease.retain();
        queue.accept(this);
        return outcome;
    }

    boolean hasClient() {
        return !tenant.equals(Engine.NO_TENANT);
    }

    long taskCount() {
        Division division = route.division();
        return division == null ? 1 : division.taskCount();
    }

    Lane.Kind firstKind() {
        Division division = route.division();
        return (division == null ? route.whole() : division.full().loaded()).kind();
    }

    boolean isConcluded() {
        return concluded;
    }

    /** Lets go of the lease and answers. It is called once, when no lane uses the job's memory any more. */
    void conclude(@Nullable Problem failure) {
        concluded = true;
        Completion completion;
        try (lease) {
            if (failure != null) {
                throw failure;
            }
            completion = progress.completion(memory.finish(), memory.kept);
        } catch (RuntimeException e) {
            outcome.completeExceptionally(Failures.problemOf(e));
            return;
        }
        outcome.complete(completion);
    }
}
