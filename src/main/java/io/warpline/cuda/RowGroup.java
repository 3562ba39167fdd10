package io.warpline.cuda;

import io.warpline.tensor.DType;

/** The threads of a warp that hold one matrix in their registers; see {@code Rows} in {@code runs.cuh}. */
final class RowGroup {
    static final int MAX_ORDER = KernelCall.WARP;
    static final int BLOCK_THREADS = 128;

    /** With more of the matrix in each thread, too few warps fit a multiprocessor to hide the latencies. */
    private static final int MAX_BYTES_PER_THREAD = 368;

    /** Finding a pivot's row takes a choice among them for each entry. */
    private static final int MAX_ROWS_PER_THREAD = 8;

    private RowGroup() {}

    /** The fewest that can, since a shuffle serves all of a warp's groups at once. */
    static int sizeFor(DType dtype, int rows, int columns) {
        int slots = Math.clamp(MAX_BYTES_PER_THREAD / (columns * dtype.sizeBytes()), 1, MAX_ROWS_PER_THREAD);
        return (int) KernelCall.ceilPowerOfTwo(Math.ceilDiv(rows, slots));
    }
}
