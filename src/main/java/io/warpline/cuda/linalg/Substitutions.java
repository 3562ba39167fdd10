package io.warpline.cuda.linalg;

import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.library.BatchChunk;
import io.warpline.cuda.linalg.SubstitutionKernel.Factors;
import io.warpline.cuda.linalg.SubstitutionKernel.Systems;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.plan.Buffer;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;

/** Chooses how to solve with triangles and with LU factors: in one kernel, by blocks, or by a library for one large matrix at a time. */
public final class Substitutions {
    /** A larger matrix takes about a millisecond. With one right-hand side in all, cuBLAS then does better. */
    static final int MAX_QUICK_ORDER = 1024;

    /** From so many right-hand sides, for each matrix and in all, products are quickest even between the smallest blocks. */
    private static final int MANY_SIDES = 24;

    private static final long MANY_SIDES_IN_ALL = 2048;

    /** With fewer, the time goes in waiting for one unknown after another, and each call adds to that. */
    private static final int LARGE_BLOCK_ORDER = 256;

    /** Below the grid limit that some routines put columns on. */
    private static final int MAX_COLUMNS_PER_CALL = 32_768;

    /** One call of a library's routine, for some columns of one item. */
    private interface Routine {
        void call(LaunchContext launch, long item, long sides, int columns);
    }

    private Substitutions() {}

    public static Step of(Primitive.LuSolve solve, Primitive.LuSolve model, Step.KernelSource kernels) {
        Matrices a = solve.factors();
        if (takes(model.sides())) {
            return byKernels(Factors.LU, new Systems(a, solve.pivots(), solve.sides()), model.sides(), kernels);
        }
        return oneByOne(
                solve.sides(),
                (launch, item, sides, columns) -> launch.stream()
                        .libraries
                        .cusolver()
                        .luSolve(
                                launch,
                                a,
                                launch.frame().address(a, item),
                                launch.frame().address(solve.pivots(), item * a.rows()),
                                sides,
                                columns));
    }

    public static Step of(Primitive.TriangularSolve solve, Primitive.TriangularSolve model, Step.KernelSource kernels) {
        Matrices a = solve.triangles();
        if (takes(model.sides())) {
            return byKernels(
                    solve.lower() ? Factors.LOWER : Factors.UPPER,
                    new Systems(a, Buffer.NONE, solve.sides()),
                    model.sides(),
                    kernels);
        }
        return oneByOne(
                solve.sides(),
                (launch, item, sides, columns) -> launch.stream()
                        .libraries
                        .cublas()
                        .solveTriangular(
                                launch.stream().cublas, solve, launch.frame().address(a, item), sides, columns));
    }

    private static boolean takes(Matrices sides) {
        return sides.rows() <= MAX_QUICK_ORDER
                || (sides.count() * sides.columns() > 1 && SubstitutionKernel.fits(sides.dtype(), sides.rows()));
    }

    private static Step byKernels(Factors factors, Systems systems, Matrices model, Step.KernelSource kernels) {
        boolean hasManySides = model.columns() >= MANY_SIDES && model.count() * model.columns() >= MANY_SIDES_IN_ALL;
        int blockOrder = hasManySides ? KernelCall.WARP : LARGE_BLOCK_ORDER;
        if (systems.order() > 2 * blockOrder) {
            return new BlockSubstitution(factors, systems, blockOrder, kernels);
        }
        SubstitutionKernel kernel = new SubstitutionKernel(factors, systems, systems.order(), kernels);
        return ScratchStep.ofKernel(0, false, launch -> kernel.enqueue(launch, 0, systems.order()));
    }

    private static Step oneByOne(Matrices sides, Routine routine) {
        return ScratchStep.oneByOne(Integer.BYTES, launch -> {
            for (long item = 0; item < launch.frame().count(sides); item++) {
                for (BatchChunk columns : BatchChunk.of(sides.columns(), MAX_COLUMNS_PER_CALL)) {
                    long first = item * sides.elementsEach() + columns.first() * sides.rows();
                    routine.call(launch, item, launch.frame().address(sides.buffer(), first), columns.count());
                }
            }
        });
    }
}
