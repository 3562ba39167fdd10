package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** General eigenvalues: {@code eig.cu}, since NVIDIA has no batched routine, or cuSOLVER for one large matrix at a time. */
public final class EigSteps {
    private static final int MAX_WARPS = SharedConstant.EIG_THREADS.value() / KernelCall.WARP;

    /** A warp's time grows with the cube of the order, and soon passes the library's for a whole batch. */
    private static final int MAX_ORDER = 256;

    /** Outside shared memory, a warp takes about as long as the library does for one matrix for each so many of order. */
    private static final int ORDER_PER_ITEM = 32;

    /** A larger matrix takes so long that quick jobs would wait behind it on a small lane. */
    private static final int MAX_QUICK_ORDER = 24;

    private EigSteps() {}

    public static Step of(Primitive.Eig eig, Primitive.Eig model, Step.KernelSource kernels) {
        Matrices a = eig.matrices();
        int order = a.rows();
        long numberBytes = (order + order % 2L) * 2 * Integer.BYTES;
        long matrixBytes = (long) order * (order | 1) * a.dtype().sizeBytes();
        int held = Math.clamp(
                (KernelCall.PORTABLE_SHARED_BYTES - KernelCall.PACK_BYTES - numberBytes) / matrixBytes,
                0,
                eig.withVectors() ? 2 : 1);
        if (held == 0 && (order > MAX_ORDER || model.matrices().count() * ORDER_PER_ITEM < order)) {
            return ScratchStep.looped(
                    a, launch -> launch.stream().libraries.eigensolver().general(launch, eig));
        }
        int benchBytes =
                (int) Math.ceilDiv(numberBytes + held * matrixBytes, KernelCall.PACK_BYTES) * KernelCall.PACK_BYTES;
        int warps = held == 0 ? 1 : Math.clamp(KernelCall.PORTABLE_SHARED_BYTES / benchBytes, 1, MAX_WARPS);
        long scratchBytes = 2 * eig.vectors().buffer().elementCount() * DType.COMPLEX128.sizeBytes();
        Kernel kernel = kernels.get(KernelName.of("linalg/eig.cu", "eig", a.dtype()));
        return ScratchStep.ofKernel(scratchBytes, order > MAX_QUICK_ORDER, launch -> {
            Frame frame = launch.frame();
            launch.kernelWith(
                            frame.address(a.buffer()),
                            frame.address(eig.values()),
                            eig.withVectors() ? frame.address(eig.vectors().buffer()) : 0,
                            frame.address(eig.info()),
                            launch.workspace(scratchBytes * frame.jobs()),
                            frame.count(a),
                            order,
                            held,
                            benchBytes)
                    .enqueue(kernel, frame.count(a) * KernelCall.WARP, warps * KernelCall.WARP, warps * benchBytes);
        });
    }
}
