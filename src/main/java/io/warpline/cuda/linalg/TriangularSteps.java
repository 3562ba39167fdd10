package io.warpline.cuda.linalg;

import io.warpline.cuda.steps.Step;
import io.warpline.plan.Primitive;

/** Triangular solves, by NVIDIA's batched routines or for one large matrix at a time. */
public final class TriangularSteps {
    private TriangularSteps() {}

    public static Step solve(
            Primitive.TriangularSolve solve, Primitive.TriangularSolve model, Step.KernelSource kernels) {
        return Substitutions.of(
                solve.triangles(),
                solve.sides(),
                model.triangles(),
                (launch, triangle, sides, columns, _) -> launch.stream()
                        .libraries
                        .cublas()
                        .solveTriangular(launch.stream().cublas, solve, triangle, sides, columns),
                (launch, triangles, sides, _, items) -> launch.stream()
                        .libraries
                        .cublas()
                        .solveTriangularBatch(launch.stream().cublas, solve, triangles, sides, items.count()),
                kernels);
    }
}
