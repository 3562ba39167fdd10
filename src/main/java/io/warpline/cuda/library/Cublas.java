package io.warpline.cuda.library;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import io.warpline.cuda.driver.Library;
import io.warpline.device.NativeFunction;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.work.Tile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.function.Function;

/** The cuBLAS routines in use. Handles, streams and device memory are plain addresses. */
public final class Cublas extends Library {
    /** The most matrices in one call: some routines put the batch on a grid axis that ends here. */
    public static final int MAX_BATCH = 65_535;

    private static final int STATUS_ALLOC_FAILED = 3;
    private static final int NO_TRANSPOSE = 0;
    private static final int TRANSPOSE = 1;
    private static final int LEFT_SIDE = 0;
    private static final int LOWER = 0;
    private static final int UPPER = 1;
    private static final int STORED_DIAGONAL = 0;
    private static final int DEFAULT_ALGORITHM = -1;
    private static final int MATH_FULL_PRECISION_REDUCTION = 16;
    private static final int COMPUTE_32F = 68;
    private static final int COMPUTE_64F = 70;
    private static final int COMPUTE_TF32 = 77;
    private static final MemorySegment ZERO = Arena.global().allocateFrom(JAVA_DOUBLE, 0, 0);
    private static final MemorySegment SINGLE_ONE = Arena.global().allocateFrom(JAVA_FLOAT, 1, 0);
    private static final MemorySegment DOUBLE_ONE = Arena.global().allocateFrom(JAVA_DOUBLE, 1, 0);
    private static final MemorySegment SINGLE_MINUS_ONE = Arena.global().allocateFrom(JAVA_FLOAT, -1, 0);
    private static final MemorySegment DOUBLE_MINUS_ONE = Arena.global().allocateFrom(JAVA_DOUBLE, -1, 0);

    /** Evenly spaced matrices; the spacing is in elements. */
    public record Run(long address, long spacing) {}

    /** So many products of m by n, whose sums have k terms. */
    private record Products(DType dtype, boolean allowTf32, int m, int n, int k, int count) {}

    /** Column-major matrices, and whether cuBLAS is to transpose them. */
    private record Operand(Run run, int pitch, boolean isTransposed) {
        /** Stands for the transposes of a view's matrices. */
        static Operand transposing(View view, Run run) {
            return new Operand(run, (int) view.pitch(), view.isColumnMajor());
        }
    }

    private final NativeFunction create = bind("cublasCreate_v2", "p");
    private final NativeFunction destroy = bind("cublasDestroy_v2", "l");
    private final NativeFunction setStream = bind("cublasSetStream_v2", "ll");
    private final NativeFunction setWorkspace = bind("cublasSetWorkspace_v2", "lll");
    private final NativeFunction setMathMode = bind("cublasSetMathMode", "li");
    private final NativeFunction gemm = bind("cublasGemmStridedBatchedEx", "liiiii" + "pliilliil" + "pliil" + "iii");
    private final NativeFunction sgemm = bind("cublasSgemm_v2", "liiiii" + "plili" + "pli");
    private final Function<DType, NativeFunction> trsm = bindEach("cublas?trsm_v2", "liiiiiiplili");

    Cublas(SymbolLookup symbols) {
        super(symbols, STATUS_ALLOC_FAILED);
    }

    String version() {
        return versionFrom("cublasGetProperty");
    }

    long createHandle(long stream, long workspace, long workspaceBytes) {
        long handle = query(create);
        // In this order: setting the stream drops the workspace.
        call(setStream, handle, stream);
        call(setWorkspace, handle, workspace, workspaceBytes);
        call(setMathMode, handle, MATH_FULL_PRECISION_REDUCTION);
        return handle;
    }

    void destroyHandle(long handle) {
        call(destroy, handle);
    }

    /** cuBLAS reads row-major matrices as their transposes, so it is asked for b' a', which is (a b)'. */
    public void multiply(long handle, Primitive.Gemm primitive, Tile tile, Run a, Run b, Run product, int count) {
        DType dtype = primitive.a().dtype();
        gemm(
                handle,
                new Products(dtype, primitive.allowTf32(), tile.columns(), tile.rows(), primitive.depth(), count),
                one(dtype),
                Operand.transposing(primitive.b(), b),
                Operand.transposing(primitive.a(), a),
                ZERO,
                new Operand(product, primitive.columns(), false));
    }

    /** In column-major right-hand sides, takes from so many rows the product of a block of the factors with {@code depth} others. */
    public void subtractProducts(
            long handle, Matrices sides, int rows, int depth, Run factors, long known, long target, int count) {
        DType dtype = sides.dtype();
        gemm(
                handle,
                new Products(dtype, false, rows, sides.columns(), depth, count),
                isWide(dtype) ? DOUBLE_MINUS_ONE : SINGLE_MINUS_ONE,
                new Operand(factors, sides.rows(), false),
                new Operand(new Run(known, sides.elementsEach()), sides.rows(), false),
                one(dtype),
                new Operand(new Run(target, sides.elementsEach()), sides.rows(), false));
    }

    /** The product of two float32 matrices of one entry. */
    void multiplyScalars(long handle, long a, long b, long product) {
        call(sgemm, handle, NO_TRANSPOSE, NO_TRANSPOSE, 1, 1, 1, SINGLE_ONE, a, 1, b, 1, ZERO, product, 1);
    }

    public void solveTriangular(long handle, Primitive.TriangularSolve solve, long triangle, long sides, int columns) {
        DType dtype = solve.sides().dtype();
        int order = solve.triangles().rows();
        call(
                trsm.apply(dtype),
                handle,
                LEFT_SIDE,
                solve.lower() ? LOWER : UPPER,
                NO_TRANSPOSE,
                STORED_DIAGONAL,
                order,
                columns,
                one(dtype),
                triangle,
                order,
                sides,
                order);
    }

    /** Makes each c alpha a b + beta c. */
    private void gemm(
            long handle, Products products, MemorySegment alpha, Operand a, Operand b, MemorySegment beta, Operand c) {
        DType dtype = products.dtype;
        int type = dataType(dtype);
        boolean usesTf32 = products.allowTf32 && dtype != DType.FLOAT16;
        call(
                gemm,
                handle,
                a.isTransposed ? TRANSPOSE : NO_TRANSPOSE,
                b.isTransposed ? TRANSPOSE : NO_TRANSPOSE,
                products.m,
                products.n,
                products.k,
                alpha,
                a.run.address,
                type,
                a.pitch,
                a.run.spacing,
                b.run.address,
                type,
                b.pitch,
                b.run.spacing,
                beta,
                c.run.address,
                type,
                c.pitch,
                c.run.spacing,
                products.count,
                isWide(dtype) ? COMPUTE_64F : usesTf32 ? COMPUTE_TF32 : COMPUTE_32F,
                DEFAULT_ALGORITHM);
    }

    private static MemorySegment one(DType dtype) {
        return isWide(dtype) ? DOUBLE_ONE : SINGLE_ONE;
    }

    private static boolean isWide(DType dtype) {
        return dtype.realPart() == DType.FLOAT64;
    }
}
