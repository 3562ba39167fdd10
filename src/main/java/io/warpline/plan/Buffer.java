package io.warpline.plan;

import io.warpline.tensor.DType;
import java.util.List;

/**
 * One dense array of a plan. In a launch, the arrays of the merged jobs lie one after another, which is the hidden
 * leading axis that every primitive takes.
 *
 * @param index its place among the plan's buffers
 * @param elementCount for one job
 * @param isShared whether the merged jobs all read one copy
 */
public record Buffer(int index, DType dtype, long elementCount, boolean isShared) {
    /** Stands in for the memory of a {@link Term.Position}. */
    public static final Buffer NONE = new Buffer(-1, DType.INT64, 0, false);

    public static long totalBytes(List<Buffer> buffers) {
        long total = 0;
        for (Buffer buffer : buffers) {
            total += buffer.sizeBytes();
        }
        return total;
    }

    public long sizeBytes() {
        return elementCount * dtype.sizeBytes();
    }

    /** From one job's elements to the next job's. */
    public long jobStride() {
        return isShared ? 0 : elementCount;
    }
}
