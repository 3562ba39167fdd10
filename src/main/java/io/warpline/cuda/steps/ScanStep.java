package io.warpline.cuda.steps;

import io.warpline.cuda.compile.FormulaCode;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** Calls {@code scan.cu}. The method follows one job's shape: a squad for each row, a thread for each column, and parts for few, long lines. */
public final class ScanStep implements Step {
    /** About what a large card holds at once. */
    private static final long ENOUGH_THREADS = 1 << 18;

    /** A shorter part is not worth reading twice. */
    private static final long MIN_ELEMENTS_PER_THREAD = 32;

    private final Primitive.Scan scan;
    private final Kernel kernel;
    private final long lines;
    private final long[] lineNest;
    private final long length;
    private final long squad;
    private final long span;
    private final long parts;

    public ScanStep(Primitive.Scan scan, Primitive.Scan model, KernelSource kernels) {
        DType source = scan.source().dtype();
        DType total = scan.reducer().totalDtype(source);
        this.scan = scan;
        this.kernel = kernels.get(KernelName.of(
                "reduce/scan.cu",
                "scan",
                FormulaCode.spell(scan.reducer(), total),
                source,
                total,
                scan.target().dtype()));
        this.lines = scan.lines().count(1);
        this.lineNest = KernelCall.encode(scan.lines());
        this.length = scan.source().length(-1);
        long allLines = model.lines().count(1);
        boolean columns = model.source().axis(-1).stride() != 1 && allLines >= KernelCall.WARP;
        this.squad = columns ? 1 : Math.min(KernelCall.WARP, KernelCall.ceilPowerOfTwo(length));
        long shortest = Math.max(squad * MIN_ELEMENTS_PER_THREAD, (long) Math.sqrt((double) length));
        this.span = Math.ceilDiv(Math.max(shortest, length / Math.ceilDiv(ENOUGH_THREADS, allLines * squad)), squad)
                * squad;
        this.parts = Math.ceilDiv(length, span);
    }

    @Override
    public long workspaceBytes(int jobs) {
        return parts == 1 ? 0 : parts * lines * jobs * ReduceStep.STATE_BYTES;
    }

    @Override
    public void enqueue(LaunchContext launch) {
        if (parts > 1) {
            enqueue(launch, true);
        }
        enqueue(launch, false);
    }

    private void enqueue(LaunchContext launch, boolean totalsOnly) {
        Frame frame = launch.frame();
        long tasks = lines * frame.jobs() * parts;
        launch.kernelWith(
                        frame.address(scan.source().buffer()),
                        frame.address(scan.target().buffer()),
                        launch.workspace(workspaceBytes(frame.jobs())),
                        totalsOnly ? 1 : 0,
                        lines * frame.jobs(),
                        tasks,
                        length,
                        span,
                        squad,
                        scan.source().axis(-1).stride(),
                        scan.target().axis(-1).stride())
                .struct(lineNest)
                .enqueueOver(kernel, tasks * squad);
    }
}
