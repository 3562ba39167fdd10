package io.warpline.cpu.runtime;

import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** A launch's memory as segments, which any thread may use, and which check their bounds. */
public final class Segments {
    private Segments() {}

    /** A buffer's bytes, for all the jobs of a launch. */
    public static MemorySegment of(Frame frame, Buffer buffer) {
        return MemorySegment.ofAddress(frame.address(buffer)).reinterpret(frame.sizeBytes(buffer));
    }

    /** The start of the workspace, of which the step has declared that it needs so much. */
    public static MemorySegment workspace(Frame frame, long sizeBytes) {
        return MemorySegment.ofAddress(frame.workspaceAddress()).reinterpret(sizeBytes);
    }

    /** Copies {@code count} words to an array, whose type the layout has. */
    public static void read(
            MemorySegment memory, ValueLayout layout, long offsetBytes, Object array, int first, int count) {
        Apart.run(() -> MemorySegment.copy(memory, layout, offsetBytes, array, first, count));
    }

    /** The reverse. */
    public static void write(
            Object array, int first, MemorySegment memory, ValueLayout layout, long offsetBytes, int count) {
        Apart.run(() -> MemorySegment.copy(array, first, memory, layout, offsetBytes, count));
    }
}
