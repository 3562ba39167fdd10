package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** Solves and determinants by {@code small_lu.cu} or {@code blocked_lu.cu}. */
final class DirectLuSteps {
    /** With more right-hand sides, cuBLAS does better by spreading a system over the card. */
    static final int MAX_BLOCKED_SIDES = 1024;

    /** Of a row of right-hand sides in registers. More would save little, and take long to compile. */
    private static final int MAX_SIDES_BYTES = 64;

    private static final int MAX_SLICED_ORDER = 16;

    private DirectLuSteps() {}

    static Step solve(Primitive.Direct solve, Step.KernelSource kernels) {
        long[] batch = KernelCall.encode(
                LoopNest.overJobs(solve.a().batch(), solve.inputs().getLast().batch()));
        long columns = solve.inputs().getLast().length(-1);
        // Each slice of the sides factorises the matrix again, which soon costs more than working in panels.
        boolean fewSlices =
                solve.rows() <= MAX_SLICED_ORDER || columns * solve.a().dtype().sizeBytes() <= MAX_SIDES_BYTES;
        return solve.rows() <= RowGroup.MAX_ORDER && (fewSlices || columns > MAX_BLOCKED_SIDES)
                ? smallSolve(solve, batch, kernels)
                : blockedSolve(solve, batch, kernels);
    }

    static Step determinant(Primitive.Direct direct, Step.KernelSource kernels) {
        int order = direct.rows();
        if (order > RowGroup.MAX_ORDER) {
            return Panels.step(
                    direct,
                    0,
                    "linalg/blocked_lu.cu",
                    "blocked_determinant",
                    kernels,
                    (launch, scratch) -> determinantCall(launch, direct).and(scratch, order));
        }
        return RowGroup.step(
                direct,
                order,
                "linalg/small_lu.cu",
                "small_determinant",
                kernels,
                (launch, count) -> determinantCall(launch, direct).and(count));
    }

    private static Step smallSolve(Primitive.Direct solve, long[] batch, Step.KernelSource kernels) {
        int order = solve.rows();
        DType dtype = solve.a().dtype();
        long columns = solve.inputs().getLast().length(-1);
        int most = MAX_SIDES_BYTES / dtype.sizeBytes();
        // Powers of two keep the kernels few. An inverse is common enough for one of its own.
        int sides = columns == order && order <= most
                ? order
                : Math.clamp(KernelCall.ceilPowerOfTwo(Math.max(1, columns)), 1, most);
        int group = RowGroup.sizeFor(dtype, order, order + sides);
        long slices = Math.max(1, Math.ceilDiv(columns, sides));
        Kernel kernel = kernels.get(
                KernelName.of("linalg/small_lu.cu", "small_solve", dtype, order, group, sides, sides != columns));
        return launch -> {
            long systems = DirectSteps.count(launch.frame(), solve);
            long warps = Math.ceilDiv(systems * group, KernelCall.WARP) * slices;
            solveCall(launch, solve)
                    .and(launch.frame().skipped(), systems, columns)
                    .struct(batch)
                    .enqueue(kernel, warps * KernelCall.WARP, RowGroup.BLOCK_THREADS);
        };
    }

    private static Step blockedSolve(Primitive.Direct solve, long[] batch, Step.KernelSource kernels) {
        long columns = solve.inputs().getLast().length(-1);
        return Panels.step(
                solve,
                columns,
                "linalg/blocked_lu.cu",
                "blocked_solve",
                kernels,
                (launch, scratch) -> solveCall(launch, solve)
                        .and(scratch, launch.frame().skipped(), solve.rows(), columns)
                        .struct(batch));
    }

    private static KernelCall solveCall(LaunchContext launch, Primitive.Direct solve) {
        Frame frame = launch.frame();
        return launch.kernelWith(
                frame.address(solve.a().buffer()),
                frame.address(solve.inputs().getLast().buffer()),
                DirectSteps.output(frame, solve, 0),
                frame.address(solve.statuses()));
    }

    private static KernelCall determinantCall(LaunchContext launch, Primitive.Direct direct) {
        Frame frame = launch.frame();
        return launch.kernelWith(frame.address(direct.a().buffer()))
                .struct(DirectSteps.output(frame, direct, 0), DirectSteps.output(frame, direct, 1));
    }
}
