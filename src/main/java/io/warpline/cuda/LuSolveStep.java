package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Primitive;

/** Substitutes with cuBLAS's batched routine, or with cuSOLVER where one system can keep the card busy. */
final class LuSolveStep implements Step {
    private static final int MAX_BATCHED_COLUMNS = 4096;

    /** Below the grid limit that the library puts columns on. */
    private static final int MAX_COLUMNS_PER_CALL = 32_768;

    private final Primitive.LuSolve solve;
    private final Primitive.LuFactor factors;
    private final Kernel fillAddresses;
    private final Kernel blankFailed;

    LuSolveStep(Primitive.LuSolve solve, KernelSource kernels) {
        this.solve = solve;
        this.factors = solve.factors();
        this.fillAddresses = kernels.get(KernelName.of(LuFactorStep.SUPPORT, "fill_addresses"));
        this.blankFailed = kernels.get(KernelName.of(
                LuFactorStep.SUPPORT, "blank_failed", solve.sides().dtype()));
    }

    /** The addresses of each system's matrix and sides, or in their place cuSOLVER's one {@code info}. */
    @Override
    public long workspaceBytes(int jobs) {
        return 2 * factors.status().elementCount() * jobs * Long.BYTES;
    }

    @Override
    public void enqueue(Launch launch) {
        Frame frame = launch.frame;
        long workspace = launch.workspace(workspaceBytes(frame.jobs()));
        if (LuFactorStep.isLooped(factors) || solve.columns() > MAX_BATCHED_COLUMNS) {
            oneByOne(launch, workspace);
        } else {
            batched(launch, workspace);
        }
        long elements = frame.elementCount(solve.sides());
        launch.stream
                .call
                .with(frame.address(solve.sides()), frame.address(factors.status()), elements, solve.sideElements())
                .launchOver(blankFailed, elements);
    }

    private void oneByOne(Launch launch, long info) {
        Frame frame = launch.frame;
        int order = factors.order();
        for (long item = 0; item < frame.elementCount(factors.status()); item++) {
            for (long done = 0; done < solve.columns(); done += MAX_COLUMNS_PER_CALL) {
                launch.stream
                        .libraries
                        .cusolver()
                        .substitute(
                                launch.stream.cusolver,
                                solve.sides().dtype(),
                                order,
                                (int) Math.min(MAX_COLUMNS_PER_CALL, solve.columns() - done),
                                frame.address(factors.matrices(), item * factors.matrixElements()),
                                frame.address(factors.pivots(), item * order),
                                frame.address(solve.sides(), item * solve.sideElements() + done * order),
                                info);
            }
        }
    }

    private void batched(Launch launch, long matrices) {
        Frame frame = launch.frame;
        long count = frame.elementCount(factors.status());
        long sides = matrices + count * Long.BYTES;
        LuFactorStep.listAddresses(launch, fillAddresses, matrices, factors.matrices(), count);
        LuFactorStep.listAddresses(launch, fillAddresses, sides, solve.sides(), count);
        for (long done = 0; done < count; done += Cublas.MAX_BATCH) {
            launch.stream
                    .libraries
                    .cublas()
                    .substitute(
                            launch.stream.cublas,
                            solve.sides().dtype(),
                            factors.order(),
                            solve.columns(),
                            matrices + done * Long.BYTES,
                            frame.address(factors.pivots(), done * factors.order()),
                            sides + done * Long.BYTES,
                            (int) Math.min(Cublas.MAX_BATCH, count - done));
        }
    }
}
