package io.warpline.plan;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;

/** A value that holds a batch of column-major matrices, as BLAS and LAPACK take them. */
public record Matrices(Buffer value, Shape batch, int rows, int columns) {
    public DType dtype() {
        return value.dtype();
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

    /** With the usual axes: batch, rows, columns. */
    public View view() {
        return View.dense(value, batch.append(columns, rows)).transposed();
    }
}
