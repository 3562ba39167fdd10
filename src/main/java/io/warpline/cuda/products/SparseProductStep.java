package io.warpline.cuda.products;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Grid;
import io.warpline.cuda.steps.GridStep;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.List;

/** Calls {@code sparse.cu}. */
public final class SparseProductStep extends GridStep {
    private static final String FILE = "products/sparse.cu";

    /** Up to here, reading the matrix again for each column costs less than leaving threads idle. */
    private static final int MAX_LONE_COLUMNS = 3;

    private static final int NARROW_STRIP = 8;

    private static final int THREADS = SharedConstant.SPARSE_THREADS.value();

    private final Primitive.SparseProduct product;
    private final Kernel multiply;
    private final Kernel joinParts;
    private final LoopNest items;
    private final long strips;

    public SparseProductStep(Primitive.SparseProduct product, Primitive.SparseProduct model, KernelSource kernels) {
        long columns = model.columns();
        int width = columns <= MAX_LONE_COLUMNS ? 1 : columns <= 2 * NARROW_STRIP ? NARROW_STRIP : KernelCall.WARP;
        Object[] types = {product.indices().dtype(), product.target().dtype(), width};
        this.product = product;
        this.multiply = kernels.get(KernelName.of(FILE, "sparse_product", types));
        this.joinParts = kernels.get(KernelName.of(FILE, "join_parts", types));
        this.items = product.items();
        this.strips = Math.ceilDiv(product.columns(), width);
    }

    /** A partial sum for each tile and column. */
    @Override
    public long workspaceBytes(int jobs) {
        DType wide = Reducer.SUM.totalDtype(product.target().dtype());
        return items.count(jobs) * product.tiles() * product.columns() * wide.sizeBytes();
    }

    @Override
    protected List<Grid> grids(Frame frame, long workspace) {
        long tasks = items.count(frame.jobs()) * product.tiles() * strips;
        long offsets = frame.address(product.offsets());
        long firstRows = frame.address(product.firstRows());
        long target = frame.address(product.target());
        long[] extents = {product.rows(), product.x().length(-2), product.columns(), product.tiles(), strips};
        long[] nest = KernelCall.encode(items);
        Grid tiles = new Grid(multiply, tasks, THREADS)
                .with(
                        offsets,
                        firstRows,
                        frame.address(product.indices()),
                        frame.address(product.data().buffer()),
                        frame.address(product.x().buffer()),
                        target,
                        workspace)
                .struct(extents)
                .struct(nest);
        Grid longRows = new Grid(joinParts, Math.ceilDiv(tasks * KernelCall.WARP, THREADS), THREADS)
                .with(offsets, firstRows, target, workspace, tasks)
                .struct(extents)
                .struct(nest);
        boolean mayHaveLongRows = product.indices().elementCount() >= 2L * Primitive.SparseProduct.TILE;
        return mayHaveLongRows ? List.of(tiles, longRows) : List.of(tiles);
    }
}
