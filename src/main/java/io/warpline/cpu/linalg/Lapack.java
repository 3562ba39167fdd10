package io.warpline.cpu.linalg;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.device.NativeFunction;
import io.warpline.plan.Buffer;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.function.Function;
import java.util.function.LongToIntFunction;
import org.apache.commons.lang3.ArrayUtils;

/** The factorisations and solves, by OpenBLAS's LAPACK and a matrix at a time. */
final class Lapack {
    private static final int COLUMN_MAJOR = 102;
    private static final int OUT_OF_MEMORY = -1010;

    /** LAPACK's options are letters. */
    private static final int NO = 'N';

    private static final int VECTORS = 'V';
    private static final int LOWER = 'L';
    private static final int UPPER = 'U';

    private final SymbolLookup library;
    private final Function<DType, NativeFunction> getrf;
    private final Function<DType, NativeFunction> getrs;
    private final Function<DType, NativeFunction> trtrs;
    private final Function<DType, NativeFunction> potrf;
    private final Function<DType, NativeFunction> geqrf;
    private final Function<DType, NativeFunction> orgqr;
    private final Function<DType, NativeFunction> syevd;
    private final Function<DType, NativeFunction> gesdd;
    private final Function<DType, NativeFunction> geev;

    Lapack(SymbolLookup library) {
        this.library = library;
        this.getrf = bind("getrf_work", "iilil");
        this.getrs = bind("getrs_work", "iiililli");
        this.trtrs = bind("trtrs_work", "iiiiilili");
        this.potrf = bind("potrf_work", "iili");
        this.geqrf = bind("geqrf", "iilip");
        this.orgqr = bind("orgqr", "iiilip");
        this.syevd = bind("syevd", "iiilil");
        this.gesdd = bind("gesdd", "iiilillili");
        // The real routine returns the parts of its eigenvalues in two arrays.
        this.geev = NativeFunction.forEachDtype(dtype -> new NativeFunction(
                library,
                NativeFunction.nameFor(dtype, "LAPACKE_?geev", false),
                "i:iiiili" + (dtype.isComplex() ? "l" : "pp") + "lili"));
    }

    void lu(Primitive.LuFactor lu, Frame frame) {
        Matrices a = lu.matrices();
        withInfo(
                frame,
                lu.info(),
                item -> call(
                        getrf,
                        a,
                        a.rows(),
                        a.columns(),
                        frame.address(a, item),
                        a.rows(),
                        frame.address(lu.pivots(), item * a.shorterSide())));
    }

    void luSolve(Primitive.LuSolve solve, Frame frame) {
        Matrices a = solve.factors();
        for (long item = 0; item < frame.count(a); item++) {
            call(
                    getrs,
                    a,
                    NO,
                    a.rows(),
                    solve.sides().columns(),
                    frame.address(a, item),
                    a.rows(),
                    frame.address(solve.pivots(), item * a.rows()),
                    frame.address(solve.sides(), item),
                    a.rows());
        }
    }

    void triangularSolve(Primitive.TriangularSolve solve, Frame frame) {
        Matrices a = solve.triangles();
        for (long item = 0; item < frame.count(a); item++) {
            call(
                    trtrs,
                    a,
                    solve.lower() ? LOWER : UPPER,
                    NO,
                    NO,
                    a.rows(),
                    solve.sides().columns(),
                    frame.address(a, item),
                    a.rows(),
                    frame.address(solve.sides(), item),
                    a.rows());
        }
    }

    void cholesky(Primitive.Cholesky cholesky, Frame frame) {
        Matrices a = cholesky.matrices();
        withInfo(frame, cholesky.info(), item -> call(potrf, a, LOWER, a.rows(), frame.address(a, item), a.rows()));
    }

