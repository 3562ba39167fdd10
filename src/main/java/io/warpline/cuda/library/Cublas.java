package io.warpline.cuda.library;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import io.warpline.cuda.driver.Library;
import io.warpline.device.NativeFunction;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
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
        int type = dataType(dtype);
        boolean wide = dtype.realPart() == DType.FLOAT64;
        int compute = wide ? COMPUTE_64F : primitive.allowTf32() && dtype != DType.FLOAT16 ? COMPUTE_TF32 : COMPUTE_32F;
        call(
                gemm,
                handle,
                primitive.b().isColumnMajor() ? TRANSPOSE : NO_TRANSPOSE,
                primitive.a().isColumnMajor() ? TRANSPOSE : NO_TRANSPOSE,
                tile.columns(),
                tile.rows(),
                primitive.depth(),
                wide ? DOUBLE_ONE : SINGLE_ONE,
                b.address(),
                type,
                (int) primitive.b().pitch(),
                b.spacing(),
                a.address(),
                type,
                (int) primitive.a().pitch(),
                a.spacing(),
                ZERO,
                product.address(),
                type,
                primitive.columns(),
                product.spacing(),
                count,
                compute,
                DEFAULT_ALGORITHM);
    }

    /** In column-major right-hand sides, takes from so many rows the product of a block of the factors with {@code depth} others. */
    public void subtractProducts(
            long handle, Matrices sides, int rows, int depth, Run factors, long known, long target, int count) {
        int type = dataType(sides.dtype());
        boolean wide = sides.dtype().realPart() == DType.FLOAT64;
        call(
                gemm,
                handle,
                NO_TRANSPOSE,
                NO_TRANSPOSE,
                rows,
                sides.columns(),
                depth,
                wide ? DOUBLE_MINUS_ONE : SINGLE_MINUS_ONE,
                factors.address(),
                type,
                sides.rows(),
                factors.spacing(),
                known,
                type,
                sides.rows(),
                sides.elementsEach(),
                wide ? DOUBLE_ONE : SINGLE_ONE,
                target,
                type,
                sides.rows(),
                sides.elementsEach(),
                count,
                wide ? COMPUTE_64F : COMPUTE_32F,
                DEFAULT_ALGORITHM);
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
                dtype.realPart() == DType.FLOAT64 ? DOUBLE_ONE : SINGLE_ONE,
                triangle,
                order,
                sides,
                order);
    }
}
