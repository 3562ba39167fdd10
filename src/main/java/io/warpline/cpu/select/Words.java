package io.warpline.cpu.select;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import java.lang.foreign.MemorySegment;

/** Memory as unsigned words of 1, 2, 4 or 8 bytes, for work that moves elements and does not compute with them. */
record Words(MemorySegment memory, int sizeBytes) {
    /** A complex element is two words. */
    static Words of(Frame frame, Buffer buffer) {
        return new Words(Segments.of(frame, buffer), buffer.dtype().realPart().sizeBytes());
    }

    long get(long index) {
        return switch (sizeBytes) {
            case Long.BYTES -> memory.getAtIndex(JAVA_LONG_UNALIGNED, index);
            case Integer.BYTES -> Integer.toUnsignedLong(memory.getAtIndex(JAVA_INT_UNALIGNED, index));
            case Short.BYTES -> Short.toUnsignedLong(memory.getAtIndex(JAVA_SHORT_UNALIGNED, index));
            default -> Byte.toUnsignedLong(memory.get(JAVA_BYTE, index));
        };
    }

    boolean isEmpty() {
        return memory.byteSize() == 0;
    }

    void read(long first, long[] words, int offset, int count) {
        for (int index = 0; index < count; index++) {
            words[offset + index] = get(first + index);
        }
    }

    void write(long[] words, long first, int count) {
        for (int index = 0; index < count; index++) {
            set(first + index, words[index]);
        }
    }

    void set(long index, long word) {
        switch (sizeBytes) {
            case Long.BYTES -> memory.setAtIndex(JAVA_LONG_UNALIGNED, index, word);
            case Integer.BYTES -> memory.setAtIndex(JAVA_INT_UNALIGNED, index, (int) word);
            case Short.BYTES -> memory.setAtIndex(JAVA_SHORT_UNALIGNED, index, (short) word);
            default -> memory.set(JAVA_BYTE, index, (byte) word);
        }
    }
}
