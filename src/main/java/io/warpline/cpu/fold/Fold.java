package io.warpline.cpu.fold;

import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;

/**
 * The running states of several outputs of one reducer. Numbers come and go as arrays of their parts: one {@code long[]}, one
 * {@code double[]}, or two for complex numbers.
 */
public abstract class Fold {
    /** How many outputs it has since the last reset. */
    int outputs;

    /** The dtype in which it takes elements of this one. */
    public static DType dtypeOf(Reducer reducer, DType elements) {
        DType total = reducer.totalDtype(elements);
        return total.isInexact() ? total.promote(DType.FLOAT64) : total;
    }

    /** For up to {@code capacity} outputs, and elements of a dtype that {@link #dtypeOf} gave. It must be reset first. */
    public static Fold of(Reducer reducer, DType dtype, int capacity) {
        return switch (reducer) {
            case SUM, PRODUCT -> RunningFold.of(reducer, dtype, capacity);
            case MAX, MIN ->
                dtype == DType.FLOAT64
                        ? new RealExtremes(reducer == Reducer.MAX, capacity)
                        : dtype == DType.INT64
                                ? new IntegerFold(reducer, capacity)
                                : new Best(reducer, dtype, capacity);
            case ARGMAX, ARGMIN -> new Best(reducer, dtype, capacity);
        };
    }

    public final void reset(int count) {
        outputs = count;
        clear();
    }

    /** Adds {@code length} elements to each output, from a row for each output. */
    public final void addRows(Object[] parts, int length) {
        for (int output = 0; output < outputs; output++) {
            addRow(parts, output, output * length, length);
        }
    }

    /** The same from a column for each output. */
    public abstract void addColumns(Object[] parts, int length);

    /** Takes in a fold of the same kind, whose elements come after its own. */
    public abstract void combine(Fold later);

    /** The outputs, which are int64 if they are positions. The arrays are valid until it is next used. */
    public abstract Object[] results();

    abstract void clear();

    /** Adds {@code count} neighbouring elements to one output. */
    public abstract void addRow(Object[] parts, int output, int first, int count);
}
