package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.steps.Step;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** Calls the kernels in which a thread factorises a whole matrix; see {@code tiny.cuh}. */
final class TinySteps {
    /** Of a square on the longer side, since Q and U may be that. The thread holds up to three such. */
    private static final int MAX_BYTES = 288;

    private TinySteps() {}

    static boolean takes(DType dtype, long rows, long columns) {
        double side = (double) Math.max(rows, columns);
        return side * side * dtype.sizeBytes() <= MAX_BYTES;
    }

    static Step qr(Primitive.Direct direct, Step.KernelSource kernels) {
        return withBasis("tiny_qr", direct, kernels);
    }

    static Step svd(Primitive.Direct direct, Step.KernelSource kernels) {
        return withBasis("tiny_svd", direct, kernels);
    }

    static Step eigh(Primitive.Direct direct, Step.KernelSource kernels) {
        boolean withVectors = direct.outputs().getLast().length(-1) > 0;
        Kernel kernel = kernels.get(
                KernelName.of("linalg/tiny_eigh.cu", "tiny_eigh", direct.a().dtype(), direct.rows(), withVectors));
        return of(direct, kernel, direct.task() == Primitive.Direct.Task.EIGH_UPPER ? 1 : 0);
    }

    private static Step withBasis(String name, Primitive.Direct direct, Step.KernelSource kernels) {
        long basis = direct.outputs().getFirst().length(-1);
        return of(
                direct,
                kernels.get(KernelName.of(
                        "linalg/" + name + ".cu", name, direct.a().dtype(), direct.rows(), direct.columns(), basis)));
    }

    private static Step of(Primitive.Direct direct, Kernel kernel, long... lastParameters) {
        return launch -> {
            long count = DirectSteps.count(launch.frame(), direct);
            DirectSteps.call(launch, direct, count).and(lastParameters).enqueue(kernel, count, RowGroup.BLOCK_THREADS);
        };
    }
}
