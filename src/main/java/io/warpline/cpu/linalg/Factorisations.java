package io.warpline.cpu.linalg;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.device.Frame;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.work.Batch;
import java.util.function.Consumer;

/** A primitive that factorises or solves each matrix by itself. Our threads share small matrices, and OpenBLAS's each large one. */
public final class Factorisations {
    /** OpenBLAS keeps a matrix of up to so many elements on its caller's thread. */
    private static final long MAX_UNTHREADED_ELEMENTS = 64 * 64;

    /** It works on all the matrices of a frame. */
    private record Routine(Consumer<Frame> work, boolean isThreaded) {}

    private final Batch batch;
    private final Routine routine;
    private final double nanosEach;

    /** {@code nanos} is about what one job's matrices take. */
    public Factorisations(Primitive primitive, Primitive model, OpenBlas library, double nanos) {
        this.batch = Batch.of(primitive).orElseThrow();
        this.routine = routineOf(primitive, model, library.lapack());
        this.nanosEach = nanos / (double) batch.count();
    }

    public long matrices() {
        return batch.count();
    }

    public Loop over(Frame frame, Cores cores) {
        Loop.Body body = (from, to) -> routine.work().accept(frame.window(batch, from, to - from));
        long count = batch.count() * frame.jobs();
        return routine.isThreaded() ? new Loop(count, body) : cores.loop(count, nanosEach, () -> body);
    }

    /** A part may have fewer right-hand sides than its model, but has the same matrices. */
    private static Routine routineOf(Primitive primitive, Primitive model, Lapack lapack) {
        return switch (primitive) {
            case Primitive.Equilibrate scaling -> own(frame -> Equilibration.run(scaling, frame));
            case Primitive.LuFactor lu
            when TinySystems.factors(lu.matrices().rows(), lu.matrices().columns()) ->
                own(frame -> TinySystems.lu(lu, frame));
            case Primitive.LuFactor lu -> library(lu.matrices(), frame -> lapack.lu(lu, frame));
            case Primitive.LuSolve solve
            when isTiny(((Primitive.LuSolve) model).sides()) -> own(frame -> TinySystems.luSolve(solve, frame));
            case Primitive.LuSolve solve ->
                new Routine(frame -> lapack.luSolve(solve, frame), solve.sides().columns() > 1);
            case Primitive.TriangularSolve solve
            when isTiny(((Primitive.TriangularSolve) model).sides()) ->
                own(frame -> TinySystems.triangularSolve(solve, frame));
            case Primitive.TriangularSolve solve ->
                new Routine(
                        frame -> lapack.triangularSolve(solve, frame),
                        solve.sides().columns() > 1);
            case Primitive.Cholesky cholesky -> library(cholesky.matrices(), frame -> lapack.cholesky(cholesky, frame));
            case Primitive.Qr qr -> library(qr.q(), frame -> lapack.qr(qr, frame));
            case Primitive.Eigh eigh -> library(eigh.matrices(), frame -> lapack.eigh(eigh, frame));
            case Primitive.Eig eig -> library(eig.matrices(), frame -> lapack.eig(eig, frame));
            case Primitive.Svd svd -> library(svd.matrices(), frame -> lapack.svd(svd, frame));
            default -> throw new IllegalArgumentException("No factorisation: " + primitive);
        };
    }

    private static boolean isTiny(Matrices sides) {
        return TinySystems.substitutes(sides.rows(), sides.columns());
    }

    private static Routine own(Consumer<Frame> work) {
        return new Routine(work, false);
    }

    private static Routine library(Matrices matrices, Consumer<Frame> work) {
        return new Routine(work, matrices.elementsEach() > MAX_UNTHREADED_ELEMENTS);
    }
}
