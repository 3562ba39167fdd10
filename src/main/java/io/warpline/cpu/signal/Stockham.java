package io.warpline.cpu.signal;

import io.warpline.cpu.runtime.Apart;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The forward transform of short rows whose length has small factors, by Stockham's method: a pass for each factor, from one array to
 * the other, which leaves the bins in order. Complex numbers are pairs of doubles, and places count doubles.
 *
 * <p>Each butterfly is a short method without a loop, which the JVM compiles within a job's first milliseconds. A library's long loops
 * take it seconds.
 */
final class Stockham {
    /** Longer rows leave the cache, and are quicker by a recursive method. */
    private static final int MAX_LENGTH = 1 << 16;

    private static final List<Integer> RADICES = List.of(4, 2, 3, 5, 7, 11, 13);

    private static final double SIN_THIRD = Math.sqrt(3) / 2;
    private static final double COS_FIFTH = (Math.sqrt(5) - 1) / 4;
    private static final double COS_TWO_FIFTHS = -(Math.sqrt(5) + 1) / 4;
    private static final double SIN_FIFTH = Math.sin(2 * Math.PI / 5);
    private static final double SIN_TWO_FIFTHS = Math.sin(Math.PI / 5);

    /** It reads points that are {@code gap} apart, and writes them {@code stride} apart, turned by the powers of a root. */
    private static final class Butterfly {
        private final int gap;
        private final int stride;
        private final int radix;
        private int in;
        private int out;
        private int root;
        private int within;

        Butterfly(int gap, int stride, int radix) {
            this.gap = gap;
            this.stride = stride;
            this.radix = radix;
        }

        void advance() {
            in += 2;
            out += 2;
            within += 2;
            if (within == stride) {
                within = 0;
                out += stride * (radix - 1);
                root += stride;
                if (root == gap) {
                    root = 0;
                    in = out;
                }
            }
        }
    }

    private final int length;
    private final int[] radices;
    private final double[] roots;

    Stockham(int length) {
        this.length = length;
        this.radices = radicesOf(length);
        this.roots = Roots.of(length, length);
    }

    static boolean takes(int length) {
        return length <= MAX_LENGTH && IntStream.of(radicesOf(length)).reduce(1, (a, b) -> a * b) == length;
    }

    /** Overwrites both arrays, and returns the one that has the bins. */
    double[] transform(double[] points, double[] spare, int rows) {
        double[] source = points;
        double[] target = spare;
        int stride = 2;
        for (int radix : radices) {
            pass(source, target, rows, radix, stride);
            stride *= radix;
            double[] written = target;
            target = source;
            source = written;
        }
        return source;
    }

    private static int[] radicesOf(int length) {
        IntStream.Builder found = IntStream.builder();
        int rest = length;
        for (int radix : RADICES) {
            for (; rest % radix == 0; rest /= radix) {
                found.add(radix);
            }
        }
        return found.build().toArray();
    }

    /** Each radix has a loop of its own, so that a new one does not make the JVM compile the others again. */
    private void pass(double[] x, double[] y, int rows, int radix, int stride) {
        int gap = 2 * length / radix;
        int end = 2 * length * rows;
        Apart.run(
                switch (radix) {
                    case 2 ->
                        () -> {
                            for (Butterfly at = new Butterfly(gap, stride, 2); at.out < end; at.advance()) {
                                two(x, at.in, gap, y, at.out, stride, at.root);
                            }
                        };
                    case 3 ->
                        () -> {
                            for (Butterfly at = new Butterfly(gap, stride, 3); at.out < end; at.advance()) {
                                three(x, at.in, gap, y, at.out, stride, at.root);
                            }
                        };
                    case 4 ->
                        () -> {
                            for (Butterfly at = new Butterfly(gap, stride, 4); at.out < end; at.advance()) {
                                four(x, at.in, gap, y, at.out, stride, at.root);
                            }
                        };
                    case 5 ->
                        () -> {
                            for (Butterfly at = new Butterfly(gap, stride, 5); at.out < end; at.advance()) {
                                five(x, at.in, gap, y, at.out, stride, at.root);
                            }
                        };
                    default ->
                        () -> {
                            for (Butterfly at = new Butterfly(gap, stride, radix); at.out < end; at.advance()) {
                                odd(x, at.in, gap, y, at.out, stride, at.root);
                            }
                        };
                });
    }

    private void two(double[] x, int in, int gap, double[] y, int out, int stride, int root) {
        double re = x[in];
        double im = x[in + 1];
        double otherRe = x[in + gap];
        double otherIm = x[in + gap + 1];
        y[out] = re + otherRe;
        y[out + 1] = im + otherIm;
        turn(re - otherRe, im - otherIm, root, y, out + stride);
    }

