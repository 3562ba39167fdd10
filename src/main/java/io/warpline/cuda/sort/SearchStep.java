package io.warpline.cuda.sort;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.steps.Grid;
import io.warpline.cuda.steps.GridStep;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import java.util.List;

/** Calls {@code search.cu}. */
public final class SearchStep extends GridStep {
    private static final int THREADS = SharedConstant.SEARCH_THREADS.value();

    /** Several blocks then fit a multiprocessor. */
    private static final int MAX_TREE_BYTES = 32 << 10;

    /** Each block builds the tree anew, so there should be no more than fill a large card. */
    private static final long ENOUGH_BLOCKS = 512;

    private static final long MIN_SPAN = 4L * THREADS;
    private static final long MAX_SPAN = 1 << 16;

    private final Primitive.Search search;
    private final Kernel kernel;
    private final int keyBytes;
    private final long span;
    private final int levels;

    public SearchStep(Primitive.Search search, KernelSource kernels) {
        DType dtype = search.table().dtype();
        long count = search.values().elementCount();
        this.search = search;
        this.kernel = kernels.get(KernelName.of(
                "sort/search.cu",
                "search",
                "uint" + search.keys().bits(),
                dtype.isComplex() ? 2 : 1,
                search.target().dtype()));
        this.keyBytes = Math.max(Integer.BYTES, dtype.sizeBytes());
        this.span = Math.min(MAX_SPAN, Math.ceilDiv(count, ENOUGH_BLOCKS * MIN_SPAN) * MIN_SPAN);
        // A level with more nodes than the block has values would cost more reads than it saves.
        long leaves = Math.min(MAX_TREE_BYTES / keyBytes, Math.clamp(count, THREADS, span));
        this.levels = Math.min(search.steps(), Long.numberOfTrailingZeros(Long.highestOneBit(leaves)));
    }

    @Override
    protected List<Grid> grids(Frame frame, long workspace) {
        long blocks = Math.ceilDiv(search.values().elementCount(), span);
        return List.of(new Grid(kernel, blocks * frame.jobs(), THREADS)
                .sharing(keyBytes << levels)
                .with(
                        frame.address(search.table()),
                        frame.address(search.values()),
                        frame.address(search.target()),
                        search.table().elementCount(),
                        search.table().jobStride(),
                        search.values().elementCount(),
                        search.values().jobStride(),
                        span,
                        blocks,
                        search.steps(),
                        levels,
                        search.answer() == Primitive.Search.Answer.RIGHT ? 1 : 0)
                .struct(search.keys()));
    }
}
