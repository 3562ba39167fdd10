package io.warpline.wire.npy;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** Elements whose most significant byte comes first. */
public final class BigEndian {
    private BigEndian() {}

    /** Writes them little-endian to {@code target}, which may be {@code data} itself, and returns it. */
    public static MemorySegment toLittle(DType dtype, MemorySegment data, MemorySegment target) {
        int width = dtype.realPart().sizeBytes();
        ValueLayout part = switch (width) {
            case 1 -> JAVA_BYTE;
            case 2 -> JAVA_SHORT_UNALIGNED;
            case 4 -> JAVA_INT_UNALIGNED;
            default -> JAVA_LONG_UNALIGNED;
        };
        MemorySegment.copy(data, part.withOrder(ByteOrder.BIG_ENDIAN), 0, target, part, 0, data.byteSize() / width);
        return target;
    }
}
