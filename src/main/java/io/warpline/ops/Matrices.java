package io.warpline.ops;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;

/** A value that holds a batch of column-major matrices, as BLAS and LAPACK take them. */
public record Matrices(Value value, Shape batch, int rows, int columns) {
    /** Some step must fill them. */
    static Matrices allocate(PlanBuilder plan, DType dtype, Shape batch, long rows, long columns) {
        Checks.fitsInt(
                "The number of elements in one matrix",
                Shape.of(Math.max(rows, 1), Math.max(columns, 1)).elementCount());
        return new Matrices(
                plan.allocate(dtype, batch.append(columns, rows)).value(), batch, (int) rows, (int) columns);
    }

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
    View view() {
        return View.dense(value, batch.append(columns, rows)).transposed();
    }
}
