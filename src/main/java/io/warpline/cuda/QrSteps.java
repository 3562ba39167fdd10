package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Matrices;
import io.warpline.ops.Primitive;
import io.warpline.tensor.DType;

/** QR by {@code qr.cu}, since NVIDIA has no batched routine that forms Q, or by cuSOLVER for one large matrix at a time. */
final class QrSteps {
    private QrSteps() {}

    static Step of(Primitive.Qr qr, Primitive.Qr model, Step.KernelSource kernels) {
        Matrices a = qr.matrices();
        if (Looping.beatsTeam(model.matrices(), qr.q().columns())) {
            return ScratchStep.looped(a, launch -> {
                launch.zero(qr.q().value());
                for (long item = 0; item < launch.frame.count(a); item++) {
                    launch.stream.libraries.cusolver().qr(launch, qr, item);
                }
            });
        }
        Step.Kernel kernel = kernels.get(KernelName.of("qr.cu", "qr", a.dtype()));
        Team team = Team.of(a.rows(), Math.max(a.columns(), qr.q().columns()));
        long tauBytes =
                a.count() * a.shorterSide() * a.dtype().promote(DType.FLOAT64).sizeBytes();
        return new ScratchStep(tauBytes, Team.isSlowOn(a), launch -> {
            Frame frame = launch.frame;
            team.launch(
                    launch.kernelWith(
                            frame.address(a.value()),
                            frame.address(qr.q().value()),
                            launch.workspace(tauBytes * frame.jobs()),
                            frame.count(a),
                            a.rows(),
                            a.columns(),
                            qr.q().columns()),
                    kernel,
                    frame.count(a));
        });
    }
}
