package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.plan.Primitive;

/** How a block factorises one matrix; see {@code panels.cuh}. */
public record Panels(int threads, int width) {
    public static final int MAX_ORDER = 256;

    /** A Cholesky factorisation needs only one panel in shared memory, and no pivots. */
    static final int MAX_CHOLESKY_ORDER = 2 * MAX_ORDER;

    /** With more right-hand sides, cuBLAS does better by spreading a system over the card. */
    public static final int MAX_SIDES = 1024;

    /** With more, a block takes about a millisecond for one matrix. */
    private static final int MAX_QUICK_ELEMENTS = 1 << 15;

    private static final int TILE = SharedConstant.PANEL_TILE.value();
    private static final int NARROW = 8;
    private static final int WIDE = 16;
    private static final int MAX_ROW_BYTES = 128;
    private static final int MAX_NARROW_LU_ORDER = 64;

    /** They must fit the 48 KiB that a kernel may declare, with a little to spare. */
    private static final int MAX_PANELS_BYTES = 40 << 10;

    /** Gives a kernel its parameters, of which one is the address of the working copies. */
    interface Parameters {
        KernelCall of(LaunchContext launch, long scratch);
    }

    /** A block for each matrix, which has {@code sides} more columns beside it. */
    static Step step(
            Primitive.Direct direct,
            long sides,
            String file,
            String function,
            Step.KernelSource kernels,
            Parameters parameters) {
        Panels panels = of(direct);
        Kernel kernel = kernels.get(KernelName.of(file, function, direct.a().dtype(), panels.threads, panels.width));
        long scratchBytes = scratchBytes(direct, sides);
        boolean isSlow = direct.rows() * (direct.rows() + sides) > MAX_QUICK_ELEMENTS;
        return ScratchStep.ofKernel(
                scratchBytes,
                isSlow,
                launch -> parameters
                        .of(
                                launch,
                                launch.workspace(scratchBytes * launch.frame().jobs()))
                        .enqueue(kernel, DirectSteps.count(launch.frame(), direct) * panels.threads, panels.threads));
    }

    /** A wider panel halves the passes over the rest, but takes more registers. In a small LU the panels are most of the work. */
    private static Panels of(Primitive.Direct direct) {
        int threads = KernelCall.wholeWarps(direct.rows());
        boolean isLu = direct.task() != Primitive.Direct.Task.CHOLESKY;
        boolean narrow = isLu && direct.rows() <= MAX_NARROW_LU_ORDER;
        int fitting = Math.min(MAX_ROW_BYTES, MAX_PANELS_BYTES / (isLu ? 2 : 1) / threads)
                / direct.a().dtype().sizeBytes();
        return new Panels(threads, Math.min(narrow ? NARROW : WIDE, Integer.highestOneBit(fitting)));
    }

    /** Of one job's working copies, with so many more columns beside each matrix. */
    private static long scratchBytes(Primitive.Direct direct, long sides) {
        long stride = (Math.ceilDiv(direct.rows(), TILE) + Math.ceilDiv(sides, TILE)) * TILE;
        return direct.statuses().elementCount()
                * direct.rows()
                * stride
                * direct.a().dtype().sizeBytes();
    }
}
