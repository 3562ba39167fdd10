package io.warpline.plan;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;

/** A buffer that holds a batch of column-major matrices, as BLAS and LAPACK take them. */
public record Matrices(Buffer buffer, Shape batch, int rows, int columns) {
    public DType dtype() {
        return buffer.dtype();
    }

    /** How many one job has. */
    public long count() {
        return batch.elementCount();
    }

    public long elementsEach() {
        return (long) rows * columns;
    }

    public int shorterSide() {
        return Math.min(rows, columns);
    }

    /** BLAS and LAPACK count in 32 bits. */
    public static int requireCountable(String what, long count) {
        if (count > Integer.MAX_VALUE) {
            throw Problem.tooLarge("%s is %d, and the limit is %d.", what, count, Integer.MAX_VALUE);
        }
        return (int) count;
    }

    /** The same for the elements of one matrix. */
    public static void requireCountable(long rows, long columns) {
        requireCountable(
                "The number of elements in one matrix",
                Shape.of(Math.max(rows, 1), Math.max(columns, 1)).elementCount());
    }
}
