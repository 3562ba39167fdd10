package io.warpline.cpu.linalg;

import io.warpline.cpu.function.RealFunctions;
import io.warpline.cpu.runtime.Doubles;
import io.warpline.device.Frame;
import io.warpline.plan.Exponents;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive.Equilibrate.Purpose;
import java.util.Arrays;

/**
 * The exponents that say whether a matrix needs balancing, found in one pass. Sizes are compared by their bits, in which infinity and
 * NaN lie above every number.
 */
final class Survey {
    /** So many numbers are read at once, of one matrix or of several. */
    private static final int WINDOW = 2048;

    /** Of the largest entry. */
    int top;

    /** Of the least entry that is not zero, and of the least on the diagonal if that has the pivots. Neither is above 0. */
    int least;

    int leastPivot;

    /** Of the least among the largest entries of the rows, and among those of the columns. */
    int leastRow;

    int leastColumn;

    private final Matrices matrices;
    private final Purpose purpose;
    private final Doubles memory;
    private final int parts;
    private final long total;
    private final long[] rowSizes;
    private final double[] window;
    private long windowStart;
    private long windowEnd;

    Survey(Matrices matrices, Purpose purpose, Frame frame) {
        this.matrices = matrices;
        this.purpose = purpose;
        this.memory = new Doubles(frame, matrices.value());
        this.parts = Doubles.partsOf(matrices.dtype());
        this.total = frame.count(matrices) * matrices.elementsEach() * parts;
        this.rowSizes = new long[matrices.rows()];
        this.window = new double[(int) Math.min(total, WINDOW)];
    }

    /** The items must come in order. */
    void take(long item) {
        long one = Double.doubleToRawLongBits(1);
        long smallest = one;
        long smallestPivot = one;
        long smallestColumn = Long.MAX_VALUE;
        long place = item * matrices.elementsEach() * parts;
        Arrays.fill(rowSizes, 0);
        for (int column = 0; column < matrices.columns(); column++) {
            long largest = 0;
            int firstOfL = purpose == Purpose.PACKED_SUBSTITUTION ? column + 1 : rowSizes.length;
            for (int row = 0; row < rowSizes.length; row++, place += parts) {
                long size = sizeAt(place);
                // A finite entry of L counts as zero.
                size = row >= firstOfL && Double.isFinite(Double.longBitsToDouble(size)) ? 0 : size;
                rowSizes[row] = Math.max(rowSizes[row], size);
                largest = Math.max(largest, size);
                smallest = Math.min(smallest, size == 0 ? one : size);
                smallestPivot = row == column ? Math.min(smallestPivot, size) : smallestPivot;
            }
            smallestColumn = Math.min(smallestColumn, largest);
        }
        long largestRow = 0;
        long smallestRow = Long.MAX_VALUE;
        for (long size : rowSizes) {
            largestRow = Math.max(largestRow, size);
            smallestRow = Math.min(smallestRow, size);
        }
        top = exponentOf(largestRow);
        least = exponentOf(smallest);
        leastPivot = purpose.substitutes() ? exponentOf(smallestPivot) : 0;
        leastRow = exponentOf(smallestRow);
        leastColumn = exponentOf(smallestColumn);
    }

    boolean isOrdinary(Exponents.Bounds bounds) {
        return top <= bounds.ordinary()
                && Math.min(leastRow, Math.min(leastPivot, leastColumn)) >= -bounds.ordinary()
                && (purpose != Purpose.ELIMINATION || leastRow >= top - Exponents.Bounds.ROW_SPREAD);
    }

    private long sizeAt(long place) {
        if (place >= windowEnd) {
            windowStart = place;
            windowEnd = Math.min(total, place + window.length);
            memory.read(place, window, (int) (windowEnd - place));
        }
        int index = (int) (place - windowStart);
        return Math.max(
                Double.doubleToRawLongBits(window[index]) & Long.MAX_VALUE,
                Double.doubleToRawLongBits(window[index + parts - 1]) & Long.MAX_VALUE);
    }

    private static int exponentOf(long size) {
        return (int) RealFunctions.exponent(Double.longBitsToDouble(size));
    }
}
