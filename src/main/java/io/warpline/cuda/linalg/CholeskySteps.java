package io.warpline.cuda.linalg;

import io.warpline.cuda.library.BatchChunk;
import io.warpline.cuda.library.Cublas;
import io.warpline.cuda.steps.Step;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;

/** Cholesky factors by {@code cholesky.cu}, or by cuSOLVER for large matrices. */
public final class CholeskySteps {
    /** Fewer large matrices are done sooner one after another, each on the whole card. */
    static final int MIN_BATCH = 4;

    private CholeskySteps() {}

    static Step direct(Primitive.Direct direct, Step.KernelSource kernels) {
        return Panels.step(
                direct,
                0,
                "linalg/cholesky.cu",
                "blocked_cholesky",
                kernels,
                (launch, scratch) -> DirectSteps.call(launch, direct, scratch, direct.rows()));
    }

    public static Step byLibrary(Primitive.Cholesky cholesky, Primitive.Cholesky model, Step.KernelSource kernels) {
        Matrices a = cholesky.matrices();
        if (model.matrices().count() < MIN_BATCH) {
            return ScratchStep.looped(a, launch -> {
                for (long item = 0; item < launch.frame().count(a); item++) {
                    launch.stream().libraries.cusolver().cholesky(launch, cholesky, item);
                }
            });
        }
        AddressLists lists = new AddressLists(kernels);
        return ScratchStep.ofLibrary(AddressLists.sizeBytes(a), launch -> {
            long list =
                    launch.workspace(AddressLists.sizeBytes(a) * launch.frame().jobs());
            lists.write(launch, list, a);
            launch.zero(cholesky.info());
            for (BatchChunk items : BatchChunk.of(launch.frame().count(a), Cublas.MAX_BATCH)) {
                launch.stream().libraries.cusolver().choleskyBatch(launch, cholesky, list, items);
            }
        });
    }
}
