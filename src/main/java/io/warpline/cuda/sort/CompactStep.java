package io.warpline.cuda.sort;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Grid;
import io.warpline.cuda.steps.GridStep;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import java.util.List;

/** Calls {@code compact.cu}. The workspace has the count of each part. */
public final class CompactStep extends GridStep {
    private static final String FILE = "sort/compact.cu";
    private static final int THREADS = SharedConstant.COMPACT_THREADS.value();

    /** About what a large card holds at once. */
    private static final long ENOUGH_TASKS = 1 << 13;

    /** A shorter part is not worth reading twice. */
    private static final long MIN_SPAN = 2048;

    private final Primitive.Compact compact;
    private final Kernel count;
    private final Kernel fill;
    private final long span;
    private final long parts;

    public CompactStep(Primitive.Compact compact, KernelSource kernels) {
        long length = compact.length();
        this.compact = compact;
        this.count = kernels.get(KernelName.of(FILE, "compact", true));
        this.fill = kernels.get(KernelName.of(FILE, "compact", false));
        // Each part reads the counts of those before it, so it should be as long as they are many.
        long shortest =
                Math.max((long) Math.sqrt((double) length), length / Math.ceilDiv(ENOUGH_TASKS, compact.lines()));
        this.span = Math.ceilDiv(shortest, MIN_SPAN) * MIN_SPAN;
        this.parts = Math.ceilDiv(length, span);
    }

    @Override
    public long workspaceBytes(int jobs) {
        return parts == 1 ? 0 : compact.lines() * jobs * parts * Long.BYTES;
    }

    @Override
    protected List<Grid> grids(Frame frame, long workspace) {
        Grid last = grid(frame, workspace, fill);
        return parts == 1 ? List.of(last) : List.of(grid(frame, workspace, count), last);
    }

    private Grid grid(Frame frame, long workspace, Kernel kernel) {
        long tasks = compact.lines() * frame.jobs() * parts;
        return new Grid(kernel, Math.ceilDiv(tasks * KernelCall.WARP, THREADS), THREADS)
                .with(
                        frame.address(compact.mask()),
                        frame.address(compact.positions()),
                        frame.address(compact.counts()),
                        workspace,
                        tasks,
                        compact.length(),
                        compact.size(),
                        span,
                        parts);
    }
}
