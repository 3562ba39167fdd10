package io.warpline.cpu.fold;

import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;

/** A fold that can also give its result after each element. */
public abstract class RunningFold extends Fold {

    /** A sum or a product. */
    public static RunningFold of(Reducer reducer, DType dtype, int capacity) {
        if (!dtype.isInexact()) {
            return new IntegerFold(reducer, capacity);
        }
        return reducer == Reducer.SUM
                ? new Sums(dtype.isComplex() ? 2 : 1, capacity)
                : new Products(dtype.isComplex(), capacity);
    }

    /** Arrays for so many numbers of a fold's dtype. */
    public static Object[] newParts(DType dtype, int length) {
        if (!dtype.isInexact()) {
            return new Object[] {new long[length]};
        }
        return dtype.isComplex()
                ? new Object[] {new double[length], new double[length]}
                : new Object[] {new double[length]};
    }

    /** As {@link #addRows}, but one element at a time, with each result in its element's place in {@code running}. */
    public void scanRows(Object[] parts, int length, Object[] running) {
        for (int output = 0; output < outputs; output++) {
            scan(parts, output, output * length, 1, length, running);
        }
    }

    /** The same from a column for each output. It gives the same bits. */
    public void scanColumns(Object[] parts, int length, Object[] running) {
        for (int output = 0; output < outputs; output++) {
            scan(parts, output, output, outputs, length, running);
        }
    }

    abstract void scan(Object[] parts, int output, int first, int step, int count, Object[] running);
}
