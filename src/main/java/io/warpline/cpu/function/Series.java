package io.warpline.cpu.function;

/**
 * The exponential and the logarithm in single precision, within one unit of the last place, and several times as quick as the JDK's
 * double ones. They use no fused multiply-add, so they give the same bits on every processor.
 */
final class Series {
    private static final double LN_2 = 0.6931471805599453;
    private static final int FRACTION_BITS = 23;
    private static final int BITS_OF_ROOT_HALF = 0x3f3504f3;

    private Series() {}

    /**
     * Taylor's series of x / 4096, squared twelve times. Double precision has the digits that the squares lose, and the range. The usual
     * method builds a power of two from its bits, which the JVM does not vectorise.
     */
    static float exp(float x) {
        double r = Math.max(x, -104f) * 0x1p-12;
        double y = 1 + r * (1 + r * (1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120)))));
        return (float) toTheSixteenth(toTheSixteenth(toTheSixteenth(y)));
    }

    /** With x = m times two to the k, and m near 1, it is k ln 2 + 2 artanh((m - 1) / (m + 1)). */
    static float log(float x) {
        if (!(x >= Float.MIN_NORMAL && x <= Float.MAX_VALUE)) {
            return (float) Math.log(x);
        }
        int bits = Float.floatToRawIntBits(x);
        int k = (bits - BITS_OF_ROOT_HALF) >> FRACTION_BITS;
        double m = Float.intBitsToFloat(bits - (k << FRACTION_BITS));
        double s = (m - 1) / (m + 1);
        double z = s * s;
        return (float) (k * LN_2 + s * (2 + z * (2.0 / 3 + z * (2.0 / 5 + z * (2.0 / 7 + z * (2.0 / 9))))));
    }

    private static double toTheSixteenth(double x) {
        double square = x * x;
        double fourth = square * square;
        double eighth = fourth * fourth;
        return eighth * eighth;
    }
}
