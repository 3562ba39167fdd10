package io.warpline.cpu.linalg;

import io.warpline.cpu.function.RealFunctions;
import io.warpline.plan.Exponents.Bounds;
import io.warpline.plan.Primitive.Equilibrate.Purpose;
import java.util.Arrays;

/**
 * The exponents that say whether a matrix needs balancing, found in one pass over its columns. Sizes are compared by their bits, in
 * which infinity and NaN lie above every number.
 */
final class Survey {
    private static final long ONE = Double.doubleToRawLongBits(1);
    private static final long INFINITY = Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);

    /** Of the largest entry. */
    int top;

    /** Of the least entry that is not zero, and of the least on the diagonal if that has the pivots. Neither is above 0. */
    int least;

    int leastPivot;

    private final Purpose purpose;
    private final long[] rowSizes;
    private int leastRow;

    private long smallest;
    private long smallestPivot;
    private long smallestColumn;
    private long columnSize;

    Survey(int rows, Purpose purpose) {
        this.purpose = purpose;
        this.rowSizes = new long[rows];
    }

    void clear() {
        Arrays.fill(rowSizes, 0);
        smallest = ONE;
        smallestPivot = ONE;
        smallestColumn = Long.MAX_VALUE;
    }

    /** Takes the next rows of a column, whose first lies at {@code place}. */
    void add(double[] numbers, int place, int parts, int column, int firstRow, int endRow) {
        int lastOfU = purpose == Purpose.PACKED_SUBSTITUTION ? column : Integer.MAX_VALUE;
        long largest = firstRow == 0 ? 0 : columnSize;
        long tiniest = smallest;
        for (int row = firstRow, at = place; row < endRow; row++, at += parts) {
            long size = sizeAt(numbers, at, parts);
            // A finite entry of L counts as zero.
            size = row > lastOfU && size < INFINITY ? 0 : size;
            rowSizes[row] = Math.max(rowSizes[row], size);
            largest = Math.max(largest, size);
            tiniest = Math.min(tiniest, size == 0 ? ONE : size);
        }
        if (purpose.substitutes() && column >= firstRow && column < endRow) {
            smallestPivot = Math.min(smallestPivot, sizeAt(numbers, place + (column - firstRow) * parts, parts));
        }
        smallest = tiniest;
        columnSize = largest;
        smallestColumn = Math.min(smallestColumn, endRow == rowSizes.length ? largest : Long.MAX_VALUE);
    }

    void finish() {
        long largestRow = 0;
        long smallestRow = Long.MAX_VALUE;
        for (long size : rowSizes) {
            largestRow = Math.max(largestRow, size);
            smallestRow = Math.min(smallestRow, size);
        }
        top = exponentOf(largestRow);
        least = exponentOf(smallest);
        leastPivot = exponentOf(smallestPivot);
        leastRow = exponentOf(smallestRow);
    }

    boolean isOrdinary(Bounds bounds) {
        return top <= bounds.ordinary()
                && Math.min(leastRow, Math.min(leastPivot, exponentOf(smallestColumn))) >= -bounds.ordinary()
                && (purpose != Purpose.ELIMINATION || leastRow >= top - Bounds.ROW_SPREAD);
    }

    /** That of the larger part. */
    static long sizeAt(double[] numbers, int place, int parts) {
        return Math.max(
                Double.doubleToRawLongBits(numbers[place]) & Long.MAX_VALUE,
                Double.doubleToRawLongBits(numbers[place + parts - 1]) & Long.MAX_VALUE);
    }

    static int exponentOf(long size) {
        return (int) RealFunctions.exponent(Double.longBitsToDouble(size));
    }
}
