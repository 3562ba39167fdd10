package io.warpline.cpu.select;

import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;

/** Orders real numbers of any dtype as signed longs, with NaN above all and both zeros alike. */
final class Keys {
    private Keys() {}

    static long at(MemorySegment data, DType dtype, long index) {
        if (!dtype.isInexact()) {
            return Elements.integer(data, dtype, index) ^ (dtype == DType.UINT64 ? Long.MIN_VALUE : 0);
        }
        long bits = Double.doubleToLongBits(Elements.real(data, dtype, index) + 0.0);
        return bits ^ ((bits >> 63) >>> 1);
    }
}
