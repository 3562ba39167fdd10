package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Grid;
import io.warpline.cuda.steps.GridStep;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.work.CostModel;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Calls {@code tridiagonal_solve.cu}, and for few, long systems first {@code tridiagonal_chunks.cu}. The workspace has the findings, and then the rows of whichever runs. */
public final class TridiagonalStep extends GridStep {
    private static final int THREADS = SharedConstant.TRIDIAGONAL_THREADS.value();

    /** Of a row of U, with its right-hand side. */
    private static final int ROW_ENTRIES = 4;

    /** What one thread takes for a row, down and up. */
    private static final double ROW_NANOS = 400;

    private static final long MAX_QUICK_ORDER = 4096;

    private static final int CHUNK_ROWS = SharedConstant.TRIDIAGONAL_CHUNK_ROWS.value();

    /** A shorter system takes one thread no longer than the levels of chunks would take to start. */
    private static final long MIN_ORDER_FOR_CHUNKS = 96;

    /** So many threads keep a large card busy. */
    private static final long ENOUGH_THREADS = 1 << 16;

    private record Chunks(Kernel down, Kernel back) {}

    private final Primitive.TridiagonalSolve solve;
    private final Kernel kernel;
    private final @Nullable Chunks chunks;
    private final long[] systems;

    public TridiagonalStep(Primitive.TridiagonalSolve solve, Primitive.TridiagonalSolve model, KernelSource kernels) {
        DType dtype = solve.target().dtype();
        Function<Boolean, Kernel> ofChunks =
                back -> kernels.get(KernelName.of("linalg/tridiagonal_chunks.cu", "solve_chunks", dtype, back));
        this.solve = solve;
        this.kernel = kernels.get(KernelName.of("linalg/tridiagonal_solve.cu", "solve_tridiagonal", dtype));
        this.chunks = solve.order() >= MIN_ORDER_FOR_CHUNKS
                        && model.statuses().elementCount() * model.columns() < ENOUGH_THREADS
                ? new Chunks(ofChunks.apply(false), ofChunks.apply(true))
                : null;
        this.systems = KernelCall.encode(solve.systems());
    }

    /** The levels of chunks have a third of the rows in all, and so fit the room of U. */
    @Override
    public long workspaceBytes(int jobs) {
        return findingsBytes(jobs) + ROW_ENTRIES * solve.target().sizeBytes() * jobs;
    }

    @Override
    public int calls() {
        return chunks == null
                ? 1
                : 2
                        * (int) LongStream.iterate(solve.order(), order -> order > 2, TridiagonalStep::endsOf)
                                .count();
    }

    @Override
    public void enqueue(LaunchContext launch, Slice slice) {
        if (chunks != null && slice.isFirst()) {
            launch.zero(
                    launch.workspace(workspaceBytes(launch.frame().jobs())),
                    findingsBytes(launch.frame().jobs()));
        }
        super.enqueue(launch, slice);
    }

    @Override
    public StepWork work(double nanos) {
        return new StepWork(nanos, Long.MAX_VALUE, CostModel.KERNEL_NANOS + ROW_NANOS * (double) solve.order());
    }

    @Override
    public boolean isSlow() {
        return solve.order() > MAX_QUICK_ORDER;
    }

    @Override
    protected List<Grid> grids(Frame frame, long workspace) {
        long rows = workspace + findingsBytes(frame.jobs());
        long tasks = linesOf(frame);
        List<Grid> grids = new ArrayList<>();
        if (chunks != null) {
            addLevels(grids, chunks, frame, workspace, new long[] {0, solve.order()}, rows);
        }
        grids.add(new Grid(kernel, Math.ceilDiv(tasks, THREADS), THREADS)
                .with(frame.address(solve.statuses()), rows, chunks == null ? 0 : workspace, tasks)
                .struct(bandsOf(frame))
                .struct(systems));
        return grids;
    }

    /** {@code level} has its address and its order, and the later ones lie from {@code free} on. */
    private void addLevels(List<Grid> grids, Chunks kernels, Frame frame, long findings, long[] level, long free) {
        long ends = endsOf(level[1]);
        long tasks = linesOf(frame) * ends / 2;
        long[] next = {ends > 2 ? free : 0, ends};
        Function<Kernel, Grid> grid = called -> new Grid(called, Math.ceilDiv(tasks, THREADS), THREADS)
                .with(findings, tasks)
                .struct(level)
                .struct(next)
                .struct(bandsOf(frame))
                .struct(systems);
        if (ends > 2) {
            long rowBytes = (long) ROW_ENTRIES
                    * solve.target().dtype().promote(DType.FLOAT64).sizeBytes();
            grids.add(grid.apply(kernels.down));
            addLevels(grids, kernels, frame, findings, next, free + linesOf(frame) * ends * rowBytes);
        }
        grids.add(grid.apply(kernels.back));
    }

    private static long endsOf(long order) {
        return 2 * Math.ceilDiv(order, CHUNK_ROWS);
    }

    private long linesOf(Frame frame) {
        return solve.statuses().elementCount() * solve.columns() * frame.jobs();
    }

    private long findingsBytes(int jobs) {
        return chunks == null ? 0 : Frame.align(solve.statuses().elementCount() * jobs * Integer.BYTES);
    }

    private long[] bandsOf(Frame frame) {
        return new long[] {
            frame.address(solve.below().buffer()),
            frame.address(solve.diagonal().buffer()),
            frame.address(solve.above().buffer()),
            frame.address(solve.sides().buffer()),
            frame.address(solve.target()),
            solve.order(),
            solve.columns()
        };
    }
}
