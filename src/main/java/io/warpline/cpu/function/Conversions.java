package io.warpline.cpu.function;

import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import org.apache.commons.numbers.complex.Complex;

/** The steps from which casts are made. They round and wrap as NumPy's {@code astype} does. */
public final class Conversions {

    private Conversions() {}

    public static long toBool(boolean x) {
        return x ? 1 : 0;
    }

    @Vectorises(3)
    public static long toBool(long x) {
        return (x | -x) >>> 63;
    }

    public static long toBool(double x) {
        return x != 0 ? 1 : 0;
    }

    public static long toBool(double real, double imaginary) {
        return real != 0 || imaginary != 0 ? 1 : 0;
    }

    @Vectorises(2)
    public static long toInt8(long x) {
        return (byte) x;
    }

    @Vectorises(2)
    public static long toInt16(long x) {
        return (short) x;
    }

    @Vectorises(2)
    public static long toInt32(long x) {
        return (int) x;
    }

    @Vectorises
    public static long toUint8(long x) {
        return x & 0xff;
    }

    @Vectorises
    public static long toUint16(long x) {
        return x & 0xffff;
    }

    @Vectorises
    public static long toUint32(long x) {
        return x & 0xffff_ffffL;
    }

    public static long truncate(double x) {
        return (long) x;
    }

    public static long truncateUnsigned(double x) {
        return Elements.truncate(x, DType.UINT64);
    }

    /** For an integer that is known to fit, since more processors convert 32 bits in vectors than 64. */
    @Vectorises
    public static int narrow(long x) {
        return (int) x;
    }

    @Vectorises(2)
    public static float toFloat16(float x) {
        return Float.float16ToFloat(Float.floatToFloat16(x));
    }

    public static float toFloat16(double x) {
        return Float.float16ToFloat(Elements.toFloat16(x));
    }

    @Vectorises
    public static float toFloat32(int x) {
        return (float) x;
    }

    public static float toFloat32(long x) {
        return (float) x;
    }

    public static float toFloat32Unsigned(long x) {
        return x >= 0 ? (float) x : 2 * (float) ((x >>> 1) | (x & 1));
    }

    @Vectorises
    public static float toFloat32(double x) {
        return (float) x;
    }

    @Vectorises
    public static double toFloat64(int x) {
        return x;
    }

    public static double toFloat64(long x) {
        return (double) x;
    }

    public static double toFloat64Unsigned(long x) {
        return Elements.unsignedToDouble(x);
    }

    @Vectorises
    public static double toFloat64(float x) {
        return x;
    }

    @Vectorises(0)
    public static long copy(long x) {
        return x;
    }

    @Vectorises(0)
    public static double copy(double x) {
        return x;
    }

    @Vectorises(0)
    public static double zero() {
        return 0;
    }

    @Vectorises(0)
    public static Complex toComplex(double real, double imaginary) {
        return Complex.ofCartesian(real, imaginary);
    }

    @Vectorises(0)
    public static double realPart(Complex x) {
        return x.getReal();
    }

    @Vectorises(0)
    public static double imaginaryPart(Complex x) {
        return x.getImaginary();
    }
}
