package io.warpline.cpu.linalg;

import io.warpline.cpu.runtime.Apart;
import io.warpline.cpu.runtime.Doubles;
import io.warpline.cpu.runtime.Loop;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import java.util.Arrays;

/**
 * One thread's products of matrices that are too small to pay for a call of BLAS. It takes a group of matrices at a time, with an array
 * for each entry, so that its loops run along the group and vectorise whatever the sides are. Sums are in double precision.
 */
final class TinyProducts implements Loop.Body {
    /** The real numbers of all three matrices. Past this, moving them into the arrays takes longer than BLAS does. */
    private static final int MAX_NUMBERS = 160;

    private static final int MAX_GROUP = 128;

    /** One operand's matrices of a group. */
    private final class Operand {
        private final MatrixGroup matrices;

        /** By entry in column-major order, and then by part. */
        private final double[][] entries;

        Operand(View view, int number, Frame frame) {
            this.matrices = new MatrixGroup(frame, view, nest, number, group);
            this.entries = new double[matrices.size][group];
        }

        void read(long first, int count) {
            if (matrices.read(first, count)) {
                for (int entry = 0; entry < entries.length; entry++) {
                    gather(matrices.numbers, matrices.columnMajor[entry], matrices.size, entries[entry], count);
                }
            }
        }

        void write(long first, int count) {
            for (int entry = 0; entry < entries.length; entry++) {
                scatter(entries[entry], matrices.numbers, matrices.columnMajor[entry], matrices.size, count);
            }
            matrices.write(first, count);
        }
    }

    private final Primitive.Gemm gemm;
    private final LoopNest nest;
    private final int parts;
    private final int group;
    private final Operand a;
    private final Operand b;
    private final Operand product;

    TinyProducts(Primitive.Gemm gemm, LoopNest nest, Frame frame) {
        this.gemm = gemm;
        this.nest = nest;
        this.parts = Doubles.partsOf(gemm.a().dtype());
        this.group = (int) Math.min(MAX_GROUP, nest.count(frame.jobs()));
        this.a = new Operand(gemm.a(), 0, frame);
        this.b = new Operand(gemm.b(), 1, frame);
        this.product = new Operand(gemm.product(), 2, frame);
    }

    static boolean takes(Primitive.Gemm gemm) {
        return numbersOf(gemm) <= MAX_NUMBERS && MatrixGroup.hasNoGaps(gemm.a()) && MatrixGroup.hasNoGaps(gemm.b());
    }

    static double numbersOf(Primitive.Gemm gemm) {
        return ((double) gemm.rows() * gemm.columns() + ((double) gemm.rows() + gemm.columns()) * gemm.depth())
                * Doubles.partsOf(gemm.a().dtype());
    }

    @Override
    public void run(long from, long to) {
        for (long first = from; first < to; first += group) {
            int count = (int) Math.min(group, to - first);
            a.read(first, count);
            b.read(first, count);
            multiply(count);
            product.write(first, count);
        }
    }

    private static void gather(double[] staged, int first, int step, double[] entry, int count) {
        Apart.run(() -> {
            for (int item = 0; item < count; item++) {
                entry[item] = staged[first + item * step];
            }
        });
    }

    private static void scatter(double[] entry, double[] staged, int first, int step, int count) {
        Apart.run(() -> {
            for (int item = 0; item < count; item++) {
                staged[first + item * step] = entry[item];
            }
        });
    }

    private void multiply(int count) {
        int depth = gemm.depth();
        int rows = gemm.rows();
        for (int entry = 0; entry < product.entries.length / parts; entry++) {
            for (int part = 0; part < parts; part++) {
                Arrays.fill(product.entries[entry * parts + part], 0, count, 0);
            }
            for (int k = 0; k < depth; k++) {
                int left = (k * rows + entry % rows) * parts;
                int right = (entry / rows * depth + k) * parts;
                if (parts == 1) {
                    addProducts(product.entries[entry], a.entries[left], b.entries[right], count);
                } else {
                    int sum = 2 * entry;
                    Apart.run(() -> addComplexProducts(sum, left, right, count));
                }
            }
        }
    }

    private static void addProducts(double[] sums, double[] left, double[] right, int count) {
        Apart.run(() -> {
            for (int item = 0; item < count; item++) {
                sums[item] += left[item] * right[item];
            }
        });
    }

    private void addComplexProducts(int sum, int left, int right, int count) {
        double[] real = product.entries[sum];
        double[] imaginary = product.entries[sum + 1];
        double[] leftReal = a.entries[left];
        double[] leftImaginary = a.entries[left + 1];
        double[] rightReal = b.entries[right];
        double[] rightImaginary = b.entries[right + 1];
        for (int item = 0; item < count; item++) {
            double re = real[item] + (leftReal[item] * rightReal[item] - leftImaginary[item] * rightImaginary[item]);
            double im =
                    imaginary[item] + (leftReal[item] * rightImaginary[item] + leftImaginary[item] * rightReal[item]);
            real[item] = re;
            imaginary[item] = im;
        }
    }
}
