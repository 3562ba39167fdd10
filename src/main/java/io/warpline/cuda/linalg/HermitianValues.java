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

/** Calls {@code hermitian_values.cu}, for large matrices whose eigenvectors are not wanted. */
public final class HermitianValues {
    private static final String FILE = "linalg/hermitian_values.cu";

    private static final int THREADS = SharedConstant.EIGH_THREADS.value();
    private static final int LANES = SharedConstant.BISECTION_LANES.value();

    /** Spreads even one matrix's eigenvalues over many multiprocessors. */
    private static final int BISECTION_THREADS = 64;

    /** Each block repeats the work on the step's own column, so there should be no more than a large card holds at once. */
    private static final long ENOUGH_BLOCKS = 512;

    private static final int SHARED_VECTORS = 3;

    /** What the kernel declares for its sums. */
    private static final int OWN_SHARED_BYTES = 1024;

    private HermitianValues() {}

    public static boolean takes(DType dtype, long order, boolean withVectors) {
        return !withVectors
                && SHARED_VECTORS * order * dtype.sizeBytes() + OWN_SHARED_BYTES <= KernelCall.PORTABLE_SHARED_BYTES;
    }

    static Step of(Primitive.Eigh eigh, Step.KernelSource kernels) {
        Matrices a = eigh.matrices();
        int order = a.rows();
        int sizeBytes = a.dtype().sizeBytes();
        long noteBytes = Frame.align(order * (2L * Double.BYTES + 4L * sizeBytes) + 2L * DType.COMPLEX128.sizeBytes());
        Kernel reduceColumn = kernels.get(KernelName.of(FILE, "reduce_column", a.dtype()));
        Kernel bisect = kernels.get(KernelName.of(FILE, "bisect", a.dtype()));
        return ScratchStep.ofKernels(order + 1, noteBytes * a.count(), true, launch -> {
            Frame frame = launch.frame();
            long count = frame.count(a);
            long notes = launch.workspace(noteBytes * count);
            launch.zero(eigh.info());
            for (int step = 0; step < order; step++) {
                int rest = order - step;
                long blocks = Math.clamp(ENOUGH_BLOCKS / count, 1, Math.ceilDiv(rest, THREADS / KernelCall.WARP));
                launch.kernelWith(frame.address(a.buffer()), notes, noteBytes, order, step, blocks)
                        .enqueue(reduceColumn, count * blocks * THREADS, THREADS, SHARED_VECTORS * rest * sizeBytes);
            }
            launch.kernelWith(notes, frame.address(eigh.values()), noteBytes, order, count)
                    .enqueue(bisect, count * order * LANES, BISECTION_THREADS);
        });
    }
}
