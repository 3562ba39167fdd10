package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Matrices;
import io.warpline.ops.Primitive;

/** The SVD by {@code svd.cu}, since NVIDIA's batched routine ends at 32 x 32, or by cuSOLVER for one large matrix at a time. */
final class SvdSteps {
    private SvdSteps() {}

    static Step of(Primitive.Svd svd, Primitive.Svd model, Step.KernelSource kernels) {
        Matrices a = svd.matrices();
        if (Looping.beatsTeam(model.matrices(), svd.u().columns())) {
            return ScratchStep.looped(a, launch -> {
                for (long item = 0; item < launch.frame.count(a); item++) {
                    launch.stream.libraries.cusolver().svd(launch, svd, item);
                }
            });
        }
        Step.Kernel kernel = kernels.get(KernelName.of("svd.cu", "svd", a.dtype()));
        Team team = Team.of(a.rows(), Math.ceilDiv(a.columns(), 2));
        // The arrays of the kernel's Scratch, for one job.
        long normBytes = Frame.align(a.count() * a.columns() * Double.BYTES);
        long tauBytes = svd.withVectors() ? 2 * normBytes : 0;
        long sortedBytes = svd.withVectors() ? a.value().sizeBytes() : 0;
        long scratchBytes =
                normBytes + tauBytes + sortedBytes + svd.vh().value().sizeBytes();
        return new ScratchStep(scratchBytes, Team.isSlowOn(a), launch -> {
            Frame frame = launch.frame;
            long norms = launch.workspace(scratchBytes * frame.jobs());
            long taus = norms + normBytes * frame.jobs();
            long sorted = taus + tauBytes * frame.jobs();
            team.launch(
                    launch.kernelWith(
                                    frame.address(a.value()),
                                    frame.address(svd.values()),
                                    frame.address(svd.u().value()),
                                    frame.address(svd.vh().value()),
                                    frame.address(svd.info()),
                                    frame.count(a),
                                    a.rows(),
                                    a.columns(),
                                    svd.u().columns())
                            .struct(norms, taus, sorted, sorted + sortedBytes * frame.jobs()),
                    kernel,
                    frame.count(a));
        });
    }
}
