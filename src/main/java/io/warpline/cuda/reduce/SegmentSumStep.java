package io.warpline.cuda.reduce;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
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

    /** Of a job with sums to spare, a thread takes the same segment of so many lines. */
    private static final int COLUMNS = 4;

    private static final long MIN_SUMS_FOR_COLUMNS = 1 << 20;

    /** With fewer, a warp would read only parts of sectors. */
    private static final long MIN_INNER_FOR_COLUMNS = 32;

    private final Primitive.SegmentSum sum;
    private final long outer;
    private final long length;
    private final long inner;
    private final int squad;
    private final int fan;
    private final int outerColumns;
    private final int innerColumns;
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
        boolean isAmple = !warps && sum.target().elementCount() >= MIN_SUMS_FOR_COLUMNS;
        this.innerColumns = isAmple && inner >= MIN_INNER_FOR_COLUMNS ? COLUMNS : 1;
        this.outerColumns = isAmple && innerColumns == 1 && outer >= COLUMNS ? COLUMNS : 1;
        this.totalBytes = total.sizeBytes();
        this.firstLevel = kernels.get(KernelName.of(FILE, "sum_tiles", source, total, fan, squad));
        this.higherLevel = kernels.get(KernelName.of(FILE, "sum_tiles", total, total, fan, squad));
        this.segments = kernels.get(KernelName.of(
                FILE, "segment_sum", source, total, sum.target().dtype(), fan, squad, outerColumns * innerColumns));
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
        long[] layout = {
            frame.jobs() * outer,
            length,
            inner,
            outer,
            sum.segments(),
            frame.address(sum.offsets()),
            frame.addressOrNull(sum.order())
        };
        long below = source;
        long level = levels;
        for (long elements = 1; length / elements >= fan; elements *= fan) {
            long tiles = frame.jobs() * outer * (length / elements / fan) * inner;
            launch.kernelWith(below, level, elements)
                    .struct(layout)
                    .enqueueOver(elements == 1 ? firstLevel : higherLevel, tiles * squad);
            below = level;
            level += tiles * totalBytes;
        }
        long outerFirsts = Math.ceilDiv(outer, outerColumns);
        long innerFirsts = Math.ceilDiv(inner, innerColumns);
        long tasks = frame.jobs() * outerFirsts * sum.segments() * innerFirsts;
        launch.kernelWith(source, levels, frame.addressOrNull(sum.base()), frame.address(sum.target()), tasks)
                .struct(outerFirsts, innerFirsts, outerColumns > 1 ? 1 : 0)
                .struct(layout)
                .enqueueOver(segments, tasks * squad);
    }
}
