package io.warpline.engine.schedule;

import com.github.benmanes.caffeine.cache.stats.CacheStats;
import io.warpline.device.Device;
import org.jspecify.annotations.Nullable;

/**
 * What one device had to do at one moment, and whether it still could. Each part of a split job counts as a job.
 *
 * @param busyNanos the time during which at least one lane had a launch
 * @param storedBytes what stored tensors take on it
 * @param storedLookups whether launches found their stored inputs on it
 * @param failure why it is unusable, or null while it works
 */
public record DeviceLoad(
        Device device,
        long queuedJobs,
        int runningJobs,
        int busyLanes,
        long busyNanos,
        long storedBytes,
        CacheStats storedLookups,
        @Nullable String failure) {}
