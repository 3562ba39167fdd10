package io.warpline.device;

import io.warpline.ops.Plan;
import java.lang.foreign.MemorySegment;

/** A GPU or the CPU. Every method is safe to call from any thread. */
public interface Device {
    DeviceInfo info();

    DeviceMemory memory();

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
