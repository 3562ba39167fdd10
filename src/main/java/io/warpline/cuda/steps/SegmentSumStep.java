package io.warpline.cuda.steps;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;

/** Calls {@code segment_sum.cu}: a warp for each sum along long rows, and a thread for each short one or column. */
public final class SegmentSumStep implements Step {
    private static final String FILE = "reduce/segment_sum.cu";
    private static final int MIN_MEAN_LENGTH_FOR_WARPS = 16;
    private static final int WARP_FAN = 512;
    private static final int THREAD_FAN = 32;

    private final Primitive.SegmentSum sum;
    private final long outer;
    private final long length;
    private final long inner;
    private final int squad;
    private final int fan;
    private final int totalBytes;
    private final Kernel firstLevel;
    private final Kernel higherLevel;
    private final Kernel segments;

    public SegmentSumStep(Primitive.SegmentSum sum, Primitive.SegmentSum model, KernelSource kernels) {
        DType source = sum.source().dtype();
        DType total = Reducer.SUM.totalDtype(source);
        this.sum = sum;
        this.outer = sum.source().length(0);
        this.length = sum.source().length(1);
        this.inner = sum.source().length(2);
        boolean warps = model.source().length(2) == 1 && length >= sum.segments() * MIN_MEAN_LENGTH_FOR_WARPS;
        this.squad = warps ? KernelCall.WARP : 1;
        this.fan = warps ? WARP_FAN : THREAD_FAN;
        this.totalBytes = total.sizeBytes();
        this.firstLevel = kernels.get(KernelName.of(FILE, "sum_tiles", source, total, fan, squad));
        this.higherLevel = kernels.get(KernelName.of(FILE, "sum_tiles", total, total, fan, squad));
        this.segments = kernels.get(
                KernelName.of(FILE, "segment_sum", source, total, sum.target().dtype(), fan, squad));
    }

    /** The levels form a geometric series. */
    @Override
    public long workspaceBytes(int jobs) {
        return jobs * outer * (length / (fan - 1)) * inner * totalBytes;
    }

    @Override
    public void enqueue(LaunchContext launch) {
        Frame frame = launch.frame();
        long source = frame.address(sum.source().buffer());
        long levels = launch.workspace(workspaceBytes(frame.jobs()));
        long below = source;
        long level = levels;
        for (long lengthBelow = length; lengthBelow >= fan; lengthBelow /= fan) {
            long tiles = frame.jobs() * outer * (lengthBelow / fan) * inner;
            launch.kernelWith(below, level)
                    .struct(frame.jobs() * outer, lengthBelow, inner)
                    .enqueueOver(lengthBelow == length ? firstLevel : higherLevel, tiles * squad);
            below = level;
            level += tiles * totalBytes;
        }
        launch.kernelWith(
                        source,
                        levels,
                        frame.address(sum.offsets()),
                        frame.address(sum.target()),
                        sum.segments(),
                        outer)
                .struct(frame.jobs() * outer, length, inner)
                .enqueueOver(segments, frame.elementCount(sum.target()) * squad);
    }
}
