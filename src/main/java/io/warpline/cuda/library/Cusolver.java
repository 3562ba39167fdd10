package io.warpline.cuda.library;

import io.warpline.cuda.driver.Library;
import io.warpline.device.Frame;
import io.warpline.device.NativeFunction;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.lang.foreign.SymbolLookup;
import java.util.function.Function;

/** cuSOLVER's LU, Cholesky, QR and SVD. Each call takes its scratch memory from the launch. */
public final class Cusolver extends Library {
    static final int STATUS_ALLOC_FAILED = 2;
    static final int LOWER = 0;

    private static final int NO_TRANSPOSE = 0;

    private final NativeFunction create = bind("cusolverDnCreate", "p");
    private final NativeFunction destroy = bind("cusolverDnDestroy", "l");
    private final NativeFunction setStream = bind("cusolverDnSetStream", "ll");
    private final Function<DType, NativeFunction> getrfSize = bindEach("cusolverDn?getrf_bufferSize", "liilip");
    private final Function<DType, NativeFunction> getrf = bindEach("cusolverDn?getrf", "liililll");
    private final Function<DType, NativeFunction> getrs = bindEach("cusolverDn?getrs", "liiilillil");
    private final Function<DType, NativeFunction> potrfSize = bindEach("cusolverDn?potrf_bufferSize", "liilip");
    private final Function<DType, NativeFunction> potrf = bindEach("cusolverDn?potrf", "liililil");
    private final Function<DType, NativeFunction> potrfBatched = bindEach("cusolverDn?potrfBatched", "liilili");
    private final Function<DType, NativeFunction> geqrfSize = bindEach("cusolverDn?geqrf_bufferSize", "liilip");
    private final Function<DType, NativeFunction> geqrf = bindEach("cusolverDn?geqrf", "liilillil");
    private final Function<DType, NativeFunction> orgqrSize = bindEach("cusolverDn?orgqr_bufferSize", "liiililp");
    private final Function<DType, NativeFunction> orgqr = bindEach("cusolverDn?orgqr", "liiilillil");
    private final Function<DType, NativeFunction> gesvdSize = bindEach("cusolverDn?gesvd_bufferSize", "liip");
    private final Function<DType, NativeFunction> gesvd =
            bindEach("cusolverDn?gesvd", "liiii" + "lil" + "lili" + "lill");

    Cusolver(SymbolLookup symbols) {
        super(symbols, STATUS_ALLOC_FAILED);
    }

    String version() {
        return versionFrom("cusolverGetProperty");
    }

    long createHandle(long stream) {
        long handle = query(create);
        call(setStream, handle, stream);
        return handle;
    }

    void destroyHandle(long handle) {
        call(destroy, handle);
    }

    public void lu(LibraryContext launch, Primitive.LuFactor lu, long item) {
        Frame frame = launch.frame();
        long handle = launch.stream().cusolver;
        Matrices a = lu.matrices();
        long matrix = frame.address(a, item);
        int work = workLength(getrfSize.apply(a.dtype()), handle, a.rows(), a.columns(), matrix, a.rows());
        call(
                getrf.apply(a.dtype()),
                handle,
                a.rows(),
                a.columns(),
                matrix,
                a.rows(),
                launch.workspace(bytes(a, work)),
                frame.address(lu.pivots(), item * a.shorterSide()),
                frame.address(lu.info(), item));
    }

    public void luSolve(LibraryContext launch, Matrices a, long factors, long pivots, long sides, int columns) {
        call(
                getrs.apply(a.dtype()),
                launch.stream().cusolver,
                NO_TRANSPOSE,
                a.rows(),
                columns,
                factors,
                a.rows(),
                pivots,
                sides,
                a.rows(),
                launch.workspace(Integer.BYTES));
    }

    /** Solves a float32 system of one equation, without pivots. */
    void divideScalars(long handle, long divisor, long side, long info) {
        call(getrs.apply(DType.FLOAT32), handle, NO_TRANSPOSE, 1, 1, divisor, 1, 0L, side, 1, info);
    }

