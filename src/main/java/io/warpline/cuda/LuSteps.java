package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Matrices;
import io.warpline.ops.Primitive;

/** LU and its solves: cuBLAS's batched routines, {@code rectangular_lu.cu}, or cuSOLVER for one large matrix at a time. */
final class LuSteps {
    private LuSteps() {}

    static Step factor(Primitive.LuFactor lu, Primitive.LuFactor model, Step.KernelSource kernels) {
        Matrices a = lu.matrices();
        boolean square = a.rows() == a.columns();
        if (square ? Looping.beatsBatchedRoutine(a) : Looping.beatsTeam(model.matrices(), 0)) {
            return ScratchStep.looped(a, launch -> {
                for (long item = 0; item < launch.frame.count(a); item++) {
                    launch.stream.libraries.cusolver().lu(launch, lu, item);
                }
            });
        }
        return square ? batched(lu, new AddressLists(kernels)) : byTeams(lu, kernels);
    }

    static Step solve(Primitive.LuSolve solve, Step.KernelSource kernels) {
        Matrices a = solve.factors();
        return Substitutions.of(
                a,
                solve.sides(),
                (launch, factors, sides, columns, items) -> launch.stream
                        .libraries
                        .cusolver()
                        .luSolve(launch, a, factors, pivotsOf(launch, solve, items), sides, columns),
                (launch, factors, sides, columns, items) -> launch.stream
                        .libraries
                        .cublas()
                        .substitute(
                                launch.stream.cublas,
                                a.dtype(),
                                a.rows(),
                                columns,
                                factors,
                                pivotsOf(launch, solve, items),
                                sides,
                                items.count()),
                kernels);
    }

    private static long pivotsOf(Launch launch, Primitive.LuSolve solve, AddressLists.Chunk items) {
        return launch.frame.address(
                solve.pivots(), items.first() * solve.factors().rows());
    }

    private static Step batched(Primitive.LuFactor lu, AddressLists lists) {
        Matrices a = lu.matrices();
        return ScratchStep.ofLibrary(AddressLists.sizeBytes(a), launch -> {
            Frame frame = launch.frame;
            long list = launch.workspace(AddressLists.sizeBytes(a) * frame.jobs());
            lists.write(launch, list, a);
            for (AddressLists.Chunk items : AddressLists.chunks(frame.count(a), Cublas.MAX_BATCH)) {
                launch.stream
                        .libraries
                        .cublas()
                        .factorise(
                                launch.stream.cublas,
                                a.dtype(),
                                a.rows(),
                                items.of(list),
                                frame.address(lu.pivots(), items.first() * a.rows()),
                                frame.address(lu.info(), items.first()),
                                items.count());
            }
        });
    }

    private static Step byTeams(Primitive.LuFactor lu, Step.KernelSource kernels) {
        Matrices a = lu.matrices();
        Team team = Team.of(a.rows(), a.columns());
        Step.Kernel kernel =
                kernels.get(KernelName.of("rectangular_lu.cu", "rectangular_lu", a.dtype(), team.squadSize()));
        return launch -> {
            Frame frame = launch.frame;
            team.launch(
                    launch.kernelWith(
                            frame.address(a.value()),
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
