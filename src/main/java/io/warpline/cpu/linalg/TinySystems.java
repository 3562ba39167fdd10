package io.warpline.cpu.linalg;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import java.lang.foreign.MemorySegment;

/** Elimination and substitution in plain loops, for matrices on which LAPACK spends more time starting than working. */
final class TinySystems {
    private static final int MAX_FACTORED_SIDE = 16;

    /** Substitution stays here longer, because OpenBLAS wakes its threads for any that has two right-hand sides. */
    private static final int MAX_SUBSTITUTED_SIDE = 32;

    private static final int MAX_RIGHT_HAND_SIDES = 64;

    /** The elements of a group's matrices, which stay in the cache. */
    private static final int GROUP_ELEMENTS = 1024;

    private TinySystems() {}

    static boolean factors(Matrices matrices) {
        return Math.max(matrices.rows(), matrices.columns()) <= MAX_FACTORED_SIDE;
    }

    static boolean substitutes(Matrices sides) {
        return sides.rows() <= MAX_SUBSTITUTED_SIDE && sides.columns() <= MAX_RIGHT_HAND_SIDES;
    }

    static void lu(Primitive.LuFactor step, Frame frame) {
        long items = frame.count(step.matrices());
        int group = groupOf(step.matrices().elementsEach(), items);
        int order = step.matrices().shorterSide();
        TinyMatrices a = new TinyMatrices(frame, step.matrices(), group);
        MemorySegment allPivots = Segments.of(frame, step.pivots());
        MemorySegment allInfo = Segments.of(frame, step.info());
        int[] pivots = new int[group * order];
        int[] info = new int[group];
        for (long first = 0; first < items; first += group) {
            int count = (int) Math.min(group, items - first);
            a.read(first, count);
            for (int item = 0; item < count; item++) {
                info[item] = factor(a, item, pivots);
            }
            a.write(first, count);
            MemorySegment.copy(pivots, 0, allPivots, JAVA_INT, first * order * Integer.BYTES, count * order);
            MemorySegment.copy(info, 0, allInfo, JAVA_INT, first * Integer.BYTES, count);
        }
    }

    static void luSolve(Primitive.LuSolve step, Frame frame) {
        MemorySegment pivots = Segments.of(frame, step.pivots());
        solve(frame, step.factors(), step.sides(), (a, b, item, inBatch) -> {
            for (int row = 0; row < a.rows; row++) {
                int pivot = pivots.getAtIndex(JAVA_INT, inBatch * a.rows + row) - 1;
                if (pivot != row) {
                    b.swapRows(item, row, pivot);
                }
            }
            substitute(a, b, item, true, false);
            substitute(a, b, item, false, true);
        });
    }

    static void triangularSolve(Primitive.TriangularSolve step, Frame frame) {
        solve(frame, step.triangles(), step.sides(), (a, b, item, _) -> substitute(a, b, item, step.lower(), true));
    }

    private interface Solver {
        /** {@code item} is the system's number in the group, and {@code inBatch} that in the frame. */
        void solve(TinyMatrices a, TinyMatrices b, int item, long inBatch);
    }

    private static void solve(Frame frame, Matrices matrices, Matrices sides, Solver solver) {
        long items = frame.count(matrices);
        int group = groupOf(matrices.elementsEach() + sides.elementsEach(), items);
        TinyMatrices a = new TinyMatrices(frame, matrices, group);
        TinyMatrices b = new TinyMatrices(frame, sides, group);
        for (long first = 0; first < items; first += group) {
            int count = (int) Math.min(group, items - first);
            a.read(first, count);
            b.read(first, count);
            for (int item = 0; item < count; item++) {
                solver.solve(a, b, item, first + item);
            }
            b.write(first, count);
        }
    }

    private static int groupOf(long elementsEach, long items) {
        return Math.clamp(GROUP_ELEMENTS / elementsEach, 1, (int) Math.min(items, GROUP_ELEMENTS));
    }

    /** Returns LAPACK's {@code info}: the number of the first zero pivot, or 0. */
    private static int factor(TinyMatrices a, int item, int[] pivots) {
        int order = Math.min(a.rows, a.columns);
        int info = 0;
        for (int k = 0; k < order; k++) {
            int pivot = pivotOf(a, item, k);
            pivots[item * order + k] = pivot + 1;
            if (pivot != k) {
                a.swapRows(item, k, pivot);
            }
            int diagonal = a.placeOf(item, k, k);
            if (info == 0 && a.isZero(diagonal)) {
                info = k + 1;
            }
            if (a.sizeAt(diagonal) != 0) {
                eliminate(a, item, k, diagonal);
            }
        }
        return info;
    }

    private static int pivotOf(TinyMatrices a, int item, int k) {
        int pivot = k;
        double largest = a.sizeAt(a.placeOf(item, k, k));
        for (int row = k + 1; row < a.rows; row++) {
            double size = a.sizeAt(a.placeOf(item, row, k));
            if (size > largest) {
                largest = size;
                pivot = row;
            }
        }
        return pivot;
    }

    private static void eliminate(TinyMatrices a, int item, int k, int diagonal) {
        int below = a.rows - k - 1;
        a.divide(diagonal + a.parts, a.parts, below, a, diagonal);
        for (int column = k + 1; column < a.columns; column++) {
            int top = a.placeOf(item, k, column);
            a.subtractMultiple(top + a.parts, below, a, diagonal + a.parts, top);
        }
    }

    /** Unless it {@code divides}, the triangle has ones on its diagonal. */
    private static void substitute(TinyMatrices a, TinyMatrices b, int item, boolean lower, boolean divides) {
        for (int done = 0; done < a.rows; done++) {
            int k = lower ? done : a.rows - 1 - done;
            int first = lower ? k + 1 : 0;
            if (divides) {
                b.divide(b.placeOf(item, k, 0), b.rows * b.parts, b.columns, a, a.placeOf(item, k, k));
            }
            for (int side = 0; side < b.columns && done < a.rows - 1; side++) {
                b.subtractMultiple(
                        b.placeOf(item, first, side),
                        a.rows - 1 - done,
                        a,
                        a.placeOf(item, first, k),
                        b.placeOf(item, k, side));
            }
        }
    }
}
