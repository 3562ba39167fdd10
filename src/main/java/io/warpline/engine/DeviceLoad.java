package io.warpline.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.device.Device;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What one device has to do, and whether it still can. */
public final class DeviceLoad {
    private final Device device;
    private final LongAdder queuedJobs = new LongAdder();
    private final LongAdder backlogBytes = new LongAdder();
    private volatile @Nullable String failure;

    @GuardedBy("this")
    private int runningJobs;

    @GuardedBy("this")
    private long busySinceNanos;

    @GuardedBy("this")
    private long busyNanos;

    DeviceLoad(Device device) {
        this.device = device;
    }

    public Device device() {
        return device;
    }

    public long queuedJobs() {
        return queuedJobs.sum();
    }

    public synchronized int runningJobs() {
        return runningJobs;
    }

    /** The time during which at least one lane had a launch. */
    public synchronized long busyNanos() {
        return busyNanos + (runningJobs > 0 ? System.nanoTime() - busySinceNanos : 0);
    }

    /** Why the device is unusable, or null while it works. */
    public @Nullable String failure() {
        return failure;
    }

    /** The device memory that queued and running jobs add up to: a measure of the work ahead. */
    long backlogBytes() {
        return backlogBytes.sum();
    }

    void queued(Job job) {
        queuedJobs.increment();
        backlogBytes.add(job.loaded.footprintBytes());
    }

    void dequeued(int jobs) {
        queuedJobs.add(-jobs);
    }

    void ended(Job job) {
        backlogBytes.add(-job.loaded.footprintBytes());
    }

    synchronized void launchStarted(int jobs) {
        if (runningJobs == 0) {
            busySinceNanos = System.nanoTime();
        }
        runningJobs += jobs;
    }

    synchronized void launchEnded(int jobs) {
        runningJobs -= jobs;
        if (runningJobs == 0) {
            busyNanos += System.nanoTime() - busySinceNanos;
        }
    }

    void lost(String reason) {
        failure = reason;
    }
}
