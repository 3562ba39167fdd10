package io.warpline.cuda.products;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** Calls {@code product.cu}. */
public final class ProductStep implements Step {
    private static final int THREADS = SharedConstant.PRODUCT_THREADS.value();

    /** Past this depth or width, cuBLAS's tiles are full enough. */
    private static final int MAX_SIDE = 16;

    /** The same for float32 rows of whole packs, which the cache serves best. */
    private static final int MAX_PACKED_SIDE = 48;

    /** What a thread computes. A larger tile reads less from the cache, and a smaller one has more reads in flight. */
    private record Tile(int rows, int packs) {
        static Tile of(DType dtype, int side, int wide) {
            if (side <= 8 && wide > 1) {
                return new Tile(side <= 4 ? 1 : 2, 1);
            }
            return new Tile(dtype == DType.FLOAT32 && side > 4 ? 4 : 2, 2);
        }
    }

    private final Primitive.Gemm gemm;
    private final LoopNest nest;
    private final long[] batch;
    private final long[] shape;
    private final long threadsPerMatrix;
    private final Kernel kernel;

    public ProductStep(Primitive.Gemm gemm, KernelSource kernels) {
        DType dtype = gemm.a().dtype();
        int wide = widestPack(dtype, gemm.columns());
        Tile tile = Tile.of(dtype, Math.max(gemm.depth(), gemm.columns()), wide);
        int tileRows = Math.min(tile.rows(), gemm.rows());
        int packs = Math.min(tile.packs(), gemm.columns() / wide);
        long down = Math.ceilDiv(gemm.rows(), tileRows);
        long across = Math.ceilDiv(gemm.columns(), packs * wide);
        this.gemm = gemm;
        this.nest = gemm.nest();
        this.batch = KernelCall.encode(nest);
        this.shape = new long[] {gemm.rows(), gemm.depth(), gemm.columns(), down, across};
        this.threadsPerMatrix = down * across;
        this.kernel = kernels.get(KernelName.of(
                "products/product.cu", "product", dtype, tileRows, packs, wide, widestPack(dtype, gemm.depth())));
    }

    public static boolean takes(Primitive.Gemm gemm) {
        DType dtype = gemm.a().dtype();
        boolean packed = dtype == DType.FLOAT32
                && widestPack(dtype, gemm.depth() | gemm.columns()) * Float.BYTES == KernelCall.PACK_BYTES;
        return dtype != DType.FLOAT16
                && Math.max(gemm.depth(), gemm.columns()) <= (packed ? MAX_PACKED_SIDE : MAX_SIDE);
    }

    @Override
    public void enqueue(LaunchContext launch) {
        Frame frame = launch.frame();
        long count = nest.count(frame.jobs());
        launch.kernelWith(
                        frame.address(gemm.a().buffer()),
                        frame.address(gemm.b().buffer()),
                        frame.address(gemm.product().buffer()),
                        count)
                .struct(shape)
                .struct(batch)
                .enqueue(kernel, count * threadsPerMatrix, THREADS);
    }

    /** The most elements that one access can move, in rows of this length. */
    private static int widestPack(DType dtype, int length) {
        return Math.min(KernelCall.PACK_BYTES / dtype.sizeBytes(), Integer.lowestOneBit(length));
    }
}
