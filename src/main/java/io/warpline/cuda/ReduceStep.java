package io.warpline.cuda;

import io.warpline.device.Frame;
import io.warpline.ops.Axis;
import io.warpline.ops.Primitive;
import io.warpline.ops.Walk;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.List;

/**
 * Launches {@code reduce.cu}: one pass, or for a long sum a pass that leaves a total for each part and further passes
 * over those. How the work is cut depends on one job's shape alone, so a job gets the same bits whatever it is merged
 * with.
 */
final class ReduceStep implements Step {
    private static final int THREADS = 256;
    private static final int WARP = 32;

    /** Enough to be worth a thread. */
    private static final int MIN_ELEMENTS_PER_THREAD = 8;

    /** Bounds the rounding error of a thread's running totals, and gives a long sum enough blocks. */
    private static final int MAX_ELEMENTS_PER_THREAD = 128;

    /** How one pass cuts sums of {@code length} elements; see the kernel. */
    private record Cut(long length, int group, boolean across) {
        static Cut of(long length, long outputs, boolean across) {
            long widest = across ? THREADS / KernelCall.ceilPowerOfTwo(Math.min(outputs, WARP)) : THREADS;
            return new Cut(
                    length,
                    (int) Math.min(widest, KernelCall.ceilPowerOfTwo(Math.ceilDiv(length, MIN_ELEMENTS_PER_THREAD))),
                    across);
        }

        long span() {
            return (long) group * MAX_ELEMENTS_PER_THREAD;
        }

        long parts() {
            return Math.ceilDiv(length, span());
        }
    }

    private record Pass(Cut cut, Kernel kernel) {}

    private final Primitive.Reduce reduce;
    private final long[] keptWalk;
    private final long[] reducedWalk;
    private final List<Pass> passes = new ArrayList<>();

    ReduceStep(Primitive.Reduce reduce, KernelSource kernels) {
        Walk reduced = Walk.over(reduce.reduced());
        this.reduce = reduce;
        this.keptWalk = KernelCall.encode(Walk.overJobs(reduce.kept()));
        this.reducedWalk = KernelCall.encode(reduced);

        long outputs = reduce.target().elementCount();
        DType total = reduce.totalDtype();
        DType source = reduce.source().dtype();
        Cut cut = Cut.of(reduced.count(1), outputs, reduced.stride(0, reduced.rank() - 1) != 1);
        while (cut.parts() > 1) {
            passes.add(new Pass(cut, kernels.get(KernelName.of("reduce.cu", "reduce", source, total, total))));
            cut = Cut.of(cut.parts(), outputs, true);
            source = total;
        }
        passes.add(new Pass(
                cut,
                kernels.get(KernelName.of(
                        "reduce.cu", "reduce", source, total, reduce.target().dtype()))));
    }

    @Override
    public long workspaceBytes(int jobs) {
        long sizeBytes = 0;
        for (int pass = 0; pass < passes.size() - 1; pass++) {
            sizeBytes += totalsBytes(passes.get(pass).cut(), jobs);
        }
        return sizeBytes;
    }

    @Override
    public void enqueue(Launch launch) {
        Frame frame = launch.frame;
        long outputs = frame.elementCount(reduce.target());
        long source = frame.address(reduce.source());
        long totals = launch.workspace(workspaceBytes(frame.jobs()));
        long[] kept = keptWalk;
        long[] reduced = reducedWalk;
        for (Pass pass : passes) {
            Cut cut = pass.cut();
            boolean last = cut.parts() == 1;
            long tasks = outputs * cut.parts();
            launch.stream
                    .call
                    .with(
                            source,
                            last ? frame.address(reduce.target()) : totals,
                            outputs,
                            tasks,
                            cut.length(),
                            cut.span(),
                            cut.group(),
                            cut.across() ? 1 : 0)
                    .struct(kept)
                    .struct(reduced)
                    .launch(pass.kernel(), tasks * cut.group(), THREADS);
            if (!last) {
                source = totals;
                totals += totalsBytes(cut, frame.jobs());
                kept = KernelCall.encode(Walk.over(List.of(new Axis(outputs, 1))));
                reduced = KernelCall.encode(Walk.over(List.of(new Axis(cut.parts(), outputs))));
            }
        }
    }

    private long totalsBytes(Cut cut, int jobs) {
        return cut.parts()
                * reduce.target().elementCount()
                * jobs
                * reduce.totalDtype().sizeBytes();
    }
}
