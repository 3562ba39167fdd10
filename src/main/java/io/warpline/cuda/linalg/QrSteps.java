package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** QR by our kernels, since NVIDIA has no batched routine that forms Q, or by cuSOLVER for one large matrix at a time. */
public final class QrSteps {
    private QrSteps() {}

    public static Step of(Primitive.Qr qr, Primitive.Qr model, Step.KernelSource kernels) {
        if (RegisterQr.takes(qr)) {
            return RegisterQr.of(qr, kernels);
        }
        Matrices a = qr.matrices();
        if (LoopPolicy.beatsTeam(model.matrices(), qr.q().columns())) {
            return ScratchStep.looped(a, launch -> {
                launch.zero(qr.q().buffer());
                for (long item = 0; item < launch.frame().count(a); item++) {
                    launch.stream().libraries.cusolver().qr(launch, qr, item);
                }
            });
        }
        long tauBytes =
                (long) a.shorterSide() * a.dtype().promote(DType.FLOAT64).sizeBytes();
        Team team = Team.of(
                a.rows(),
                Math.max(a.columns(), qr.q().columns()),
                (_, squads, shared) -> tauBytes
                        + (shared
                                ? ((long) a.columns() + squads)
                                        * a.rows()
                                        * a.dtype().sizeBytes()
                                : 0));
        Kernel kernel =
                kernels.get(KernelName.of("linalg/qr.cu", "qr", a.dtype(), team.squadSize(), team.inSharedMemory()));
        return ScratchStep.ofKernel(team.scratchBytes(a.count()), Team.isSlowOn(a), launch -> {
            Frame frame = launch.frame();
            KernelCall call = launch.kernelWith(
                    frame.address(a.buffer()),
                    frame.address(qr.q().buffer()),
                    frame.count(a),
                    a.rows(),
                    a.columns(),
                    qr.q().columns());
            team.enqueueOnBenches(launch, call, kernel, frame.count(a));
        });
    }
}
