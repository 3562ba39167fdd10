package io.warpline.cpu;

import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.MemorySegment;
import org.apache.commons.numbers.complex.Complex;

/** The values of one node of a formula at some positions: numbers in two parts, or for bool and integer dtypes their bits. */
final class Column {
    /** Enough to outweigh choosing what to do, and few enough for the cache. */
    static final int MAX_LENGTH = 256;

    final DType dtype;
    final double[] real;
    final double[] imaginary;
    final long[] bits;

    Column(DType dtype, int length) {
        this.dtype = dtype;
        this.real = new double[dtype.isInexact() ? length : 0];
        this.imaginary = new double[real.length];
        this.bits = new long[dtype.isInexact() ? 0 : length];
    }

    void load(int slot, MemorySegment data, long index) {
        if (dtype.isInexact()) {
            real[slot] = Elements.real(data, dtype, index);
            imaginary[slot] = Elements.imaginary(data, dtype, index);
        } else {
            bits[slot] = Elements.integer(data, dtype, index);
        }
    }

    /** Converts to the dtype of the data. */
    void store(int slot, MemorySegment data, DType target, long index) {
        if (dtype.isInexact() || target.isInexact()) {
            Elements.put(data, target, index, realFor(target, slot), imaginaryAt(slot));
        } else {
            Elements.putInteger(data, target, index, bits[slot]);
        }
    }

    double realAt(int slot) {
        return dtype.isInexact()
                ? real[slot]
                : dtype == DType.UINT64 ? Elements.unsignedToDouble(bits[slot]) : (double) bits[slot];
    }

    /** An integer goes to single precision directly, because rounding to nearest twice can miss the nearest. */
    private double realFor(DType target, int slot) {
        if (dtype.isInexact() || target.realPart() != DType.FLOAT32) {
            return realAt(slot);
        }
        long value = bits[slot];
        return dtype == DType.UINT64 && value < 0 ? 2 * (float) ((value >>> 1) | (value & 1)) : (float) value;
    }

    double imaginaryAt(int slot) {
        return dtype.isInexact() ? imaginary[slot] : 0;
    }

    Complex complexAt(int slot) {
        return Complex.ofCartesian(real[slot], imaginary[slot]);
    }

    boolean isNaN(int slot) {
        return dtype.isInexact() && (Double.isNaN(real[slot]) || Double.isNaN(imaginary[slot]));
    }

    /** NumPy's order: by real part, then by imaginary part, and false with a NaN anywhere. */
    boolean isAbove(int slot, Column other, int otherSlot) {
        if (!dtype.isInexact()) {
            return dtype == DType.UINT64
                    ? Long.compareUnsigned(bits[slot], other.bits[otherSlot]) > 0
                    : bits[slot] > other.bits[otherSlot];
        }
        return real[slot] == other.real[otherSlot]
                ? imaginary[slot] > other.imaginary[otherSlot]
                : real[slot] > other.real[otherSlot] && !isNaN(slot) && !other.isNaN(otherSlot);
    }

    /** Orders real numbers, as signed longs, with NaN above all and both zeros alike. */
    long keyAt(int slot) {
        if (!dtype.isInexact()) {
            return dtype == DType.UINT64 ? bits[slot] ^ Long.MIN_VALUE : bits[slot];
        }
        long pattern = Double.doubleToLongBits(real[slot] + 0.0);
        return pattern < 0 ? pattern ^ Long.MAX_VALUE : pattern;
    }

    /** Converts and rounds as {@code astype} does. */
    void set(int slot, double re, double im) {
        switch (dtype) {
            case FLOAT16 -> real[slot] = Float.float16ToFloat(Elements.toFloat16(re));
            case FLOAT32 -> real[slot] = (float) re;
            case FLOAT64 -> real[slot] = re;
            case COMPLEX64 -> {
                real[slot] = (float) re;
                imaginary[slot] = (float) im;
            }
            case COMPLEX128 -> {
                real[slot] = re;
                imaginary[slot] = im;
            }
            case BOOL -> setFlag(slot, re != 0 || im != 0);
            default -> setBits(slot, Elements.truncate(re, dtype));
        }
    }

    void set(int slot, Complex value) {
        set(slot, value.getReal(), value.getImaginary());
    }

    /** Wraps around. */
    void setBits(int slot, long value) {
        int unused = Long.SIZE - Byte.SIZE * dtype.sizeBytes();
        bits[slot] = switch (dtype.kind()) {
            case BOOL -> value == 0 ? 0 : 1;
            case SIGNED -> value << unused >> unused;
            default -> value << unused >>> unused;
        };
    }

    void setFlag(int slot, boolean value) {
        bits[slot] = value ? 1 : 0;
    }

    void convert(int slot, Column source, int sourceSlot) {
        if (dtype.isInexact() || source.dtype.isInexact()) {
            set(slot, source.realFor(dtype, sourceSlot), source.imaginaryAt(sourceSlot));
        } else {
            setBits(slot, source.bits[sourceSlot]);
        }
    }
}
