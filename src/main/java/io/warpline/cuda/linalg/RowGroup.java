package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** The threads of a warp that hold one matrix in their registers; see {@code Rows} in {@code runs.cuh}. */
final class RowGroup {
    /** A row for each thread. Past this, registers alone would take code that grows with the square of the order. */
    static final int MAX_ORDER = KernelCall.WARP;

    static final int BLOCK_THREADS = SharedConstant.RUN_THREADS.value();

    /** With more of the matrix in each thread, too few warps fit a multiprocessor to hide the latencies. */
    private static final int MAX_BYTES_PER_THREAD = 368;

    /** Finding a pivot's row takes a choice among them for each entry. */
    private static final int MAX_ROWS_PER_THREAD = 8;

    private RowGroup() {}

    /** Gives a kernel its parameters, of which one is the number of matrices. */
    interface Parameters {
        KernelCall of(LaunchContext launch, long count);
    }

    /** A group for each square matrix, of which {@code heldColumns} take up registers. */
    static Step step(
            Primitive.Direct direct,
            int heldColumns,
            String file,
            String function,
            Step.KernelSource kernels,
            Parameters parameters) {
        DType dtype = direct.a().dtype();
        int group = sizeFor(dtype, direct.rows(), heldColumns);
        Kernel kernel = kernels.get(KernelName.of(file, function, dtype, direct.rows(), group));
        return launch -> {
            long count = DirectSteps.count(launch.frame(), direct);
            parameters.of(launch, count).enqueue(kernel, count * group, BLOCK_THREADS);
        };
    }

    /** The fewest that can, since a shuffle serves all of a warp's groups at once. */
    static int sizeFor(DType dtype, int rows, int columns) {
        int slots = Math.clamp(MAX_BYTES_PER_THREAD / (columns * dtype.sizeBytes()), 1, MAX_ROWS_PER_THREAD);
        return (int) KernelCall.ceilPowerOfTwo(Math.ceilDiv(rows, slots));
    }
}
