package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.plan.Matrices;

/** The arrays of addresses that NVIDIA's batched Cholesky takes. */
final class AddressLists {
    private final Kernel fill;

    AddressLists(Step.KernelSource kernels) {
        this.fill = kernels.get(KernelName.of("linalg/addresses.cu", "fill_addresses"));
    }

    /** For the list of one job's matrices. */
    static long sizeBytes(Matrices matrices) {
        return matrices.count() * Long.BYTES;
    }

    /** Writes at {@code addresses} where each matrix of the launch starts. */
    void write(LaunchContext launch, long addresses, Matrices matrices) {
        long count = launch.frame().count(matrices);
        launch.kernelWith(
                        addresses,
                        count,
                        launch.frame().address(matrices.buffer()),
                        matrices.elementsEach() * matrices.dtype().sizeBytes())
                .enqueueOver(fill, count);
    }
}
