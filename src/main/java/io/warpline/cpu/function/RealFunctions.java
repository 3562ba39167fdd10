package io.warpline.cpu.function;

import io.warpline.plan.Exponents;
import org.apache.commons.numbers.complex.Complex;

/** The operators on real numbers, found by {@link Functions}. */
public final class RealFunctions {

    private RealFunctions() {}

    @Vectorises
    public static double negative(double x) {
        return -x;
    }

    @Vectorises
    public static float negative(float x) {
        return -x;
    }

    @Vectorises
    public static double abs(double x) {
        return Math.abs(x);
    }

    @Vectorises
    public static float abs(float x) {
        return Math.abs(x);
    }

    @Vectorises(0)
    public static double conjugate(double x) {
        return x;
    }

    @Vectorises(0)
    public static double imaginary(double x) {
        return 0;
    }

    public static double angle(double x) {
        return Math.atan2(0, x);
    }

    public static boolean isFinite(double x) {
        return Double.isFinite(x);
    }

    public static boolean isFinite(float x) {
        return Float.isFinite(x);
    }

    public static double ldexp(double x, long power) {
        return power == 0 ? x : Math.scalb(x, (int) power);
    }

    public static float ldexp(float x, long power) {
        return power == 0 ? x : (float) Math.scalb((double) x, (int) power);
    }

    @Vectorises
    public static double sqrt(double x) {
        return Math.sqrt(x);
    }

    @Vectorises
    public static float sqrt(float x) {
        return (float) Math.sqrt(x);
    }

    /** Adding 0 clears the sign of a zero. */
    @Vectorises(2)
    public static double sign(double x) {
        return Math.signum(x) + 0.0;
    }

    @Vectorises(2)
    public static float sign(float x) {
        return Math.signum(x) + 0f;
    }

    @Vectorises
    public static double floor(double x) {
        return Math.floor(x);
    }

    @Vectorises
    public static double ceil(double x) {
        return Math.ceil(x);
    }

    @Vectorises
    public static double round(double x) {
        return Math.rint(x);
    }

    @Vectorises
    public static double add(double a, double b) {
        return a + b;
    }

    @Vectorises
    public static float add(float a, float b) {
        return a + b;
    }

    @Vectorises
    public static double subtract(double a, double b) {
        return a - b;
    }

    @Vectorises
    public static float subtract(float a, float b) {
        return a - b;
    }

    @Vectorises
    public static double multiply(double a, double b) {
        return a * b;
    }

    @Vectorises
    public static float multiply(float a, float b) {
        return a * b;
    }

    @Vectorises
    public static double divide(double a, double b) {
        return a / b;
    }

    @Vectorises
    public static float divide(float a, float b) {
        return a / b;
    }

    /** A quotient just short of a whole number may round up to it. What that leaves then has the wrong sign. */
    public static double floorDivide(double a, double b) {
        double whole = Math.floor(a / b);
        double rest = Math.fma(-whole, b, a);
        return (b < 0 ? rest > 0 : rest < 0) ? whole - 1 : whole;
    }

    public static double remainder(double a, double b) {
        double rest = a % b;
        return rest == 0 ? Math.copySign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
    }

    public static double copysign(double a, double b) {
        return Math.copySign(a, b);
    }

    public static float copysign(float a, float b) {
        return Math.copySign(a, b);
    }

    public static double nextAfter(double a, double b) {
        return Math.nextAfter(a, b);
    }

    public static float nextAfter(float a, float b) {
        return Math.nextAfter(a, b);
    }

    /** Java gives NaN for the first cases, where C and NumPy give 1. */
    public static double power(double a, double b) {
        return a == 1 || (a == -1 && Double.isInfinite(b)) ? 1 : Math.pow(a, b);
    }

    @Vectorises
    public static double maximum(double a, double b) {
        return Math.max(a, b);
    }

    @Vectorises
    public static float maximum(float a, float b) {
        return Math.max(a, b);
    }

    @Vectorises
    public static double minimum(double a, double b) {
        return Math.min(a, b);
    }

    @Vectorises
    public static float minimum(float a, float b) {
        return Math.min(a, b);
    }

    public static boolean equal(double a, double b) {
        return a == b;
    }

    public static boolean notEqual(double a, double b) {
        return a != b;
    }

    public static boolean greaterEqual(double a, double b) {
        return a >= b;
    }

    public static boolean greater(double a, double b) {
        return a > b;
    }

    @Vectorises(0)
    public static Complex fromParts(double real, double imaginary) {
        return Complex.ofCartesian(real, imaginary);
    }

    /** It has no branch to mispredict. */
    public static double where(long condition, double a, double b) {
        return Double.longBitsToDouble(
                IntegerFunctions.where(condition, Double.doubleToRawLongBits(a), Double.doubleToRawLongBits(b)));
    }

    public static float where(long condition, float a, float b) {
        int otherwise = Float.floatToRawIntBits(b);
        return Float.intBitsToFloat(otherwise ^ ((Float.floatToRawIntBits(a) ^ otherwise) & -(int) condition));
    }

    public static long exponent(double x) {
        double size = Math.abs(x);
        if (size < Double.MIN_NORMAL) {
            return size == 0 ? Exponents.OF_ZERO : Math.getExponent(size * 0x1p64) - 64;
        }
        return Double.isFinite(size) ? Math.getExponent(size) : Exponents.OF_NON_FINITE;
    }
}
