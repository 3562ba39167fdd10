package io.warpline.engine.schedule;

import io.warpline.device.Lane;
import io.warpline.engine.executable.ChosenSplit;
import io.warpline.engine.memory.DeviceCopy;
import io.warpline.plan.Buffer;
import io.warpline.plan.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One turn of a lane: batches that run together, or a piece of a long task. With no batches, it saves stored tensors that must be evicted
 * for the leader, which stays queued.
 *
 * @param tasks those of all the batches
 * @param unsaved the copies to save
 */
record Launch(
        DeviceQueues queues,
        Lane.Kind kind,
        Task leader,
        List<Batch> batches,
        List<Task> tasks,
        List<DeviceCopy> unsaved,
        long startedNanos) {
    /** Patience errs far on the long side, since other processes may share the device, and stored tensors may lie on a slow disk. */
    static final Duration MIN_PATIENCE = Duration.ofMinutes(5);

    private static final int PATIENCE_PER_ESTIMATE = 100;
    private static final int PATIENCE_NANOS_PER_STORED_BYTE = 100;

    static Launch of(DeviceQueues queues, Lane.Kind kind, List<Batch> batches, long nowNanos) {
        List<Task> tasks = new ArrayList<>();
        batches.forEach(batch -> tasks.addAll(batch.tasks()));
        return new Launch(queues, kind, tasks.getFirst(), batches, tasks, List.of(), nowNanos);
    }

    static Launch saving(DeviceQueues queues, Lane.Kind kind, Task leader, List<DeviceCopy> unsaved, long nowNanos) {
        return new Launch(queues, kind, leader, List.of(), List.of(), unsaved, nowNanos);
    }

    /** If it takes longer than this, its device has hung. */
    double patienceNanos() {
        double estimate = leader.longRun == null
                ? leader.executable.nanos()
                : leader.longRun.pieces.next().nanos();
        double storedBytes = Stream.concat(unsaved.stream(), batches.stream().flatMap(batch -> batch.copies().stream()))
                .mapToLong(copy -> copy.tensor.blockBytes())
                .sum();
        return (double) MIN_PATIENCE.toNanos()
                + PATIENCE_PER_ESTIMATE * estimate
                + PATIENCE_NANOS_PER_STORED_BYTE * storedBytes;
    }

    /** Does the work, on the lane's thread and with no lock held. */
    Lane.Timings run(Lane lane, EngineListener listener) {
        if (tasks.isEmpty()) {
            unsaved.forEach(copy -> copy.tensor.data());
            return new Lane.Timings(0, 0, 0);
        }
        LongRun run = leader.longRun;
        Lane.Timings timings =
                run == null ? runWhole(lane) : run.advance(lane, batches.getFirst()::external, leader::buffers);
        batches.forEach(batch -> report(batch, listener));
        return timings;
    }

    /** Whether its tasks need no further turn. It holds until the dispatcher has heard of the end. */
    boolean endsTasks() {
        return leader.longRun == null || leader.longRun.pieces.next().isLast();
    }

    /** Lets go of the saved tensors, after the dispatcher has heard of the end and with no lock held. */
    void release() {
        unsaved.forEach(copy -> copy.tensor.close());
    }

    private Lane.Timings runWhole(Lane lane) {
        ChosenSplit overlapped = leader.job.strategy.overlappedSplit();
        if (overlapped != null) {
            return lane.runParts(batches.getFirst().partsOnDevice(overlapped, queues.index));
        }
        List<Lane.Batch> loaded = new ArrayList<>(batches.size());
        batches.forEach(batch -> loaded.add(batch.onDevice(queues.index)));
        return lane.run(loaded);
    }

    private void report(Batch batch, EngineListener listener) {
        Task first = batch.leader();
        if (!first.job.hasClient()) {
            return;
        }
        Plan plan = first.executable.plan();
        int rows = batch.tasks().size() * first.job.rows;
        if (endsTasks()) {
            listener.batchEnded(queues.device.info(), batch.tasks().size() * first.job.count);
        }
        listener.transferred(
                queues.device.info(),
                first.isResuming() ? 0 : rows * Buffer.totalBytes(plan.uploads()),
                endsTasks() ? rows * Buffer.totalBytes(plan.downloads()) : 0);
    }
}
