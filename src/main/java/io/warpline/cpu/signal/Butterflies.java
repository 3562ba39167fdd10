package io.warpline.cpu.signal;

/**
 * The arithmetic of {@link Columns}, in place, on the first {@code count} numbers of each array. The JVM vectorises only short loops, so
 * a larger butterfly is made of several of these.
 */
final class Butterflies {
    private static final double SIN_THIRD = Math.sqrt(3) / 2;
    private static final double COS_FIFTH = (Math.sqrt(5) - 1) / 4;
    private static final double COS_TWO_FIFTHS = -(Math.sqrt(5) + 1) / 4;
    private static final double SIN_FIFTH = Math.sin(2 * Math.PI / 5);
    private static final double SIN_TWO_FIFTHS = Math.sin(Math.PI / 5);

    private Butterflies() {}

    /** Makes two complex numbers their sum and their difference. */
    static void two(double[] re, double[] im, double[] otherRe, double[] otherIm, int count) {
        for (int lane = 0; lane < count; lane++) {
            double a = re[lane];
            double b = im[lane];
            double c = otherRe[lane];
            double d = otherIm[lane];
            re[lane] = a + c;
            im[lane] = b + d;
            otherRe[lane] = a - c;
            otherIm[lane] = b - d;
        }
    }

    /** The same, and turns the difference. */
    static void two(double[] re, double[] im, double[] otherRe, double[] otherIm, double cos, double sin, int count) {
        for (int lane = 0; lane < count; lane++) {
            double a = re[lane];
            double b = im[lane];
            double c = otherRe[lane];
            double d = otherIm[lane];
            re[lane] = a + c;
            im[lane] = b + d;
            otherRe[lane] = (a - c) * cos - (b - d) * sin;
            otherIm[lane] = (a - c) * sin + (b - d) * cos;
        }
    }

    static void turn(double[] re, double[] im, double cos, double sin, int count) {
        for (int lane = 0; lane < count; lane++) {
            double a = re[lane];
            double b = im[lane];
            re[lane] = a * cos - b * sin;
            im[lane] = a * sin + b * cos;
        }
    }

    /** Makes real numbers their sums with the cosines of each bin, and then, backwards, with the sines. */
    static void three(double[] x0, double[] x1, double[] x2, int count) {
        for (int lane = 0; lane < count; lane++) {
            double first = x0[lane];
            double sum = x1[lane] + x2[lane];
            double difference = x1[lane] - x2[lane];
            x0[lane] = first + sum;
            x1[lane] = first - 0.5 * sum;
            x2[lane] = SIN_THIRD * difference;
        }
    }

    /** As {@link #three} does. */
    static void five(double[] x0, double[] x1, double[] x2, double[] x3, double[] x4, int count) {
        for (int lane = 0; lane < count; lane++) {
            double first = x0[lane];
            double outer = x1[lane] + x4[lane];
            double inner = x2[lane] + x3[lane];
            double outerSide = x1[lane] - x4[lane];
            double innerSide = x2[lane] - x3[lane];
            x0[lane] = first + outer + inner;
            x1[lane] = first + COS_FIFTH * outer + COS_TWO_FIFTHS * inner;
            x2[lane] = first + COS_TWO_FIFTHS * outer + COS_FIFTH * inner;
            x3[lane] = SIN_TWO_FIFTHS * outerSide - SIN_FIFTH * innerSide;
            x4[lane] = SIN_FIFTH * outerSide + SIN_TWO_FIFTHS * innerSide;
        }
    }

    /** Adds a real multiple of one complex number to another. */
    static void addMultiple(double[] re, double[] im, double[] otherRe, double[] otherIm, double factor, int count) {
        for (int lane = 0; lane < count; lane++) {
            double a = re[lane] + factor * otherRe[lane];
            double b = im[lane] + factor * otherIm[lane];
            re[lane] = a;
            im[lane] = b;
        }
    }
}
