package io.warpline.cpu.function;

/** The operators on bool and integers, found by {@link Functions}. Results wrap around. */
public final class IntegerFunctions {

    private IntegerFunctions() {}

    @Vectorises
    public static long negative(long x) {
        return -x;
    }

    public static long abs(long x) {
        return Math.abs(x);
    }

    @Vectorises(0)
    public static long absUnsigned(long x) {
        return x;
    }

    @Vectorises(4)
    public static long sign(long x) {
        return Long.signum(x);
    }

    @Vectorises(3)
    public static long signUnsigned(long x) {
        return Conversions.toBool(x);
    }

    @Vectorises(0)
    public static long imaginary(long x) {
        return 0;
    }

    @Vectorises(0)
    public static boolean isFinite(long x) {
        return true;
    }

    @Vectorises
    public static long add(long a, long b) {
        return a + b;
    }

    @Vectorises
    public static long subtract(long a, long b) {
        return a - b;
    }

    @Vectorises
    public static long multiply(long a, long b) {
        return a * b;
    }

    public static long floorDivide(long a, long b) {
        return b == 0 ? 0 : Math.floorDiv(a, b);
    }

    public static long floorDivideUnsigned(long a, long b) {
        return b == 0 ? 0 : Long.divideUnsigned(a, b);
    }

    public static long remainder(long a, long b) {
        return b == 0 ? 0 : Math.floorMod(a, b);
    }

    public static long remainderUnsigned(long a, long b) {
        return b == 0 ? 0 : Long.remainderUnsigned(a, b);
    }

    @Vectorises
    public static long and(long a, long b) {
        return a & b;
    }

    @Vectorises
    public static long or(long a, long b) {
        return a | b;
    }

    @Vectorises
    public static long xor(long a, long b) {
        return a ^ b;
    }

    public static long shiftLeft(long a, long b) {
        return isWithinWidth(b) ? a << b : 0;
    }

    public static long shiftRight(long a, long b) {
        return a >> (isWithinWidth(b) ? b : Long.SIZE - 1);
    }

    public static long shiftRightUnsigned(long a, long b) {
        return isWithinWidth(b) ? a >>> b : 0;
    }

    @Vectorises
    public static long maximum(long a, long b) {
        return Math.max(a, b);
    }

    public static long maximumUnsigned(long a, long b) {
        return greaterUnsigned(a, b) ? a : b;
    }

    @Vectorises
    public static long minimum(long a, long b) {
        return Math.min(a, b);
    }

    public static long minimumUnsigned(long a, long b) {
        return greaterUnsigned(a, b) ? b : a;
    }

    public static boolean equal(long a, long b) {
        return a == b;
    }

    public static boolean notEqual(long a, long b) {
        return a != b;
    }

    public static boolean greaterEqual(long a, long b) {
        return a >= b;
    }

    public static boolean greaterEqualUnsigned(long a, long b) {
        return Long.compareUnsigned(a, b) >= 0;
    }

    public static boolean greater(long a, long b) {
        return a > b;
    }

    public static boolean greaterUnsigned(long a, long b) {
        return Long.compareUnsigned(a, b) > 0;
    }

    @Vectorises(4)
    public static long where(long condition, long a, long b) {
        return b ^ ((a ^ b) & -condition);
    }

    public static long power(long base, long exponent) {
        long result = 1;
        for (long rest = exponent; rest != 0; base *= base, rest >>>= 1) {
            result *= (rest & 1) == 1 ? base : 1;
        }
        return result;
    }

    private static boolean isWithinWidth(long count) {
        return count >= 0 && count < Long.SIZE;
    }
}
