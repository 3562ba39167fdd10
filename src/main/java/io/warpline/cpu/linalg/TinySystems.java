package io.warpline.cpu.linalg;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.warpline.cpu.runtime.Doubles;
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

    static boolean factors(long rows, long columns) {
        return Math.max(rows, columns) <= MAX_FACTORED_SIDE;
    }

    static boolean substitutes(long order, long rightHandSides) {
        return order <= MAX_SUBSTITUTED_SIDE && rightHandSides <= MAX_RIGHT_HAND_SIDES;
    }

    static void lu(Primitive.LuFactor primitive, Frame frame) {
        Matrices matrices = primitive.matrices();
        long items = frame.count(matrices);
        int group = groupOf(matrices.elementsEach(), items);
        int order = matrices.shorterSide();
        Doubles memory = new Doubles(frame, matrices.buffer());
        TinyMatrices a = new TinyMatrices(matrices.dtype(), matrices.rows(), matrices.columns(), group);
        MemorySegment allPivots = Segments.of(frame, primitive.pivots());
        MemorySegment allInfo = Segments.of(frame, primitive.info());
        int[] pivots = new int[group * order];
        int[] info = new int[group];
        for (long first = 0; first < items; first += group) {
            int count = (int) Math.min(group, items - first);
            a.read(memory, first, count);
            for (int item = 0; item < count; item++) {
                var _ = factor(a, item, pivots);
                info[item] = firstZeroPivot(a, item, memory);
            }
            a.write(memory, first, count);
            Segments.write(pivots, 0, allPivots, JAVA_INT, first * order * Integer.BYTES, count * order);
            Segments.write(info, 0, allInfo, JAVA_INT, first * Integer.BYTES, count);
        }
    }

    static void luSolve(Primitive.LuSolve primitive, Frame frame) {
        MemorySegment allPivots = Segments.of(frame, primitive.pivots());
        int order = primitive.factors().rows();
        int[] pivots = new int[order];
        solve(frame, primitive.factors(), primitive.sides(), (a, b, item, inBatch) -> {
            Segments.read(allPivots, JAVA_INT, inBatch * order * Integer.BYTES, pivots, 0, order);
            solveFactored(a, b, item, pivots);
        });
    }

    static void triangularSolve(Primitive.TriangularSolve primitive, Frame frame) {
        solve(
                frame,
                primitive.triangles(),
                primitive.sides(),
                (a, b, item, _) -> substitute(a, b, item, primitive.lower(), true));
    }

    /** {@code pivots} has this item's alone, counted from 1. */
    static void solveFactored(TinyMatrices a, TinyMatrices b, int item, int[] pivots) {
        for (int row = 0; row < a.rows; row++) {
            if (pivots[row] - 1 != row) {
                b.swapRows(item, row, pivots[row] - 1);
            }
        }
        substitute(a, b, item, true, false);
        substitute(a, b, item, false, true);
    }

    private interface Solver {
        /** {@code item} is the system's number in the group, and {@code inBatch} that in the frame. */
        void solve(TinyMatrices a, TinyMatrices b, int item, long inBatch);
    }

    private static void solve(Frame frame, Matrices matrices, Matrices sides, Solver solver) {
        long items = frame.count(matrices);
        int group = groupOf(matrices.elementsEach() + sides.elementsEach(), items);
        Doubles ofMatrices = new Doubles(frame, matrices.buffer());
        Doubles ofSides = new Doubles(frame, sides.buffer());
        TinyMatrices a = new TinyMatrices(matrices.dtype(), matrices.rows(), matrices.columns(), group);
        TinyMatrices b = new TinyMatrices(sides.dtype(), sides.rows(), sides.columns(), group);
        for (long first = 0; first < items; first += group) {
            int count = (int) Math.min(group, items - first);
            a.read(ofMatrices, first, count);
            b.read(ofSides, first, count);
            for (int item = 0; item < count; item++) {
                solver.solve(a, b, item, first + item);
            }
            b.write(ofSides, first, count);
        }
    }

    /** LAPACK's {@code info}: the number of the first pivot that is zero once it has been stored, or 0. */
    private static int firstZeroPivot(TinyMatrices a, int item, Doubles memory) {
        for (int k = 0; k < Math.min(a.rows, a.columns); k++) {
            if (memory.rounded(Double.longBitsToDouble(Survey.sizeAt(a.numbers, a.placeOf(item, k, k), a.parts)))
                    == 0) {
                return k + 1;
            }
        }
        return 0;
    }

    private static int groupOf(long elementsEach, long items) {
        return Math.clamp(GROUP_ELEMENTS / elementsEach, 1, (int) Math.min(items, GROUP_ELEMENTS));
    }

    /** Returns how many pivots are zero. */
    static int factor(TinyMatrices a, int item, int[] pivots) {
        int order = Math.min(a.rows, a.columns);
        int zeros = 0;
        for (int k = 0; k < order; k++) {
            int pivot = pivotOf(a, item, k);
            pivots[item * order + k] = pivot + 1;
            if (pivot != k) {
                a.swapRows(item, k, pivot);
            }
            int diagonal = a.placeOf(item, k, k);
            if (a.sizeAt(diagonal) == 0) {
                zeros++;
            } else {
                eliminate(a, item, k, diagonal);
            }
        }
        return zeros;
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
