package io.warpline.cuda;

import io.warpline.ops.Matrices;
import io.warpline.ops.Primitive;

/** Cholesky factors and triangular solves, by NVIDIA's batched routines or for one large matrix at a time. */
final class TriangularSteps {
    private TriangularSteps() {}

    static Step cholesky(Primitive.Cholesky cholesky, Step.KernelSource kernels) {
        Matrices a = cholesky.matrices();
        if (Looping.beatsBatchedRoutine(a)) {
            return ScratchStep.looped(a, launch -> {
                for (long item = 0; item < launch.frame.count(a); item++) {
                    launch.stream.libraries.cusolver().cholesky(launch, cholesky, item);
                }
            });
        }
        AddressLists lists = new AddressLists(kernels);
        return new ScratchStep(AddressLists.sizeBytes(a), false, launch -> {
            long list = launch.workspace(AddressLists.sizeBytes(a) * launch.frame.jobs());
            lists.write(launch, list, a);
            launch.zero(cholesky.info());
            for (AddressLists.Chunk items : AddressLists.chunks(launch.frame.count(a), Cublas.MAX_BATCH)) {
                launch.stream.libraries.cusolver().choleskyBatch(launch, cholesky, list, items);
            }
        });
    }

    static Step solve(Primitive.TriangularSolve solve, Step.KernelSource kernels) {
        return Substitutions.of(
                solve.triangles(),
                solve.sides(),
                (launch, triangle, sides, columns, _) -> launch.stream
                        .libraries
                        .cublas()
                        .solveTriangular(launch.stream.cublas, solve, triangle, sides, columns),
                (launch, triangles, sides, _, items) -> launch.stream
                        .libraries
                        .cublas()
                        .solveTriangularBatch(launch.stream.cublas, solve, triangles, sides, items.count()),
                kernels);
    }
}