    void qr(Primitive.Qr qr, Frame frame) {
        Matrices a = qr.matrices();
        long size = a.dtype().sizeBytes();
        MemorySegment matrices = Segments.of(frame, a.buffer());
        MemorySegment bases = Segments.of(frame, qr.q().buffer()).fill((byte) 0);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment taus = arena.allocate(a.shorterSide() * size, size);
            for (long item = 0; item < frame.count(a); item++) {
                call(geqrf, a, a.rows(), a.columns(), frame.address(a, item), a.rows(), taus);
                if (qr.q().columns() == 0) {
                    continue;
                }
                MemorySegment.copy(
                        matrices,
                        item * a.elementsEach() * size,
                        bases,
                        item * qr.q().elementsEach() * size,
                        size * a.rows() * a.shorterSide());
                call(
                        orgqr,
                        a,
                        a.rows(),
                        qr.q().columns(),
                        a.shorterSide(),
                        frame.address(qr.q(), item),
                        a.rows(),
                        taus);
            }
        }
    }

    void eigh(Primitive.Eigh eigh, Frame frame) {
        Matrices a = eigh.matrices();
        withInfo(
                frame,
                eigh.info(),
                item -> call(
                        syevd,
                        a,
                        eigh.withVectors() ? VECTORS : NO,
                        LOWER,
                        a.rows(),
                        frame.address(a, item),
                        a.rows(),
                        frame.address(eigh.values(), item * a.rows())));
    }

    void svd(Primitive.Svd svd, Frame frame) {
        Matrices a = svd.matrices();
        int vectors = !svd.withVectors() ? NO : svd.u().columns() == a.rows() ? 'A' : 'S';
        withInfo(
                frame,
                svd.info(),
                item -> call(
                        gesdd,
                        a,
                        vectors,
                        a.rows(),
                        a.columns(),
                        frame.address(a, item),
                        a.rows(),
                        frame.address(svd.values(), item * a.columns()),
                        frame.address(svd.u(), item),
                        a.rows(),
                        frame.address(svd.vh(), item),
                        a.columns()));
    }

    void eig(Primitive.Eig eig, Frame frame) {
        Matrices a = eig.matrices();
        int order = a.rows();
        if (a.dtype().isComplex()) {
            withInfo(frame, eig.info(), item -> eigOf(eig, frame, item, frame.address(eig.values(), item * order)));
            return;
        }
        MemorySegment values = Segments.of(frame, eig.values());
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment real = arena.allocate(JAVA_DOUBLE, order);
            MemorySegment imaginary = arena.allocate(JAVA_DOUBLE, order);
            withInfo(frame, eig.info(), item -> {
                int info = eigOf(eig, frame, item, real, imaginary);
                for (int index = 0; index < order; index++) {
                    Elements.put(
                            values,
                            eig.values().dtype(),
                            item * order + index,
                            Elements.real(real, a.dtype(), index),
                            Elements.real(imaginary, a.dtype(), index));
                }
                return info;
            });
        }
    }

    /** {@code values} takes the eigenvalues: one complex array, or two real ones. */
    private int eigOf(Primitive.Eig eig, Frame frame, long item, Object... values) {
        Matrices a = eig.matrices();
        Object[] problem = {NO, eig.withVectors() ? VECTORS : NO, a.rows(), frame.address(a, item), a.rows()};
        Object[] vectors = {0L, 1, frame.address(eig.vectors(), item), a.rows()};
        return call(geev, a, ArrayUtils.addAll(ArrayUtils.addAll(problem, values), vectors));
    }

    private Function<DType, NativeFunction> bind(String routine, String parameters) {
        return NativeFunction.forEachDtype(dtype -> new NativeFunction(
                library, NativeFunction.nameFor(dtype, "LAPACKE_?" + routine, false), "i:i" + parameters));
    }

    /** Returns the routine's {@code info}. */
    private static int call(Function<DType, NativeFunction> routine, Matrices a, Object... arguments) {
        NativeFunction function = routine.apply(a.dtype());
        int info = (int) function.call(ArrayUtils.insert(0, arguments, COLUMN_MAJOR));
        if (info == OUT_OF_MEMORY) {
            throw Problem.of(
                    Code.OVERLOADED,
                    "There is no memory left for LAPACK's scratch. Try again, or send smaller matrices.");
        }
        if (info < 0) {
            throw new IllegalStateException(function.name() + " refused its argument " + -info);
        }
        return info;
    }

    private static void withInfo(Frame frame, Buffer info, LongToIntFunction factorise) {
        MemorySegment numbers = Segments.of(frame, info);
        for (long item = 0; item < frame.elementCount(info); item++) {
            numbers.setAtIndex(JAVA_INT, item, factorise.applyAsInt(item));
        }
    }
}
