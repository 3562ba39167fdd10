package io.warpline.plan;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;

/**
 * What a back end implements. Each record describes the work of one job; a launch repeats it for every merged job, and
 * no job's elements may affect another's. A plan holds no primitive whose result is empty.
 *
 * <p>A factorisation gets finite matrices, and overwrites them. Its {@code info} has an int32 for each, which is 0 if all
 * went well.
 *
 * <p>Loop nests and views find the elements of a buffer that the jobs share. A primitive that takes a whole buffer gets a shared one only
 * in an {@link Instruction} that runs once, unless it says otherwise.
 */
public sealed interface Primitive {
    /** Sets every element to zero. */
    record Zero(Buffer target) implements Primitive {}

    /** Gives every job the first job's elements. */
    record Repeat(Buffer target) implements Primitive {}

    /**
     * Decides who takes another trip of a {@link Loop}. Each job has an int64 counter, which is positive while it is in the loop, and
     * which a test lowers by one. A job leaves when its condition is false or its counter runs out. Its values are then copied to its
     * results, where the trips of other jobs cannot change them.
     *
     * @param hasCondition whether the first of the values is a bool that must hold
     * @param deadline an int64 that is the back end's own
     * @param before how many instructions before it are the loop's, as are {@code after} after it
     */
    record LoopTest(
            Buffer counter,
            boolean hasCondition,
            List<Buffer> values,
            List<Buffer> results,
            Buffer deadline,
            long maxTrips,
            int before,
            int after)
            implements Primitive {}

    /** Evaluates a formula at each position of a loop nest over its operands and, last, the target. */
    record Map(Formula formula, LoopNest nest, Buffer target) implements Primitive {}

    /** A map of which only so many first runs of positions are wanted. The number is an int64, and may be shared. */
    record Prefix(Map map, Buffer wanted, long runLength) implements Primitive {}

    /**
     * For each {@code kept} position, folds a formula over the {@code reduced} ones, of which there is at least one. The
     * formula has the reducer's {@linkplain Reducer#totalDtype total dtype}. The order depends on one job's shape alone.
     */
    record Reduce(Reducer reducer, Formula formula, LoopNest kept, LoopNest reduced, Buffer target)
            implements Primitive {
        /** Its two loop nests must fit a kernel's parameters. With more operands than this, those have room for fewer axes. */
        public static final int MAX_OPERANDS_AT_ANY_RANK = 3;

        /** The job axis does not count. */
        public static final int MAX_RANK_WITH_ANY_OPERANDS = 23;
    }

    /** Running sums or products along the last axis of two views of one shape. */
    record Scan(Reducer reducer, View source, View target) implements Primitive {
        public LoopNest lines() {
            return LoopNest.overJobs(source.dropLast(1), target.dropLast(1));
        }
    }

    /**
     * Sums a dense source of rank 3 along its middle axis, between each two neighbouring int64 offsets. It is safe with any
     * offsets.
     *
     * @param order the int64 positions along that axis in which it is read, or {@link Buffer#NONE} for their own order
     * @param base of the target's type, to which the sums are added before they are rounded, or {@link Buffer#NONE}
     */
    record SegmentSum(View source, Buffer offsets, Buffer order, Buffer base, Buffer target) implements Primitive {
        public long segments() {
            return offsets.elementCount() - 1;
        }
    }

    /** Adds one to an int64 count for each element within the edges. The last bin includes its right edge. */
    record Histogram(Buffer source, Buffer edges, Buffer counts) implements Primitive {}

    /**
     * Cuts a list of real weights into parts, and adds up each part's in float64 by their uint16 keys, in a fixed order. A key that names no bin
     * is dropped.
     */
    record BinSums(Buffer keys, Buffer weights, long parts, Buffer sums) implements Primitive {
        /** A warp keeps them in shared memory. */
        public static final int MAX_BINS = 4096;

        public int bins() {
            return (int) (sums.elementCount() / parts);
        }

        /** Of a part. The last ones may be shorter, or empty. */
        public long span() {
            return Math.ceilDiv(keys.elementCount(), parts);
        }
    }

    /** The int64 positions of the best {@code k} along the last axis: ties go to the first, and NaN is the largest. */
    record TopK(View source, int k, boolean largest, Buffer positions) implements Primitive {
        public LoopNest lines() {
            return LoopNest.overJobs(source.dropLast(1));
        }
    }

