package io.warpline.device;

import java.lang.foreign.MemorySegment;

/** A tensor, or a slice of one, in host memory: {@code runs} runs of {@code runBytes}, which begin {@code pitchBytes} apart. */
public record Region(MemorySegment memory, long runs, long runBytes, long pitchBytes) {
    /** The place of a download that nobody wants. */
    public static final Region NOWHERE = new Region(MemorySegment.NULL, 0, 0, 0);

    public static Region of(MemorySegment whole) {
        return new Region(whole, 1, whole.byteSize(), whole.byteSize());
    }

    public MemorySegment run(long index) {
        return memory.asSlice(index * pitchBytes, runBytes);
    }

    public void copyTo(MemorySegment dense) {
        for (long index = 0; index < runs; index++) {
            MemorySegment.copy(memory, index * pitchBytes, dense, index * runBytes, runBytes);
        }
    }

    public void copyFrom(MemorySegment dense) {
        for (long index = 0; index < runs; index++) {
            MemorySegment.copy(dense, index * runBytes, memory, index * pitchBytes, runBytes);
        }
    }
}
