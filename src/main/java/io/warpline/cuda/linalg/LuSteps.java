package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.library.BatchChunk;
import io.warpline.cuda.library.Cublas;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import java.util.function.ObjLongConsumer;

/** LU and its solves: cuBLAS's batched routines, {@code rectangular_lu.cu}, or cuSOLVER for one large matrix at a time. */
public final class LuSteps {
    private LuSteps() {}

    public static Step factor(Primitive.LuFactor lu, Primitive.LuFactor model, Step.KernelSource kernels) {
        Matrices a = lu.matrices();
        boolean square = a.rows() == a.columns();
        if (square ? LoopPolicy.beatsBatchedRoutine(model.matrices()) : LoopPolicy.beatsTeam(model.matrices(), 0)) {
            return ScratchStep.looped(a, launch -> {
                for (long item = 0; item < launch.frame().count(a); item++) {
                    launch.stream().libraries.cusolver().lu(launch, lu, item);
                }
            });
        }
        if (square) {
            return batched(lu, kernels);
        }
        ObjLongConsumer<LaunchContext> teams = byTeams(lu, kernels);
        return launch -> teams.accept(launch, 0);
    }

    public static Step solve(Primitive.LuSolve solve, Primitive.LuSolve model, Step.KernelSource kernels) {
        Matrices a = solve.factors();
        return Substitutions.of(
                a,
                solve.sides(),
                model.factors(),
                (launch, factors, sides, columns, items) -> launch.stream()
                        .libraries
                        .cusolver()
                        .luSolve(launch, a, factors, pivotsOf(launch, solve, items), sides, columns),
                (launch, factors, sides, columns, items) -> launch.stream()
                        .libraries
                        .cublas()
                        .substitute(
                                launch.stream().cublas,
                                a.dtype(),
                                a.rows(),
                                columns,
                                factors,
                                pivotsOf(launch, solve, items),
                                sides,
                                items.count()),
                kernels);
    }

    private static long pivotsOf(LaunchContext launch, Primitive.LuSolve solve, BatchChunk items) {
        return launch.frame()
                .address(solve.pivots(), items.first() * solve.factors().rows());
    }

    /** cuBLAS compares complex pivots by their squares. Where those may not have fitted, our kernel starts again from a copy. */
    private static Step batched(Primitive.LuFactor lu, Step.KernelSource kernels) {
        Matrices a = lu.matrices();
        AddressLists lists = new AddressLists(kernels);
        if (!a.dtype().isComplex()) {
            return ScratchStep.ofLibrary(
                    AddressLists.sizeBytes(a),
                    launch -> byCublas(
                            launch, lu, lists, launch.workspace(launch.frame().count(a) * Long.BYTES)));
        }
        ObjLongConsumer<LaunchContext> teams = byTeams(lu, kernels);
        return ScratchStep.ofLibrary(a.buffer().sizeBytes() + AddressLists.sizeBytes(a), launch -> {
            long count = launch.frame().count(a);
            long copyBytes = count * a.elementsEach() * a.dtype().sizeBytes();
            long copies = launch.workspace(copyBytes + count * Long.BYTES);
            launch.copy(launch.frame().address(a.buffer()), copies, copyBytes);
            byCublas(launch, lu, lists, copies + copyBytes);
            teams.accept(launch, copies);
        });
    }

    /** {@code list} has room for the matrices' addresses. */
    private static void byCublas(LaunchContext launch, Primitive.LuFactor lu, AddressLists lists, long list) {
        Frame frame = launch.frame();
        Matrices a = lu.matrices();
        lists.write(launch, list, a);
        for (BatchChunk items : AddressLists.chunks(frame.count(a), Cublas.MAX_BATCH)) {
            launch.stream()
                    .libraries
                    .cublas()
                    .factorise(
                            launch.stream().cublas,
                            a.dtype(),
                            a.rows(),
                            items.of(list),
                            frame.address(lu.pivots(), items.first() * a.rows()),
                            frame.address(lu.info(), items.first()),
                            items.count());
        }
    }

    /** It takes the address of the kernel's {@code originals}, or 0. */
    private static ObjLongConsumer<LaunchContext> byTeams(Primitive.LuFactor lu, Step.KernelSource kernels) {
        Matrices a = lu.matrices();
        Team team = Team.of(a.rows(), a.columns());
        Kernel kernel =
                kernels.get(KernelName.of("linalg/rectangular_lu.cu", "rectangular_lu", a.dtype(), team.squadSize()));
        return (launch, originals) -> {
            Frame frame = launch.frame();
            team.enqueue(
                    launch.kernelWith(
                            frame.address(a.buffer()),
                            originals,
                            frame.address(lu.pivots()),
                            frame.address(lu.info()),
                            frame.count(a),
                            a.rows(),
                            a.columns()),
                    kernel,
                    frame.count(a));
        };
    }
}