    /**
     * Sorts dense lines of two or more real numbers, stably, in the order of their {@link SortKeys}. It gives the elements, the int64
     * positions that they had, or both. What is not wanted is {@link Buffer#NONE}.
     */
    record Sort(Buffer source, long length, boolean descending, Buffer elements, Buffer positions)
            implements Primitive {
        public boolean givesElements() {
            return !elements.equals(Buffer.NONE);
        }

        public boolean givesPositions() {
            return !positions.equals(Buffer.NONE);
        }

        public long lines() {
            return source.elementCount() / length;
        }

        public SortKeys keys() {
            return SortKeys.of(source.dtype(), descending);
        }
    }

    /**
     * For each value, counts the entries of a sorted table that lie before it. The search tries
     * the last entry, and then each bit of that number from the highest, so back ends agree even on a table that is not sorted. The table or the values may be shared.
     */
    record Search(Buffer table, Buffer values, Answer answer, Buffer target) implements Primitive {
        public enum Answer {
            /** The int64 number of entries that are less. */
            LEFT,
            /** That of those that are no greater. */
            RIGHT,
            /** The bool that says whether the entry after the lesser ones has the value's key. */
            PRESENCE
        }

        /** Beside the one for the last entry. */
        public int steps() {
            return Long.SIZE - Long.numberOfLeadingZeros(table.elementCount() - 1);
        }

        public SortKeys keys() {
            return SortKeys.of(table.dtype(), false);
        }
    }

    /**
     * Copies dense lines of {@code length} rows, and puts each line's updates in the place of the rows that their int64 indices name. Of
     * equal indices the last wins, and one that is out of range is dropped. Any of the three sources may be shared.
     *
     * @param indices {@code count} for each line, or for all the lines alike
     * @param areDistinct whether it is known that no two of a line's indices name the same row
     */
    record Scatter(
            Buffer base,
            Buffer indices,
            boolean areDistinct,
            Buffer updates,
            long lines,
            long length,
            long count,
            Buffer target)
            implements Primitive {
        public long rowBytes() {
            return base.sizeBytes() / lines / length;
        }
    }

    /** The int64 positions of each dense line's first true elements, and how many there are in all. Any further room is not written. */
    record Compact(Buffer mask, Buffer positions, Buffer counts) implements Primitive {
        public long lines() {
            return counts.elementCount();
        }

        public long length() {
            return mask.elementCount() / lines();
        }

        public long size() {
            return positions.elementCount() / lines();
        }
    }

    /** The median of each square window of dense images, whose edges reflect. NaN is the largest. */
    record Median(View images, int size, Buffer target) implements Primitive {}

    /**
     * Runs dense lines through a cascade of recursive filters, each in transposed direct form II. The coefficients and the states
     * have double precision, and so has the arithmetic. The source has the target's dtype, or is float32. Any of the three inputs may be
     * shared.
     *
     * @param sections for each, its numerator and then its denominator, of {@code order + 1} coefficients. A denominator's first counts as 1.
     * @param starts for each line, {@code order} numbers for each section, as are the {@code ends}
     */
    record Recursion(Buffer sections, int order, Buffer source, long length, Buffer starts, Buffer target, Buffer ends)
            implements Primitive {
        /** Of a lone section. Its state must fit the shared memory of any GPU. */
        public static final int MAX_ORDER = 4095;

        /** Several sections must be of the second order, and no more than this many, which fit a GPU's registers. */
        public static int maxSections(DType dtype) {
            return dtype.isComplex() ? 4 : 8;
        }

        /** The highest order at which a GPU works on many parts of one line at once. */
        public static int maxParallelOrder(DType dtype) {
            return dtype.isComplex() ? 16 : 32;
        }

        public long lines() {
            return source.elementCount() / length;
        }

        /** Of one line. */
        public int states() {
            return (int) (starts.elementCount() / lines());
        }
    }

    /**
     * FIR filters that may change the rate. Element m of a line of the target is the sum over k of {@code source[k] * taps[first + m *
     * down - k * up]}, where both exist. The two views share their dtype and all but their last axis, which is dense.
     */
    record Polyphase(View source, View taps, long up, long down, long first, Buffer target) implements Primitive {
        /** Over the lines of the source and of the taps. */
        public LoopNest lines() {
            return LoopNest.overJobs(source.dropLast(1), taps.dropLast(1));
        }

        /** Of one line of the target. */
        public long count() {
            return target.elementCount() / lines().count(1);
        }

        /** The most products in one sum. */
        public long terms() {
            return Math.min(source.length(-1), Math.ceilDiv(taps.length(-1), up));
        }
    }