    public void cholesky(LibraryContext launch, Primitive.Cholesky cholesky, long item) {
        long handle = launch.stream().cusolver;
        Matrices a = cholesky.matrices();
        long matrix = launch.frame().address(a, item);
        int work = workLength(potrfSize.apply(a.dtype()), handle, LOWER, a.rows(), matrix, a.rows());
        call(
                potrf.apply(a.dtype()),
                handle,
                LOWER,
                a.rows(),
                matrix,
                a.rows(),
                launch.workspace(bytes(a, work)),
                work,
                launch.frame().address(cholesky.info(), item));
    }

    public void choleskyBatch(LibraryContext launch, Primitive.Cholesky cholesky, long addresses, BatchChunk items) {
        Matrices a = cholesky.matrices();
        call(
                potrfBatched.apply(a.dtype()),
                launch.stream().cusolver,
                LOWER,
                a.rows(),
                items.startIn(addresses),
                a.rows(),
                launch.frame().address(cholesky.info(), items.first()),
                items.count());
    }

    public void qr(LibraryContext launch, Primitive.Qr qr, long item) {
        long handle = launch.stream().cusolver;
        Matrices a = qr.matrices();
        int rows = a.rows();
        long matrix = launch.frame().address(a, item);
        long q = launch.frame().address(qr.q(), item);
        int work = Math.max(
                workLength(geqrfSize.apply(a.dtype()), handle, rows, a.columns(), matrix, rows),
                workLength(
                        orgqrSize.apply(a.dtype()), handle, rows, qr.q().columns(), a.shorterSide(), q, rows, matrix));
        long scratch = launch.workspace(bytes(a, work) + bytes(a, a.shorterSide()) + Integer.BYTES);
        long taus = scratch + bytes(a, work);
        long info = taus + bytes(a, a.shorterSide());
        call(geqrf.apply(a.dtype()), handle, rows, a.columns(), matrix, rows, taus, scratch, work, info);
        launch.copy(matrix, q, (long) rows * a.shorterSide() * a.dtype().sizeBytes());
        call(
                orgqr.apply(a.dtype()),
                handle,
                rows,
                qr.q().columns(),
                a.shorterSide(),
                q,
                rows,
                taus,
                scratch,
                work,
                info);
    }

    public void svd(LibraryContext launch, Primitive.Svd svd, long item) {
        Frame frame = launch.frame();
        long handle = launch.stream().cusolver;
        Matrices a = svd.matrices();
        int work = workLength(gesvdSize.apply(a.dtype()), handle, a.rows(), a.columns());
        long scratch = launch.workspace(bytes(a, work) + bytes(a, a.columns()));
        int vectors = !svd.withVectors() ? 'N' : svd.u().columns() == a.rows() ? 'A' : 'S';
        call(
                gesvd.apply(a.dtype()),
                handle,
                vectors,
                vectors,
                a.rows(),
                a.columns(),
                frame.address(a, item),
                a.rows(),
                frame.address(svd.values(), item * a.columns()),
                frame.address(svd.u(), item),
                a.rows(),
                frame.address(svd.vh(), item),
                a.columns(),
                scratch,
                work,
                scratch + bytes(a, work),
                frame.address(svd.info(), item));
    }

    private static long bytes(Matrices a, int elements) {
        return Frame.align((long) elements * a.dtype().sizeBytes());
    }

    /** In elements. The library counts them in 32 bits, and refuses or overflows past that. */
    private int workLength(NativeFunction function, Object... arguments) {
        try {
            return Math.toIntExact(query(function, arguments));
        } catch (ArithmeticException | Library.Refusal e) {
            throw Problem.tooLarge(
                    "The matrix is too large for cuSOLVER, which counts its scratch memory in 32 bits. Split it.");
        }
    }
}
