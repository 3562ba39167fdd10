package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Grid;
import io.warpline.cuda.steps.GridStep;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import java.util.List;

/** Calls {@code sparse.cu}. */
public final class SparseProductStep extends GridStep {
    /** Up to here, reading the matrix again for each column costs less than leaving threads idle. */
    private static final int MAX_LONE_COLUMNS = 3;

    private static final int NARROW_STRIP = 8;

    private final Primitive.SparseProduct product;
    private final Kernel kernel;
    private final LoopNest items;
    private final long strips;

    public SparseProductStep(Primitive.SparseProduct product, Primitive.SparseProduct model, KernelSource kernels) {
        long columns = model.columns();
        int width = columns <= MAX_LONE_COLUMNS ? 1 : columns <= 2 * NARROW_STRIP ? NARROW_STRIP : KernelCall.WARP;
        this.product = product;
        this.kernel = kernels.get(KernelName.of(
                "products/sparse.cu",
                "sparse_product",
                product.indices().dtype(),
                product.target().dtype(),
                width));
        this.items = product.items();
        this.strips = Math.ceilDiv(product.columns(), width);
    }

    @Override
    protected List<Grid> grids(Frame frame, long workspace) {
        return List.of(new Grid(
                        kernel,
                        items.count(frame.jobs()) * product.tiles() * strips,
                        SharedConstant.SPARSE_THREADS.value())
                .with(
                        frame.address(product.offsets()),
                        frame.address(product.firstRows()),
                        frame.address(product.indices()),
                        frame.address(product.data().buffer()),
                        frame.address(product.x().buffer()),
                        frame.address(product.target()),
                        product.rows(),
                        product.x().length(-2),
                        product.columns(),
                        product.tiles(),
                        strips)
                .struct(KernelCall.encode(items)));
    }
}