    /**
     * Multiplies sparse matrices in compressed rows with dense ones, and sums in double precision. The matrices of a job differ only in
     * their data. The views share their batch shape and dtype, and their items are dense. Any input may be shared.
     *
     * @param offsets where each row's entries start, and where the last row's end. They never fall, and lie within the entries.
     * @param firstRows for each tile, and for one more, the int64 number of rows whose own number plus their offset is less than the
     *     tile's number times {@link #TILE}
     * @param indices each entry's column, in the offsets' dtype, which is int32 or int64. One that is out of range counts as the last.
     */
    record SparseProduct(Buffer offsets, Buffer firstRows, Buffer indices, View data, View x, Buffer target)
            implements Primitive {
        /** How many rows and entries together make one unit of work. */
        public static final int TILE = 2048;

        /** Over the items of the five inputs, in their order. */
        public LoopNest items() {
            Shape batch = x.batch().shape();
            return LoopNest.overJobs(
                    View.dense(offsets, Shape.of()).broadcastTo(batch),
                    View.dense(firstRows, Shape.of()).broadcastTo(batch),
                    View.dense(indices, Shape.of()).broadcastTo(batch),
                    data.dropLast(1),
                    x.batch());
        }

        public long rows() {
            return offsets.elementCount() - 1;
        }

        public long tiles() {
            return firstRows.elementCount() - 1;
        }

        public long columns() {
            return x.length(-1);
        }
    }

    /**
     * Solves tridiagonal systems with partial pivoting, and gives each an {@link ItemStatus}. One that fails has NaN for its solutions. The
     * views share their batch shape and dtype, and their items are dense.
     */
    record TridiagonalSolve(View below, View diagonal, View above, View sides, Buffer target, Buffer statuses)
            implements Primitive {
        /** Over the systems of the four views, in their order. */
        public LoopNest systems() {
            return LoopNest.overJobs(below.dropLast(1), diagonal.dropLast(1), above.dropLast(1), sides.batch());
        }

        public long order() {
            return diagonal.length(-1);
        }

        public long columns() {
            return sides.length(-1);
        }
    }

    /**
     * Multiplies matrices. The three views share their batch shape and dtype, and no side is 0 or longer than an {@code int}. Each matrix is
     * dense and row-major, except in a factor that the back end takes as it lies.
     */
    record Gemm(View a, View b, View product, boolean allowTf32) implements Primitive {
        /** Over the matrices of {@code a}, {@code b} and {@code product}, in that order. */
        public LoopNest nest() {
            return LoopNest.overJobs(a.batch(), b.batch(), product.batch());
        }

        public int rows() {
            return (int) a.length(-2);
        }

        public int depth() {
            return (int) a.length(-1);
        }

        public int columns() {
            return (int) b.length(-1);
        }
    }

    /**
     * The unscaled transform of each dense row. If one side is real, the length is even and the complex side has the bins
     * up to the middle. A real inverse may destroy its source. On a GPU, it needs its first and last bins real.
     */
    record Fft(Buffer source, Buffer target, long length, boolean inverse) implements Primitive {
        /** Up to here every length counts as common. */
        private static final long MAX_SHORT_LENGTH = 32;

        /** Whether it is one of a few dozen lengths, which a back end can afford to plan whenever they are asked for. */
        public static boolean isCommon(long length) {
            return length <= MAX_SHORT_LENGTH || Long.bitCount(length) == 1;
        }

        public static boolean hasOnlySmallFactors(long length) {
            for (int prime : new int[] {2, 3, 5, 7}) {
                while (length % prime == 0) {
                    length /= prime;
                }
            }
            return length == 1;
        }

        public boolean isReal() {
            return source.dtype() != target.dtype();
        }

        public long rowLength(Buffer side) {
            return isReal() && side.dtype().isComplex() ? length / 2 + 1 : length;
        }
    }

    /**
     * A kernel that the back end has written for itself, which does the work of several.
     *
     * @param items finds each item in each of the arrays
     * @param arrays what it reads and writes. {@link Buffer#NONE} stands for an item's position.
     * @param numbers what else it needs to know
     */
    record Fused(FusedCode code, LoopNest items, List<Buffer> arrays, List<Long> numbers) implements Primitive {}

