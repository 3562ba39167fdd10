package io.warpline.engine.schedule;

import io.warpline.device.Lane;
import io.warpline.engine.memory.DeviceCopy;
import io.warpline.plan.Buffer;
import io.warpline.plan.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One turn of a lane: tasks that run together, or a piece of a long one. With no tasks, it saves stored tensors that must be evicted
 * for the leader, which stays queued.
 *
 * @param copies those of the tasks' tensors, or those to save
 */
record Launch(
        DeviceQueues queues,
        Lane.Kind kind,
        Task leader,
        List<Task> tasks,
        List<DeviceCopy> copies,
        long startedNanos) {

    /** Patience errs far on the long side, since other processes may share the device, and stored tensors may lie on a slow disk. */
    static final Duration MIN_PATIENCE = Duration.ofMinutes(5);

    private static final int PATIENCE_PER_ESTIMATE = 100;
    private static final int PATIENCE_NANOS_PER_STORED_BYTE = 100;

    /** If it takes longer than this, its device has hung. */
    double patienceNanos() {
        double estimate = leader.longRun == null
                ? leader.executable.nanos()
                : leader.longRun.pieces.next().nanos();
        double storedBytes =
                copies.stream().mapToLong(copy -> copy.tensor.blockBytes()).sum();
        return (double) MIN_PATIENCE.toNanos()
                + PATIENCE_PER_ESTIMATE * estimate
                + PATIENCE_NANOS_PER_STORED_BYTE * storedBytes;
    }

    /** Does the work, on the lane's thread and with no lock held. */
    Lane.Timings run(Lane lane, EngineListener listener) {
        if (tasks.isEmpty()) {
            copies.forEach(copy -> copy.tensor.data());
            return new Lane.Timings(0, 0, 0);
        }
        LongRun run = leader.longRun;
        Lane.Timings timings = run == null ? runWhole(lane) : run.advance(lane, this::external, leader::buffers);
        if (leader.job.hasClient()) {
            Plan plan = leader.executable.plan();
            int rows = tasks.size() * leader.job.rows;
            if (endsTasks()) {
                listener.launchEnded(queues.device.info(), tasks.size() * leader.job.count);
            }
            listener.transferred(
                    queues.device.info(),
                    leader.isResuming() ? 0 : rows * Buffer.totalBytes(plan.uploads()),
                    endsTasks() ? rows * Buffer.totalBytes(plan.downloads()) : 0);
        }
        return timings;
    }

    /** Whether its tasks need no further turn. It holds until the dispatcher has heard of the end. */
    boolean endsTasks() {
        return leader.longRun == null || leader.longRun.pieces.next().isLast();
    }

    /** Lets go of the saved tensors, after the dispatcher has heard of the end and with no lock held. */
    void release() {
        if (tasks.isEmpty()) {
            copies.forEach(copy -> copy.tensor.close());
        }
    }

    private Lane.Timings runWhole(Lane lane) {
        List<Lane.Buffers> buffers = new ArrayList<>(tasks.size());
        tasks.forEach(task -> buffers.add(task.buffers()));
        return lane.run(leader.executable.programs().get(queues.index), external(), buffers);
    }

    private long[] external() {
        int inputs = copies.size() - leader.outputs.size();
        long[] external = new long[copies.size()];
        Arrays.setAll(
                external,
                index -> index < inputs
                        ? copies.get(index).filledAddress()
                        : copies.get(index).outputAddress());
        return external;
    }
}
