package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Matrices;
import io.warpline.ops.Primitive;

/** Eigenvalues: {@code eigh.cu} for small Hermitian matrices, and cuSOLVER for the rest. */
final class EigenSteps {
    /** The kernel needs a squad for every pair of columns. */
    static final int MAX_JACOBI_ORDER = 32;

    /** cuSOLVER's batched routine wants scratch memory for every matrix, and overflows when there are very many. */
    private static final long MAX_BYTES_PER_CALL = 32L << 20;

    private static final int MAX_MATRICES_PER_CALL = 256;

    private EigenSteps() {}

    static Step hermitian(Primitive.Eigh eigh, Step.KernelSource kernels) {
        Matrices a = eigh.matrices();
        if (a.rows() > MAX_JACOBI_ORDER) {
            int perCall = Math.clamp(
                    MAX_BYTES_PER_CALL / (a.elementsEach() * a.dtype().sizeBytes()), 1, MAX_MATRICES_PER_CALL);
            return ScratchStep.looped(
                    a,
                    launch -> AddressLists.chunks(launch.frame.count(a), perCall)
                            .forEach(items ->
                                    launch.stream.libraries.eigensolver().hermitian(launch, eigh, items)));
        }
        Step.Kernel kernel = kernels.get(KernelName.of("eigh.cu", "eigh", a.dtype()));
        Team team = Team.of(a.rows(), Math.ceilDiv(a.rows(), 2));
        long rotationBytes = eigh.withVectors() ? a.value().sizeBytes() : 0;
        return new ScratchStep(rotationBytes, false, launch -> {
            Frame frame = launch.frame;
            long rotations = eigh.withVectors() ? launch.workspace(rotationBytes * frame.jobs()) : 0;
            team.launch(
                    launch.kernelWith(
                            frame.address(a.value()),
                            frame.address(eigh.values()),
                            rotations,
                            frame.address(eigh.info()),
                            frame.count(a),
                            a.rows()),
                    kernel,
                    frame.count(a));
        });
    }

    /** NVIDIA has nothing batched for it. */
    static Step general(Primitive.Eig eig) {
        return ScratchStep.looped(
                eig.matrices(), launch -> launch.stream.libraries.eigensolver().general(launch, eig));
    }
}
