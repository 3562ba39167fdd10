package io.warpline.ops;

import io.warpline.tensor.DType;
import java.util.List;

/**
 * One dense array of a plan. In a launch, the arrays of the merged jobs lie one after another, which is the hidden
 * leading axis that every primitive takes.
 *
 * @param index its place among the plan's values
 * @param elementCount for one job
 * @param shared whether it is a stored tensor, which all the jobs read and none has a copy of
 */
public record Value(int index, DType dtype, long elementCount, boolean shared) {
    /** Stands in for the memory of an {@link Expression.Position}. */
    public static final Value NONE = new Value(-1, DType.INT64, 0, false);

    public static long totalBytes(List<Value> values) {
        long total = 0;
        for (Value value : values) {
            total += value.sizeBytes();
        }
        return total;
    }

    public long sizeBytes() {
        return elementCount * dtype.sizeBytes();
    }

    /** From one job's elements to the next job's. */
    long jobStride() {
        return shared ? 0 : elementCount;
    }
}
