package io.warpline.engine;

import io.warpline.device.Lane;
import io.warpline.ops.Plan;
import io.warpline.ops.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One turn of a lane: tasks that run together or, if there are none, stored tensors that must be saved before they are evicted.
 *
 * @param copies those of the tasks' tensors, or those to save
 */
record Launch(Station station, Lane.Kind kind, List<Task> tasks, List<DeviceCopy> copies, long startedNanos) {
    /** Does the work, on the lane's thread and with no lock held. */
    Lane.Timings run(Lane lane, EngineListener listener) {
        if (tasks.isEmpty()) {
            copies.forEach(copy -> copy.tensor.data());
            return new Lane.Timings(0, 0, 0);
        }
        Task leader = tasks.getFirst();
        List<Lane.Buffers> buffers = new ArrayList<>(tasks.size());
        tasks.forEach(task -> buffers.add(task.buffers()));
        int inputs = copies.size() - leader.outputs().size();
        long[] external = new long[copies.size()];
        Arrays.setAll(
                external,
                index -> index < inputs
                        ? copies.get(index).filledAddress()
                        : copies.get(index).outputAddress());
        Lane.Timings timings = lane.run(leader.loaded.programs().get(station.index), external, buffers);
        if (!leader.job.hasClient()) {
            return timings;
        }
        Plan plan = leader.loaded.plan();
        listener.launchEnded(station.device.info(), tasks.size());
        listener.transferred(
                station.device.info(),
                tasks.size() * Value.totalBytes(plan.uploads()),
                tasks.size() * Value.totalBytes(plan.downloads()));
        return timings;
    }

    /** Lets go of the saved tensors, after the dispatcher has heard of the end and with no lock held. */
    void release() {
        if (tasks.isEmpty()) {
            copies.forEach(copy -> copy.tensor.close());
        }
    }
}
