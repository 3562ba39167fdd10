package io.warpline.device;

import com.github.benmanes.caffeine.cache.stats.CacheStats;
import io.warpline.plan.Plan;
import io.warpline.work.CostModel;
import java.lang.foreign.MemorySegment;
import java.util.Map;

/** A GPU or the CPU. Every method is safe to call from any thread. */
public interface Device {
    String KERNEL_FILES = "kernel-files";

    DeviceInfo info();

    DeviceMemory memory();

    CostModel costModel();

    /** The readings that it has. It may block. */
    default Map<Sensor, Double> sensors() {
        return Map.of();
    }

    /** Its caches by name. The loads of {@link #KERNEL_FILES} are compilations. */
    default Map<String, CacheStats> caches() {
        return Map.of();
    }

    /**
     * Prepares a plan for this device, without blocking.
     *
     * @throws io.warpline.problem.Problem if this device could never run it
     */
    Program load(Plan plan);

    /** Copies native host memory to the device, and returns when it is there. */
    void write(MemorySegment source, long address);

    /** The reverse. */
    void read(long address, MemorySegment target);

    /** Opens a lane that belongs to the calling platform thread. */
    Lane openLane(Lane.Kind kind);
}
