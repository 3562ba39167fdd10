package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Primitive;
import io.warpline.ops.Walk;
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
                Walk.overJobs(solve.a().batch(), solve.inputs().getLast().batch()));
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
        DType dtype = direct.a().dtype();
        if (order <= RowGroup.MAX_ORDER) {
            int group = RowGroup.sizeFor(dtype, order, order);
            Step.Kernel kernel = kernels.get(KernelName.of("small_lu.cu", "small_determinant", dtype, order, group));
            return launch -> {
                long count = DirectSteps.count(launch.frame, direct);
                determinantCall(launch, direct).and(count).launch(kernel, count * group, RowGroup.BLOCK_THREADS);
            };
        }
        Panels panels = Panels.of(direct);
        Step.Kernel kernel = kernels.get(panels.kernel("blocked_lu.cu", "blocked_determinant", dtype));
        long scratchBytes = Panels.scratchBytes(direct, 0);
        return ScratchStep.ofKernel(
                scratchBytes,
                Panels.isSlowOn(direct, 0),
                launch -> determinantCall(launch, direct)
                        .and(launch.workspace(scratchBytes * launch.frame.jobs()), order)
                        .launch(kernel, DirectSteps.count(launch.frame, direct) * panels.threads(), panels.threads()));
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
        Step.Kernel kernel =
                kernels.get(KernelName.of("small_lu.cu", "small_solve", dtype, order, group, sides, sides != columns));
        return launch -> {
            long systems = launch.frame.elementCount(solve.statuses());
            long warps = Math.ceilDiv(systems * group, KernelCall.WARP) * slices;
            solveCall(launch, solve)
                    .and(systems, columns)
                    .struct(batch)
                    .launch(kernel, warps * KernelCall.WARP, RowGroup.BLOCK_THREADS);
        };
    }

    private static Step blockedSolve(Primitive.Direct solve, long[] batch, Step.KernelSource kernels) {
        long columns = solve.inputs().getLast().length(-1);
        Panels panels = Panels.of(solve);
        Step.Kernel kernel = kernels.get(
                panels.kernel("blocked_lu.cu", "blocked_solve", solve.a().dtype()));
        long scratchBytes = Panels.scratchBytes(solve, columns);
        return ScratchStep.ofKernel(
                scratchBytes,
                Panels.isSlowOn(solve, columns),
                launch -> solveCall(launch, solve)
                        .and(launch.workspace(scratchBytes * launch.frame.jobs()), solve.rows(), columns)
                        .struct(batch)
                        .launch(
                                kernel,
                                launch.frame.elementCount(solve.statuses()) * panels.threads(),
                                panels.threads()));
    }

    private static KernelCall solveCall(Launch launch, Primitive.Direct solve) {
        Frame frame = launch.frame;
        return launch.kernelWith(
                frame.address(solve.a().value()),
                frame.address(solve.inputs().getLast().value()),
                DirectSteps.output(frame, solve, 0),
                frame.address(solve.statuses()));
    }

    private static KernelCall determinantCall(Launch launch, Primitive.Direct direct) {
        Frame frame = launch.frame;
        return launch.kernelWith(frame.address(direct.a().value()))
                .struct(DirectSteps.output(frame, direct, 0), DirectSteps.output(frame, direct, 1));
    }
}