    /**
     * Makes matrices ready for a library: divides their rows and columns by powers of two, writes those as int16, and gives each
     * matrix an {@link ItemStatus}. One that fails becomes the identity. {@link Exponents.Bounds} has the numbers.
     *
     * <p>An ordinary matrix stays as it is, but that it is lifted before an elimination if it has tiny entries. Any other is
     * balanced: the rows are divided by their sums and then the columns by theirs. If the columns have not then settled, or that
     * leaves tiny entries, the other way round is tried too, and the start that leaves the determinant larger and fewer entries tiny
     * is taken. An entry counts as two to its exponent, and a line of zeros gets {@link Exponents#OF_ZERO}. The purpose then has the
     * last word on the rows.
     */
    record Equilibrate(Matrices matrices, Purpose purpose, Buffer rows, Buffer columns, Buffer statuses)
            implements Primitive {
        public enum Purpose {
            /**
             * An elimination that is free to choose its pivots. Rows must be alike to be ordinary. A third start shifts each
             * column by half the exponent on its diagonal. If rows and columns are both still far apart, a fourth follows the
             * entries from line to line. Rows and columns then take turns until they settle, and the matrix is lifted if tiny
             * entries remain.
             */
            ELIMINATION,
            /** One that must keep the pivots and L. All the rows get one shift, which centres their sizes a little above 1. */
            FACTORS,
            /** A substitution with packed L and U. Only U is scaled, and its rows get one shift, which centres the pivots on 1. */
            PACKED_SUBSTITUTION,
            /** One with a triangle. Each row's shift brings its pivot near 1. */
            SUBSTITUTION;

            /** Whether the diagonal has the pivots, so that a small one is not ordinary, and a zero is singular. */
            public boolean substitutes() {
                return this == PACKED_SUBSTITUTION || this == SUBSTITUTION;
            }
        }
    }

    /** LU with partial pivoting, as LAPACK's getrf, with int32 pivots that count from 1. It fails on a zero pivot. */
    record LuFactor(Matrices matrices, Buffer pivots, Buffer info) implements Primitive {}

    /** Replaces right-hand sides by their solutions. The pivots count from 1, and are in range. */
    record LuSolve(Matrices factors, Buffer pivots, Matrices sides) implements Primitive {}

    /** Replaces right-hand sides by their solutions. */
    record TriangularSolve(Matrices triangles, boolean lower, Matrices sides) implements Primitive {}

    /** Replaces each lower triangle by its Cholesky factor. */
    record Cholesky(Matrices matrices, Buffer info) implements Primitive {}

    /** Leaves R in each upper triangle, and the first columns of Q, none or no fewer than R has rows, in {@code q}. */
    record Qr(Matrices matrices, Matrices q) implements Primitive {}

    /** The eigenvalues, least first, of Hermitian matrices given in full. Any eigenvectors replace the matrices. */
    record Eigh(Matrices matrices, Buffer values, boolean withVectors, Buffer info) implements Primitive {}

    /**
     * Complex eigenvalues, and right eigenvectors unless {@code vectors} has no columns. As in LAPACK's geev, a real
     * matrix's conjugate pair has two real columns: the real and the imaginary part of its first vector.
     */
    record Eig(Matrices matrices, Buffer values, Matrices vectors, Buffer info) implements Primitive {
        public boolean withVectors() {
            return vectors.columns() > 0;
        }
    }

    /** The singular values, greatest first, of matrices that are not wide, and the vectors unless {@code u} has no columns. */
    record Svd(Matrices matrices, Buffer values, Matrices u, Matrices vh, Buffer info) implements Primitive {
        public boolean withVectors() {
            return u.columns() > 0;
        }
    }

    /**
     * A whole operation in one step, which also screens, scales and blanks its items. Only a back end whose rewrites ask for it gets it. Every matrix is dense and row-major, but as in {@link Gemm} for the inputs of a solve, and no input is overwritten.
     *
     * @param inputs of one batch shape. A lone one is the whole of its buffer.
     * @param outputs as its task lists them. One that is not wanted has no columns.
     * @param statuses an {@link ItemStatus} byte for each item
     */
    record Direct(Task task, List<View> inputs, List<View> outputs, Buffer statuses) implements Primitive {
        public enum Task {
            /** From a and b, the solution. */
            SOLVE,
            /** The determinant, or its sign and the logarithm of its size. It sets no statuses. */
            DETERMINANT,
            /** From the lower triangle, the lower factor. */
            CHOLESKY,
            /** From the lower triangle, the eigenvalues and the eigenvectors. */
            EIGH_LOWER,
            /** The same from the upper triangle. */
            EIGH_UPPER,
            /** Q and R. */
            QR,
            /** U, S and Vh of matrices that are not wide. */
            SVD
        }

        public View a() {
            return inputs.getFirst();
        }

        public int rows() {
            return (int) a().length(-2);
        }

        public int columns() {
            return (int) a().length(-1);
        }
    }

    /**
     * C X C' for each dense, real block X, where {@code basis} is C in row-major order. Only a back end whose rewrites ask for it gets it.
     */
    record BlockDct(Buffer source, List<Double> basis, Buffer target) implements Primitive {
        public static final int SIDE = 8;
    }
}
