package io.warpline.plan;

import io.warpline.tensor.DType;

/**
 * Turns the bits of real numbers into unsigned keys of the same width, which order as the numbers do. Both zeros have one key, and so
 * have all NaNs, the largest in either order. Since a dtype is only these numbers, all those of one width share their kernels. {@code keys.cuh} is the
 * device's half.
 *
 * @param sign the bit that holds it, or 0 if there is none
 * @param infinity its bits, or 0 for integers
 * @param flip the bits of each number to invert first. For a descending order, they are a float's sign or all of an integer.
 */
public record SortKeys(int sizeBytes, long sign, long infinity, long flip) {
    /** For a complex dtype, the keys of each part. */
    public static SortKeys of(DType dtype, boolean descending) {
        int sizeBytes = dtype.realPart().sizeBytes();
        long infinity = switch (dtype.realPart()) {
            case FLOAT16 -> Float.floatToFloat16(Float.POSITIVE_INFINITY);
            case FLOAT32 -> Float.floatToRawIntBits(Float.POSITIVE_INFINITY);
            case FLOAT64 -> Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);
            default -> 0;
        };
        long top = 1L << (sizeBytes * Byte.SIZE - 1);
        long reversal = dtype.isInexact() ? top : 2 * top - 1;
        return new SortKeys(
                sizeBytes, dtype.kind() == DType.Kind.UNSIGNED ? 0 : top, infinity, descending ? reversal : 0);
    }

    public int bits() {
        return sizeBytes * Byte.SIZE;
    }

    /** Both have zeros above their width. */
    public long keyOf(long bits) {
        if (infinity == 0) {
            return bits ^ sign ^ flip;
        }
        long size = bits & (sign - 1);
        long negative = -((bits ^ flip) >>> (bits() - 1));
        return size > infinity ? 2 * sign - 1 : sign + ((size ^ negative) - negative);
    }

    /** The reverse, for all but -0.0 and most NaNs. */
    public long bitsOf(long key) {
        if (infinity == 0) {
            return key ^ sign ^ flip;
        }
        long signed = key - sign;
        return Math.abs(signed) | ((flip == 0 ? signed : -signed) >> (Long.SIZE - 1) & sign);
    }
}
