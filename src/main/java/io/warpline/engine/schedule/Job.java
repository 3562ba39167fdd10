package io.warpline.engine.schedule;

import io.warpline.device.Lane;
import io.warpline.device.Program;
import io.warpline.engine.executable.ChosenSplit;
import io.warpline.engine.executable.Strategy;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.job.JobOptions;
import io.warpline.plan.Plan;
import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A job that can run, and has memory for its results.
 *
 * <p>It may be a stack: jobs of one plan that come already merged, with each tensor of one after that of the one before.
 * They cost the scheduler no more than one job does, and share their launch with no other.
 */
public final class Job {
    /** The owner of the service's own jobs, whose launches no listener hears of. */
    public static final String NO_TENANT = "";

    /** What an ordinary job has for {@code stackedJobs}. */
    public static final int NO_STACK = 0;

    final Strategy strategy;
    final boolean isStack;
    /** How many jobs it stands for. */
    final int count;

    /** The same with a stack's padding. */
    public final int rows;

    final JobMemory memory;
    final String tenant;
    final JobOptions options;
    final Progress progress = new Progress();
    final @Nullable JobProfile profile;

    /** The first to complete it decides: the job's end, the deadline, or a cancellation. */
    final CompletableFuture<Completion> outcome = new CompletableFuture<>();

    private final Reservation reservation;
    private final Consumer<Job> queue;
    private volatile boolean concluded;

    public Job(
            Strategy strategy,
            int stackedJobs,
            Reservation reservation,
            List<SharedTensor> kept,
            List<MemorySegment> targets,
            String tenant,
            JobOptions options,
            Consumer<Job> queue) {
        this.strategy = strategy;
        this.isStack = stackedJobs != NO_STACK;
        this.count = isStack ? stackedJobs : 1;
        this.rows = isStack ? strategy.rowsFor(stackedJobs) : 1;
        this.memory = new JobMemory(strategy, rows, reservation, kept, targets);
        this.reservation = reservation;
        this.tenant = tenant;
        this.options = options;
        this.profile = options.isProfiled() ? JobProfile.of(strategy) : null;
        this.queue = queue;
    }

    /**
     * Queues the job. The result fails with a {@link Problem}, and cancelling it stops the job, at the latest when its launches end.
     *
     * @param uploads the plan's, which live as long as the job's reservation
     * @param stored its other inputs, which the reservation holds
     * @param checkedSteps see {@link Plan#outputsOf}
     */
    public CompletableFuture<Completion> submit(
            List<MemorySegment> uploads, List<SharedTensor> stored, List<String> checkedSteps) {
        memory.setInputs(uploads, stored, checkedSteps);
        reservation.retain();
        queue.accept(this);
        return outcome;
    }

    /** Of a completed stack of several rows, whose own outputs are none. Throws the {@link Problem} of a row whose checks have failed. */
    public List<Tensor> outputsOfRow(int row) {
        return memory.outputsOfRow(row);
    }

    /** Completes when it can be queued. A profile is of the kernels that later jobs will run on, so it waits for them too. */
    CompletableFuture<?> prepare() {
        boolean waits = options.waitsForKernels() || options.isProfiled();
        return strategy.prepare(new Program.Demand(
                tenant, waits ? Program.Readiness.COMPILED : Program.Readiness.RUNNABLE, outcome::isDone));
    }

    boolean hasClient() {
        return !tenant.equals(NO_TENANT);
    }

    long taskCount() {
        ChosenSplit split = strategy.splitIntoTasks();
        return split == null ? 1 : split.taskCount();
    }

    Lane.Kind firstKind() {
        ChosenSplit split = strategy.splitIntoTasks();
        return (split == null ? strategy.whole() : split.full().executable()).kind();
    }

    boolean isConcluded() {
        return concluded;
    }

    /** Lets go of the reservation and answers. It is called once, when no lane uses the job's memory any more. */
    void conclude(@Nullable Problem failure) {
        concluded = true;
        Completion completion;
        try (reservation) {
            if (failure != null) {
                throw failure;
            }
            completion = progress.completion(memory.finish(), memory.kept, profile);
        } catch (RuntimeException e) {
            outcome.completeExceptionally(Failures.problemOf(e));
            return;
        }
        outcome.complete(completion);
    }
}
