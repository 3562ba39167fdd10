package io.warpline.cpu.runtime;

import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import java.lang.foreign.MemorySegment;

/** A launch's memory as segments, which any thread may use, and which check their bounds. */
public final class Segments {
    private Segments() {}

    /** A buffer's bytes, for all the jobs of a launch. */
    public static MemorySegment of(Frame frame, Buffer buffer) {
        return MemorySegment.ofAddress(frame.address(buffer)).reinterpret(frame.sizeBytes(buffer));
    }
}
