package io.warpline.cuda;

import io.warpline.ops.Primitive;
import io.warpline.tensor.DType;

/** How a block factorises one matrix; see {@code panels.cuh}. */
record Panels(int threads, int width) {
    static final int MAX_ORDER = 256;

    private static final int MAX_QUICK_ELEMENTS = 1 << 15;
    private static final int TILE = 4;
    private static final int NARROW = 8;
    private static final int WIDE = 16;
    private static final int MAX_ROW_BYTES = 128;
    private static final int MAX_NARROW_LU_ORDER = 64;

    /** Two must fit the 48 KiB that a kernel may declare, with a little to spare. */
    private static final int MAX_PANEL_BYTES = 20 << 10;

    /** A wider panel halves the passes over the rest, but takes more registers. In a small LU the panels are most of the work. */
    static Panels of(Primitive.Direct direct) {
        int threads = Math.ceilDiv(direct.rows(), KernelCall.WARP) * KernelCall.WARP;
        boolean narrow = direct.task() != Primitive.Direct.Task.CHOLESKY && direct.rows() <= MAX_NARROW_LU_ORDER;
        int fitting = Math.min(MAX_ROW_BYTES, MAX_PANEL_BYTES / threads)
                / direct.a().dtype().sizeBytes();
        return new Panels(threads, Math.min(narrow ? NARROW : WIDE, Integer.highestOneBit(fitting)));
    }

    /** Of one job's working copies, with so many more columns beside each matrix. */
    static long scratchBytes(Primitive.Direct direct, long sides) {
        long stride = (Math.ceilDiv(direct.rows(), TILE) + Math.ceilDiv(sides, TILE)) * TILE;
        return direct.statuses().elementCount()
                * direct.rows()
                * stride
                * direct.a().dtype().sizeBytes();
    }

    /** Whether a block takes about a millisecond or more for one matrix. */
    static boolean isSlowOn(Primitive.Direct direct, long sides) {
        return direct.rows() * (direct.rows() + sides) > MAX_QUICK_ELEMENTS;
    }

    KernelName kernel(String file, String function, DType dtype) {
        return KernelName.of(file, function, dtype, threads, width);
    }
}
