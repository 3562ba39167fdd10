package io.warpline.cuda.signal;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Grid;
import io.warpline.cuda.steps.GridStep;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Primitive;
import io.warpline.work.CostModel;
import io.warpline.work.StepWork;
import java.util.ArrayList;
import java.util.List;

/** Calls the kernel of {@code recursion.cu} for high orders, on one stretch of all the lines at a time, so that a long one can pause. */
public final class RingRecursionStep extends GridStep {
    private static final int MAX_THREADS = SharedConstant.RING_THREADS.value();
    private static final long STRETCH = 1 << 16;

    /** What a block takes for a sample, and for each of the state's entries. */
    private static final double SAMPLE_NANOS = 150;

    private static final double ENTRY_NANOS = 0.15;

    private final Primitive.Recursion filter;
    private final Kernel kernel;

    public RingRecursionStep(Primitive.Recursion filter, KernelSource kernels) {
        this.filter = filter;
        this.kernel = kernels.get(KernelName.of(
                RecursionStep.FILE,
                "recur_in_ring",
                filter.source().dtype(),
                filter.target().dtype()));
    }

    @Override
    public StepWork work(double nanos) {
        double lineNanos = (double) filter.length() * (SAMPLE_NANOS + ENTRY_NANOS * filter.order());
        return new StepWork(Math.max(nanos, lineNanos), Long.MAX_VALUE, CostModel.KERNEL_NANOS);
    }

    @Override
    protected List<Grid> grids(Frame frame, long workspace) {
        int threads = Math.min(MAX_THREADS, KernelCall.wholeWarps(filter.order()));
        List<Grid> grids = new ArrayList<>();
        for (long from = 0; from < filter.length(); from += STRETCH) {
            Buffer starts = from == 0 ? filter.starts() : filter.ends();
            grids.add(new Grid(kernel, filter.lines() * frame.jobs(), threads)
                    .sharing((filter.order() + 1) * starts.dtype().sizeBytes())
                    .with(
                            frame.address(filter.sections()),
                            frame.address(filter.source()),
                            frame.address(starts),
                            frame.address(filter.target()),
                            frame.address(filter.ends()),
                            filter.sections().jobStride(),
                            filter.source().jobStride(),
                            starts.jobStride(),
                            filter.lines(),
                            filter.length(),
                            from,
                            Math.min(from + STRETCH, filter.length()),
                            filter.order()));
        }
        return grids;
    }
}
