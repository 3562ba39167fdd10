package io.warpline.cpu.signal;

import io.warpline.cpu.runtime.Apart;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;

/**
 * One thread's forward transforms of one short length, side by side. Each point has an array for each of its parts, and each transform
 * a lane of those arrays. So every loop runs along the lanes, with one root, and vectorises. No bit depends on the number of lanes.
 */
final class Columns {
    private static final List<Integer> RADICES = List.of(13, 11, 7, 5, 3, 2);

    /** Larger ones have no butterfly of their own, and need spare points. */
    private static final int MAX_RADIX_IN_PLACE = 5;

    /** What all the transforms of a length share. */
    static final class Tables {
        final int length;
        private final int[] radices;
        private final double[] roots;

        /** At which point each bin ends up: its digits are reversed. */
        private final int[] pointOfBin;

        Tables(int length) {
            this.length = length;
            this.radices = radicesOf(length);
            this.roots = Roots.of(length, length);
            this.pointOfBin = IntStream.range(0, length).map(this::reversed).toArray();
        }

        private int reversed(int bin) {
            int point = 0;
            int rest = bin;
            for (int radix : radices) {
                point = point * radix + rest % radix;
                rest /= radix;
            }
            return point;
        }
    }

    private final Tables tables;

    /** By point, with the spare ones last. */
    private final double[][] re;

    private final double[][] im;

    private int lanes;

    Columns(Tables tables, int maxLanes) {
        int largest = IntStream.of(tables.radices).max().orElse(1);
        int points = tables.length + (largest > MAX_RADIX_IN_PLACE ? largest : 0);
        this.tables = tables;
        this.re = new double[points][maxLanes];
        this.im = new double[points][maxLanes];
    }

    static boolean takes(int length) {
        return IntStream.of(radicesOf(length)).reduce(1, (a, b) -> a * b) == length;
    }

    /** Takes pairs of doubles. A transform's first point lies at its place in {@code starts}, and the others {@code step} apart. */
    void read(double[] x, int[] starts, int count, int step) {
        lanes = count;
        for (int point = 0; point < tables.length; point++) {
            gather(x, point * step, starts, re[point], im[point], count);
        }
    }

    /** Takes the transpose of each row's matrix of bins, and turns it by the roots of the row's length: see {@link FourStep}. */
    void readTurned(Columns first, int rows, double[] roots) {
        int bins = first.tables.length;
        lanes = rows * bins;
        for (int bin = 0; bin < bins; bin++) {
            int own = bin;
            int point = first.tables.pointOfBin[bin];
            Apart.run(() -> spread(first.re[point], first.im[point], own, bins, roots));
        }
    }

    private void spread(double[] fromRe, double[] fromIm, int bin, int bins, double[] roots) {
        int length = tables.length;
        for (int point = 0; point < length; point++) {
            double[] toRe = re[point];
            double[] toIm = im[point];
            int root = 2 * bin * point;
            double cos = roots[root];
            double sin = roots[root + 1];
            for (int from = point, to = bin; to < lanes; from += length, to += bins) {
                double a = fromRe[from];
                double b = fromIm[from];
                toRe[to] = root == 0 ? a : a * cos - b * sin;
                toIm[to] = root == 0 ? b : a * sin + b * cos;
            }
        }
    }

    /** Gives the bins, as {@link #read} takes the points. */
    void write(double[] y, int[] starts, int step) {
        for (int bin = 0; bin < tables.length; bin++) {
            int point = tables.pointOfBin[bin];
            scatter(re[point], im[point], y, bin * step, starts, lanes);
        }
    }

    /** By decimation in frequency, a pass for each factor. */
    void transform() {
        int span = tables.length;
        for (int radix : tables.radices) {
            int gap = span / radix;
            int rootStep = 2 * tables.length / span;
            for (int first = 0; first < tables.length; first += span) {
                for (int offset = 0; offset < gap; offset++) {
                    if (radix == 2) {
                        two(first + offset, first + offset + gap, offset * rootStep);
                    } else {
                        odd(radix, first + offset, gap, offset * rootStep);
                    }
                }
            }
            span = gap;
        }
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

    private void two(int one, int other, int root) {
        if (root == 0) {
            Butterflies.two(re[one], im[one], re[other], im[other], lanes);
        } else {
            Butterflies.two(re[one], im[one], re[other], im[other], tables.roots[root], tables.roots[root + 1], lanes);
        }
    }

    /** Two opposite bins are the sum with their cosines, minus and plus i times that with their sines. */
    private void odd(int radix, int first, int gap, int root) {
        switch (radix) {
            case 3 -> {
                three(re, first, gap);
                three(im, first, gap);
            }
            case 5 -> {
                five(re, first, gap);
                five(im, first, gap);
            }
            default -> weigh(radix, first, gap);
        }
        for (int up = first + gap, down = first + (radix - 1) * gap; up < down; up += gap, down -= gap) {
            Butterflies.two(re[up], im[up], im[down], re[down], lanes);
            // The product with i makes the parts change places.
            double[] plus = im[up];
            im[up] = re[down];
            re[down] = im[down];
            im[down] = plus;
        }
        for (int bin = 1; bin < radix && root > 0; bin++) {
            int point = first + bin * gap;
            Butterflies.turn(re[point], im[point], tables.roots[bin * root], tables.roots[bin * root + 1], lanes);
        }
    }

    private void three(double[][] x, int first, int gap) {
        Butterflies.three(x[first], x[first + gap], x[first + 2 * gap], lanes);
    }

    private void five(double[][] x, int first, int gap) {
        Butterflies.five(x[first], x[first + gap], x[first + 2 * gap], x[first + 3 * gap], x[first + 4 * gap], lanes);
    }

    /** What {@link Butterflies#three} does, for any odd radix, by the definition. */
    private void weigh(int radix, int first, int gap) {
        for (int up = 1; 2 * up < radix; up++) {
            two(first + up * gap, first + (radix - up) * gap, 0);
        }
        for (int bin = 0; bin < radix; bin++) {
            boolean ofCosines = 2 * bin < radix;
            int sum = tables.length + bin;
            Arrays.fill(re[sum], 0, lanes, 0);
            Arrays.fill(im[sum], 0, lanes, 0);
            for (int up = ofCosines ? 0 : 1; 2 * up < radix; up++) {
                int root = up * bin % radix * (2 * tables.length / radix);
                int point = first + (ofCosines ? up : radix - up) * gap;
                Butterflies.addMultiple(
                        re[sum], im[sum], re[point], im[point], tables.roots[ofCosines ? root : root + 1], lanes);
            }
        }
        for (int bin = 0; bin < radix; bin++) {
            ArrayUtils.swap(re, first + bin * gap, tables.length + bin);
            ArrayUtils.swap(im, first + bin * gap, tables.length + bin);
        }
    }

    private static void gather(double[] x, int offset, int[] starts, double[] re, double[] im, int count) {
        Apart.run(() -> {
            for (int lane = 0; lane < count; lane++) {
                int place = starts[lane] + offset;
                re[lane] = x[place];
                im[lane] = x[place + 1];
            }
        });
    }

    private static void scatter(double[] re, double[] im, double[] y, int offset, int[] starts, int count) {
        Apart.run(() -> {
            for (int lane = 0; lane < count; lane++) {
                int place = starts[lane] + offset;
                y[place] = re[lane];
                y[place + 1] = im[lane];
            }
        });
    }
}
