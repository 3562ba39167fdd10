package io.warpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import io.warpline.device.Lane;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far a job has come. It belongs to the {@link Dispatcher}. */
final class Progress {
    /** Its tasks that are queued or running. */
    final List<Task> open = new ArrayList<>(1);

    long queuedAtNanos;
    long releasedTasks;
    long finishedTasks;
    boolean hasEnded;

    @Nullable
    Problem failure;

    private final List<String> deviceIds = new ArrayList<>(1);
    private long queueNanos = Long.MAX_VALUE;
    private int batchJobs;
    private Lane.@Nullable Timings timings;

    void add(Launch launch, Batch batch, Lane.Timings taken) {
        String deviceId = launch.queues().device.info().id();
        if (!deviceIds.contains(deviceId)) {
            deviceIds.add(deviceId);
        }
        queueNanos = Math.min(queueNanos, launch.startedNanos() - queuedAtNanos);
        batchJobs = Math.max(batchJobs, batch.tasks().size());
        timings = timings == null ? taken : timings.plus(taken);
    }

    Completion completion(List<Tensor> outputs, List<SharedTensor> kept, @Nullable JobProfile profile) {
        Collections.sort(deviceIds);
        return new Completion(
                outputs, kept, String.join(",", deviceIds), batchJobs, queueNanos, requireNonNull(timings), profile);
    }
}
