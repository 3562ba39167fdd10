package io.warpline.engine.schedule;

import io.warpline.engine.executable.DeviceCapacity;
import io.warpline.engine.executable.Executable;
import java.time.Duration;

/**
 * What a launch of small jobs has left for further batches. Most of such a launch's time goes on its upload, its download and the wait
 * for them, which batches of different plans can share.
 */
final class LaunchRoom {
    /** By their estimates. Each job waits for all, so a longer one is better off on another lane. */
    private static final Duration MAX_WORK = Duration.ofMillis(1);

    /** So many share the fixed cost well enough. Further jobs are better off in the queue, where they merge with those that follow. */
    private static final int MAX_BATCHES = 8;

    private int batches = MAX_BATCHES;
    private int jobs = Executable.MAX_MERGED_JOBS;
    private long bytes;
    private double nanos = (double) MAX_WORK.toNanos();

    LaunchRoom(DeviceCapacity capacity) {
        this.bytes = capacity.memory().arenaBytes();
    }

    /** How many tasks like this one can still join, as one batch. */
    int placesFor(Task task) {
        Executable executable = task.executable;
        if (batches == 0 || !task.canMix() || executable.nanos() > nanos) {
            return 0;
        }
        long byTime = 1 + (long) (nanos - executable.nanos()) / executable.shareNanos();
        return Math.clamp(
                Math.min(Math.min(byTime, jobs), bytes / executable.footprintBytes()), 0, executable.maxMergedJobs());
    }

    void take(Batch batch) {
        Executable executable = batch.leader().executable;
        int count = batch.tasks().size();
        batches--;
        jobs -= count;
        bytes -= count * executable.footprintBytes();
        nanos -= executable.nanosOf(count);
    }
}
