package io.warpline.engine;

import io.warpline.device.Device;
import org.jspecify.annotations.Nullable;

/**
 * What one device had to do at one moment, and whether it still could. Each part of a split job counts as a job.
 *
 * @param busyNanos the time during which at least one lane had a launch
 * @param storedBytes what stored tensors take on it
 * @param failure why it is unusable, or null while it works
 */
public record DeviceLoad(
        Device device,
        long queuedJobs,
        int runningJobs,
        long busyNanos,
        long storedBytes,
        @Nullable String failure) {}