    private void three(double[] x, int in, int gap, double[] y, int out, int stride, int root) {
        int second = in + gap;
        int third = second + gap;
        double sumRe = x[second] + x[third];
        double sumIm = x[second + 1] + x[third + 1];
        double sideRe = SIN_THIRD * (x[second + 1] - x[third + 1]);
        double sideIm = SIN_THIRD * (x[third] - x[second]);
        double re = x[in];
        double im = x[in + 1];
        y[out] = re + sumRe;
        y[out + 1] = im + sumIm;
        re -= 0.5 * sumRe;
        im -= 0.5 * sumIm;
        turn(re + sideRe, im + sideIm, root, y, out + stride);
        turn(re - sideRe, im - sideIm, 2 * root, y, out + 2 * stride);
    }

    private void four(double[] x, int in, int gap, double[] y, int out, int stride, int root) {
        int second = in + gap;
        int third = second + gap;
        int fourth = third + gap;
        double evenRe = x[in] + x[third];
        double evenIm = x[in + 1] + x[third + 1];
        double oddRe = x[second] + x[fourth];
        double oddIm = x[second + 1] + x[fourth + 1];
        double re = x[in] - x[third];
        double im = x[in + 1] - x[third + 1];
        double sideRe = x[second + 1] - x[fourth + 1];
        double sideIm = x[fourth] - x[second];
        y[out] = evenRe + oddRe;
        y[out + 1] = evenIm + oddIm;
        turn(re + sideRe, im + sideIm, root, y, out + stride);
        turn(evenRe - oddRe, evenIm - oddIm, 2 * root, y, out + 2 * stride);
        turn(re - sideRe, im - sideIm, 3 * root, y, out + 3 * stride);
    }

    private void five(double[] x, int in, int gap, double[] y, int out, int stride, int root) {
        double re = x[in];
        double im = x[in + 1];
        double outerRe = x[in + gap] + x[in + 4 * gap];
        double outerIm = x[in + gap + 1] + x[in + 4 * gap + 1];
        double innerRe = x[in + 2 * gap] + x[in + 3 * gap];
        double innerIm = x[in + 2 * gap + 1] + x[in + 3 * gap + 1];
        double outerSideRe = x[in + gap + 1] - x[in + 4 * gap + 1];
        double outerSideIm = x[in + 4 * gap] - x[in + gap];
        double innerSideRe = x[in + 2 * gap + 1] - x[in + 3 * gap + 1];
        double innerSideIm = x[in + 3 * gap] - x[in + 2 * gap];
        y[out] = re + outerRe + innerRe;
        y[out + 1] = im + outerIm + innerIm;

        double midRe = re + COS_FIFTH * outerRe + COS_TWO_FIFTHS * innerRe;
        double midIm = im + COS_FIFTH * outerIm + COS_TWO_FIFTHS * innerIm;
        double sideRe = SIN_FIFTH * outerSideRe + SIN_TWO_FIFTHS * innerSideRe;
        double sideIm = SIN_FIFTH * outerSideIm + SIN_TWO_FIFTHS * innerSideIm;
        turn(midRe + sideRe, midIm + sideIm, root, y, out + stride);
        turn(midRe - sideRe, midIm - sideIm, 4 * root, y, out + 4 * stride);

        midRe = re + COS_TWO_FIFTHS * outerRe + COS_FIFTH * innerRe;
        midIm = im + COS_TWO_FIFTHS * outerIm + COS_FIFTH * innerIm;
        sideRe = SIN_TWO_FIFTHS * outerSideRe - SIN_FIFTH * innerSideRe;
        sideIm = SIN_TWO_FIFTHS * outerSideIm - SIN_FIFTH * innerSideIm;
        turn(midRe + sideRe, midIm + sideIm, 2 * root, y, out + 2 * stride);
        turn(midRe - sideRe, midIm - sideIm, 3 * root, y, out + 3 * stride);
    }

    /** Any odd radix, by the definition. Opposite points are paired, and so are opposite bins. */
    private void odd(double[] x, int in, int gap, double[] y, int out, int stride, int root) {
        int radix = 2 * length / gap;
        for (int bin = 0; 2 * bin < radix; bin++) {
            double midRe = x[in];
            double midIm = x[in + 1];
            double sideRe = 0;
            double sideIm = 0;
            int angle = 0;
            for (int up = in + gap, down = in + (radix - 1) * gap; up < down; up += gap, down -= gap) {
                angle += bin * gap;
                angle -= angle >= roots.length ? roots.length : 0;
                midRe += roots[angle] * (x[up] + x[down]);
                midIm += roots[angle] * (x[up + 1] + x[down + 1]);
                sideRe -= roots[angle + 1] * (x[up + 1] - x[down + 1]);
                sideIm += roots[angle + 1] * (x[up] - x[down]);
            }
            turn(midRe + sideRe, midIm + sideIm, bin * root, y, out + bin * stride);
            if (bin > 0) {
                turn(midRe - sideRe, midIm - sideIm, (radix - bin) * root, y, out + (radix - bin) * stride);
            }
        }
    }

    private void turn(double re, double im, int root, double[] y, int out) {
        if (root == 0) {
            y[out] = re;
            y[out + 1] = im;
            return;
        }
        double cos = roots[root];
        double sin = roots[root + 1];
        y[out] = re * cos - im * sin;
        y[out + 1] = re * sin + im * cos;
    }
}
