package io.warpline.engine.schedule;

import io.warpline.device.Lane;
import io.warpline.engine.executable.ChosenSplit;
import io.warpline.engine.memory.DeviceCopy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Tasks of one signature, merged in a launch.
 *
 * @param copies those of the tasks' stored tensors
 */
record Batch(List<Task> tasks, List<DeviceCopy> copies) {
    Task leader() {
        return tasks.getFirst();
    }

    /** It may block. */
    Lane.Batch onDevice(int device) {
        List<Lane.Buffers> buffers = new ArrayList<>(tasks.size());
        tasks.forEach(task -> buffers.add(task.buffers()));
        return new Lane.Batch(leader().executable.programs().get(device), external(), buffers);
    }

    /** The same for a lone task that runs all its job's parts. */
    List<Lane.Batch> partsOnDevice(ChosenSplit split, int device) {
        long[] external = external();
        return LongStream.range(0, split.parts())
                .mapToObj(part -> new Lane.Batch(
                        split.stageOf(part).executable().programs().get(device),
                        external,
                        List.of(leader().job.memory.buffers(split, part))))
                .toList();
    }

    long[] external() {
        int inputs = copies.size() - leader().outputs.size();
        long[] external = new long[copies.size()];
        Arrays.setAll(
                external,
                index -> index < inputs
                        ? copies.get(index).filledAddress()
                        : copies.get(index).outputAddress());
        return external;
    }
}
