package io.warpline.cuda;

import io.warpline.ops.Matrices;
import io.warpline.ops.Primitive;
import io.warpline.tensor.DType;

/** Cholesky factors by {@code cholesky.cu}, or by cuSOLVER for large matrices. */
final class CholeskySteps {
    private CholeskySteps() {}

    static Step direct(Primitive.Direct direct, Step.KernelSource kernels) {
        int order = direct.rows();
        DType dtype = direct.a().dtype();
        if (order <= RowGroup.MAX_ORDER) {
            // Most of the upper triangle needs no registers.
            int group = RowGroup.sizeFor(dtype, order, Math.ceilDiv(2 * order, 3));
            Step.Kernel kernel = kernels.get(KernelName.of("cholesky.cu", "small_cholesky", dtype, order, group));
            return launch -> {
                long count = DirectSteps.count(launch.frame, direct);
                DirectSteps.call(launch, direct, count).launch(kernel, count * group, RowGroup.BLOCK_THREADS);
            };
        }
        Panels panels = Panels.of(direct);
        Step.Kernel kernel = kernels.get(panels.kernel("cholesky.cu", "blocked_cholesky", dtype));
        long scratchBytes = Panels.scratchBytes(direct, 0);
        return ScratchStep.ofKernel(
                scratchBytes,
                Panels.isSlowOn(direct, 0),
                launch -> DirectSteps.call(launch, direct, launch.workspace(scratchBytes * launch.frame.jobs()), order)
                        .launch(kernel, DirectSteps.count(launch.frame, direct) * panels.threads(), panels.threads()));
    }

    static Step byLibrary(Primitive.Cholesky cholesky, Step.KernelSource kernels) {
        Matrices a = cholesky.matrices();
        if (Looping.beatsBatchedRoutine(a)) {
            return ScratchStep.looped(a, launch -> {
                for (long item = 0; item < launch.frame.count(a); item++) {
                    launch.stream.libraries.cusolver().cholesky(launch, cholesky, item);
                }
            });
        }
        AddressLists lists = new AddressLists(kernels);
        return ScratchStep.ofLibrary(AddressLists.sizeBytes(a), launch -> {
            long list = launch.workspace(AddressLists.sizeBytes(a) * launch.frame.jobs());
            lists.write(launch, list, a);
            launch.zero(cholesky.info());
            for (AddressLists.Chunk items : AddressLists.chunks(launch.frame.count(a), Cublas.MAX_BATCH)) {
                launch.stream.libraries.cusolver().choleskyBatch(launch, cholesky, list, items);
            }
        });
    }
}
