package io.warpline.tensor;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Reads and writes single elements of any dtype, by index, converting as NumPy's {@code astype} does. */
public final class Elements {
    private Elements() {}

    /** An element of a bool or integer dtype. A uint64 comes as its 64 bits. */
    public static long integer(MemorySegment data, DType dtype, long index) {
        return switch (dtype) {
            case BOOL -> data.get(JAVA_BYTE, index) == 0 ? 0 : 1;
            case INT8 -> data.get(JAVA_BYTE, index);
            case INT16 -> data.getAtIndex(JAVA_SHORT_UNALIGNED, index);
            case INT32 -> data.getAtIndex(JAVA_INT_UNALIGNED, index);
            case INT64, UINT64 -> data.getAtIndex(JAVA_LONG_UNALIGNED, index);
            case UINT8 -> Byte.toUnsignedLong(data.get(JAVA_BYTE, index));
            case UINT16 -> Short.toUnsignedLong(data.getAtIndex(JAVA_SHORT_UNALIGNED, index));
            case UINT32 -> Integer.toUnsignedLong(data.getAtIndex(JAVA_INT_UNALIGNED, index));
            case FLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128 ->
                throw new IllegalArgumentException(dtype + " is not an integer type");
        };
    }

    public static double real(MemorySegment data, DType dtype, long index) {
        return switch (dtype) {
            case FLOAT16 -> Float.float16ToFloat(data.getAtIndex(JAVA_SHORT_UNALIGNED, index));
            case FLOAT32 -> data.getAtIndex(JAVA_FLOAT_UNALIGNED, index);
            case FLOAT64 -> data.getAtIndex(JAVA_DOUBLE_UNALIGNED, index);
            case COMPLEX64 -> data.getAtIndex(JAVA_FLOAT_UNALIGNED, 2 * index);
            case COMPLEX128 -> data.getAtIndex(JAVA_DOUBLE_UNALIGNED, 2 * index);
            case UINT64 -> unsignedToDouble(integer(data, dtype, index));
            default -> (double) integer(data, dtype, index);
        };
    }

    public static double imaginary(MemorySegment data, DType dtype, long index) {
        return switch (dtype) {
            case COMPLEX64 -> data.getAtIndex(JAVA_FLOAT_UNALIGNED, 2 * index + 1);
            case COMPLEX128 -> data.getAtIndex(JAVA_DOUBLE_UNALIGNED, 2 * index + 1);
            default -> 0;
        };
    }

    /** Stores the low bits of {@code value} in an integer dtype, or whether it is non-zero in a bool. */
    public static void putInteger(MemorySegment data, DType dtype, long index, long value) {
        switch (dtype) {
            case BOOL -> data.set(JAVA_BYTE, index, (byte) (value == 0 ? 0 : 1));
            case INT8, UINT8 -> data.set(JAVA_BYTE, index, (byte) value);
            case INT16, UINT16 -> data.setAtIndex(JAVA_SHORT_UNALIGNED, index, (short) value);
            case INT32, UINT32 -> data.setAtIndex(JAVA_INT_UNALIGNED, index, (int) value);
            case INT64, UINT64 -> data.setAtIndex(JAVA_LONG_UNALIGNED, index, value);
            case FLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128 ->
                throw new IllegalArgumentException(dtype + " is not an integer type");
        }
    }

    /** Stores a number; a real dtype drops the imaginary part. */
    public static void put(MemorySegment data, DType dtype, long index, double real, double imaginary) {
        switch (dtype) {
            case FLOAT16 -> data.setAtIndex(JAVA_SHORT_UNALIGNED, index, toFloat16(real));
            case FLOAT32 -> data.setAtIndex(JAVA_FLOAT_UNALIGNED, index, (float) real);
            case FLOAT64 -> data.setAtIndex(JAVA_DOUBLE_UNALIGNED, index, real);
            case COMPLEX64 -> {
                data.setAtIndex(JAVA_FLOAT_UNALIGNED, 2 * index, (float) real);
                data.setAtIndex(JAVA_FLOAT_UNALIGNED, 2 * index + 1, (float) imaginary);
            }
            case COMPLEX128 -> {
                data.setAtIndex(JAVA_DOUBLE_UNALIGNED, 2 * index, real);
                data.setAtIndex(JAVA_DOUBLE_UNALIGNED, 2 * index + 1, imaginary);
            }
            case BOOL -> putInteger(data, dtype, index, real != 0 || imaginary != 0 ? 1 : 0);
            default -> putInteger(data, dtype, index, truncate(real, dtype));
        }
    }

    /** The whole part, as 64 bits that an integer dtype takes its own from. */
    public static long truncate(double value, DType dtype) {
        return dtype == DType.UINT64 && value >= 0x1p63 ? (long) (value - 0x1p63) | Long.MIN_VALUE : (long) value;
    }

    public static double unsignedToDouble(long bits) {
        return bits >= 0 ? (double) bits : 2.0 * (double) ((bits >>> 1) | (bits & 1));
    }

    /** Goes through an odd float when it is inexact, because rounding to nearest twice can miss the nearest. */
    public static short toFloat16(double value) {
        float near = (float) value;
        if (Float.isFinite(near) && (double) near != value && (Float.floatToRawIntBits(near) & 1) == 0) {
            near = Math.nextAfter(near, value);
        }
        return Float.floatToFloat16(near);
    }
}
