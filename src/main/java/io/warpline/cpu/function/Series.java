package io.warpline.cpu.function;

/**
 * Functions for single precision, within one unit of its last place, and several times as quick as the JDK's double ones. They use no
 * fused multiply-add, so they give the same bits on every processor.
 */
final class Series {
    private static final int FRACTION_BITS = 52;
    private static final long BITS_OF_ROOT_HALF = Double.doubleToLongBits(Math.sqrt(0.5));

    /** The exponential of this overflows single precision, and that of its negative is 0 there. */
    private static final float MAX_EXPONENT = 104;

    /** The leading 30 bits of pi, whose multiples are exact for angles up to {@link #MAX_ANGLE}, and the rest. */
    private static final double PI_HIGH = 0x1.921fb54p1;

    private static final double PI_LOW = 0x1.10b4611a62633p-29;
    private static final float MAX_ANGLE = 0x1p22f;

    private Series() {}

    /**
     * Taylor's series of x / 4096, squared twelve times. Double precision has the digits that the squares lose, and the range. The usual
     * method builds a power of two from its bits, which the JVM does not vectorise.
     */
    static float exp(float x) {
        double r = Math.max(x, -MAX_EXPONENT) * 0x1p-12;
        double y = 1 + r * (1 + r * (1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120)))));
        return (float) toTheSixteenth(toTheSixteenth(toTheSixteenth(y)));
    }

    /** The same method, on what the exponential has over 1, so that a small one keeps its digits. */
    static double expm1(float x) {
        double r = Math.min(Math.max(x, -MAX_EXPONENT), MAX_EXPONENT) * 0x1p-10;
        double y = r * (1 + r * (1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120 + r * (1.0 / 720))))));
        return squaredFiveTimes(squaredFiveTimes(y));
    }

    /** With x = m times two to the k, and m near 1, it is k ln 2 + 2 artanh((m - 1) / (m + 1)). */
    static double log(double x) {
        if (!(x >= Double.MIN_NORMAL && x <= Double.MAX_VALUE)) {
            return Math.log(x);
        }
        long bits = Double.doubleToRawLongBits(x);
        long k = (bits - BITS_OF_ROOT_HALF) >> FRACTION_BITS;
        double m = Double.longBitsToDouble(bits - (k << FRACTION_BITS));
        double s = (m - 1) / (m + 1);
        double z = s * s;
        return (int) k * Transcendentals.LN_2 + s * (2 + z * (2.0 / 3 + z * (2.0 / 5 + z * (2.0 / 7 + z * (2.0 / 9)))));
    }

    /** Double precision holds 1 + x exactly, unless x is so small that it is its own answer. */
    static double log1p(float x) {
        return Math.abs(x) < 0x1p-29f ? x : log(1.0 + x);
    }

    static double sin(float x) {
        if (x == 0 || !(Math.abs(x) <= MAX_ANGLE)) {
            return Math.sin(x);
        }
        double turns = Math.rint(x * (1 / Math.PI));
        return sinePast(x, turns) * signOf(turns);
    }

    static double cos(float x) {
        if (!(Math.abs(x) <= MAX_ANGLE)) {
            return Math.cos(x);
        }
        double turns = Math.rint(x * (1 / Math.PI) + 0.5);
        return sinePast(x, turns - 0.5) * signOf(turns);
    }

    /** Taylor's series for the sine of what x has over a nearby multiple of pi. */
    private static double sinePast(float x, double multiple) {
        double r = x - multiple * PI_HIGH - multiple * PI_LOW;
        double z = r * r;
        double tail = 1.0 / 362880 - z * (1.0 / 39916800 - z * (1.0 / 6227020800L));
        return r * (1 - z * (1.0 / 6 - z * (1.0 / 120 - z * (1.0 / 5040 - z * tail))));
    }

    /** -1 to a whole power. */
    private static double signOf(double power) {
        return 1 - 4 * (power * 0.5 - Math.floor(power * 0.5));
    }

    /** What 1 + x has over 1 once it has been squared five times. */
    private static double squaredFiveTimes(double x) {
        double once = x * (x + 2);
        double twice = once * (once + 2);
        double thrice = twice * (twice + 2);
        double fourTimes = thrice * (thrice + 2);
        return fourTimes * (fourTimes + 2);
    }

    private static double toTheSixteenth(double x) {
        double square = x * x;
        double fourth = square * square;
        double eighth = fourth * fourth;
        return eighth * eighth;
    }
}
