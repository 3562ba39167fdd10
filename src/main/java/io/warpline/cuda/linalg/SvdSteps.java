package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** The SVD by {@code svd.cu}, since NVIDIA's batched routine ends at 32 x 32, or by cuSOLVER for one large matrix at a time. */
public final class SvdSteps {
    /** Sums over longer columns are kept in double precision, or their rounding would set the accuracy. */
    private static final int MAX_SHORT_ROWS = 64;

    private SvdSteps() {}

    public static Step of(Primitive.Svd svd, Primitive.Svd model, Step.KernelSource kernels) {
        Matrices a = svd.matrices();
        if (LoopPolicy.beatsTeam(model.matrices(), svd.u().columns())) {
            return ScratchStep.looped(a, launch -> {
                for (long item = 0; item < launch.frame().count(a); item++) {
                    launch.stream().libraries.cusolver().svd(launch, svd, item);
                }
            });
        }
        long length = (long) a.rows() + (svd.withVectors() ? a.columns() : 0);
        int wideBytes = a.dtype().promote(DType.FLOAT64).sizeBytes();
        Team team = Team.of(a.rows(), Math.ceilDiv(a.columns(), 2), (squadSize, _, shared) -> {
            long elements = strideOf(length, squadSize) + (shared && svd.withVectors() ? a.rows() : 0);
            return a.columns() * (2L * wideBytes + elements * a.dtype().sizeBytes());
        });
        DType sums = a.rows() <= MAX_SHORT_ROWS ? a.dtype() : a.dtype().promote(DType.FLOAT64);
        Kernel kernel = kernels.get(
                KernelName.of("linalg/svd.cu", "svd", a.dtype(), sums, team.squadSize(), team.inSharedMemory()));
        return ScratchStep.ofKernel(team.scratchBytes(a.count()), Team.isSlowOn(a), launch -> {
            Frame frame = launch.frame();
            KernelCall call = launch.kernelWith(
                    frame.address(a.buffer()),
                    frame.address(svd.values()),
                    frame.address(svd.u().buffer()),
                    frame.address(svd.vh().buffer()),
                    frame.address(svd.info()),
                    frame.count(a),
                    a.rows(),
                    a.columns(),
                    svd.u().columns(),
                    strideOf(length, team.squadSize()));
            team.enqueueOnBenches(launch, call, kernel, frame.count(a));
        });
    }

    /** An odd multiple of a squad, so that the squads of a warp use different banks. */
    private static long strideOf(long length, int squadSize) {
        return (Math.ceilDiv(length, squadSize) | 1) * squadSize;
    }
}
