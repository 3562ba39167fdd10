package io.warpline.engine.schedule;

import io.warpline.device.Lane;
import io.warpline.engine.executable.ChosenSplit;
import io.warpline.engine.executable.Executable;
import io.warpline.engine.memory.SharedTensor;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is placed, queued and launched: a whole job, one of its parts, or the stage that combines those. */
final class Task {
    /** Each step of priority counts as having arrived this much earlier, so any job that has waited long enough comes first. */
    static final Duration PRIORITY_STEP = Duration.ofSeconds(10);

    static final Comparator<Task> BY_URGENCY = (first, second) -> first.dueNanos == second.dueNanos
            ? Long.compare(first.sequence, second.sequence)
            : Long.signum(first.dueNanos - second.dueNanos);

    final Job job;
    final Executable executable;

    /** One for each of the plan's external buffers. */
    final List<SharedTensor> tensors;

    final Set<SharedTensor> distinctTensors;

    /** Those of them that it makes. */
    final Set<SharedTensor> outputs;

    /** How often it has run out of memory. */
    int failures;

    /** Whether tensors have been saved for it since then. */
    boolean hasSaved;

    /** Whether a launch that it shared with other plans has failed. */
    boolean hasFailedMixed;

    /** Of a long task that has been placed. */
    @Nullable
    LongRun longRun;

    /** What its device has yet to do of its cost. */
    long costLeft;

    /** Where it is queued, and null while it runs. */
    @Nullable
    DeviceQueues waitingAt;

    private final long index;
    private final long sequence;
    private final Object signature;

    /** Queues are ordered by it, so it changes only while the task is in none. */
    private long dueNanos;

    Task(Job job, long index, long arrivalNanos, long sequence) {
        ChosenSplit split = job.strategy.splitIntoTasks();
        ChosenSplit anySplit = job.strategy.split();
        this.job = job;
        this.index = index;
        Executable single =
                split == null ? job.strategy.whole() : split.stageOf(index).executable();
        this.executable = job.isStack ? single.stacked(job.rows) : single;
        this.tensors = anySplit == null
                ? job.memory.external()
                : job.memory.external(anySplit.stageOf(index).planned());
        this.distinctTensors = tensors.isEmpty() ? Set.of() : Set.copyOf(tensors);
        this.outputs = executable.plan().keepsOutputs() ? Set.copyOf(job.memory.kept) : Set.of();
        arrive(arrivalNanos, job.options.priority());
        this.sequence = sequence;
        this.signature = tensors.isEmpty() ? executable.plan() : List.of(executable.plan(), tensors);
    }

    /** A long task arrives anew for each piece, behind those that came meanwhile. */
    void arrive(long nowNanos, int priority) {
        dueNanos = nowNanos - priority * PRIORITY_STEP.toNanos();
    }

    boolean isResuming() {
        return longRun != null && longRun.isResuming();
    }

    /** That one is to have the device to itself. */
    boolean isLastAttempt() {
        return failures == Dispatcher.MAX_ATTEMPTS - 1;
    }

    /** What its next turn adds to a launch. */
    long turnNanos() {
        return longRun == null
                ? executable.shareNanos()
                : (long) longRun.pieces.next().nanos();
    }

    double nanosLeft() {
        return executable.nanos() * (longRun == null ? 1 : longRun.pieces.shareLeft());
    }

    /** A task that has run out of memory is tried again by itself, where waiting holds up no small job. */
    Lane.Kind kind() {
        return failures > 0 ? Lane.Kind.LARGE : executable.kind();
    }

    /** Tasks merge when their signatures are equal. */
    Object signature() {
        return runsAlone() ? this : signature;
    }

    /** Whether its batch may share a launch with those of other signatures. */
    boolean canMix() {
        return executable.canMix() && !runsAlone() && !hasFailedMixed;
    }

    private boolean runsAlone() {
        return failures > 0 || job.profile != null || job.isStack || job.strategy.overlappedSplit() != null;
    }

    /** It may block. */
    Lane.Buffers buffers() {
        ChosenSplit split = job.strategy.split();
        Lane.Buffers buffers = split == null ? job.memory.buffers() : job.memory.buffers(split, index);
        return job.profile == null ? buffers : job.profile.timing(executable.plan(), buffers);
    }
}
