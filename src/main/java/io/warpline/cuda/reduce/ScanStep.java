package io.warpline.cuda.reduce;

import io.warpline.cuda.compile.FormulaCode;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.stream.LongStream;

/**
 * Calls {@code scan.cu}. The method follows one job's shape: a squad for each row, a thread for each column or part of one, and a chain of
 * blocks for few, long lines.
 */
public final class ScanStep implements Step {
    private static final int THREADS = SharedConstant.SCAN_THREADS.value();

    /** About what a large card holds at once. */
    private static final long ENOUGH_THREADS = 1 << 18;

    /** A shorter part is not worth reading twice. */
    private static final long MIN_SPAN = 32;

    private static final long MIN_CHAINED_LENGTH = 4096;

    /** Of the states that a thread holds. In a chain it has twice as many, since a block's wait is then spread over more. */
    private static final int CHUNK_BYTES = 128;

    /** A shorter row leaves too many of a warp's packs empty. */
    private static final long MIN_PACKED_LENGTH = 256;

    private static final long MIN_PACKED_PRODUCTS = 32;

    private static final int SHORT_ROUNDS = 4;

    private final Primitive.Scan scan;
    private final Kernel kernel;
    private final long lines;
    private final long[] lineNest;
    private final long length;
    private final boolean isChained;
    private final long squad;

    /** Of a part, or of a chain's tile. */
    private final long span;

    private final long parts;

    public ScanStep(Primitive.Scan scan, Primitive.Scan model, KernelSource kernels) {
        DType source = scan.source().dtype();
        DType target = scan.target().dtype();
        DType total = scan.reducer().totalDtype(source);
        this.scan = scan;
        this.lines = scan.lines().count(1);
        this.lineNest = KernelCall.encode(scan.lines());
        this.length = scan.source().length(-1);

        long allLines = model.lines().count(1);
        boolean isStrided = model.target().axis(-1).stride() != 1;
        boolean areColumns = isStrided && allLines >= KernelCall.WARP;
        // A product has a larger state to pass between threads, and so gives each more adjacent elements.
        boolean isPacked =
                !isStrided && length >= (scan.reducer() == Reducer.PRODUCT ? MIN_PACKED_PRODUCTS : MIN_PACKED_LENGTH);
        int width = isPacked ? Math.clamp(KernelCall.PACK_BYTES / target.sizeBytes(), 1, 4) : 1;
        int stateBytes = total.sizeBytes() * (scan.reducer() == Reducer.PRODUCT ? 2 : 1);
        this.isChained = !areColumns && length >= MIN_CHAINED_LENGTH && allLines * KernelCall.WARP < ENOUGH_THREADS;
        int rounds = length < MIN_PACKED_LENGTH && !isPacked
                ? SHORT_ROUNDS
                : Math.max(1, (isChained ? 2 : 1) * CHUNK_BYTES / stateBytes / width);
        this.squad = areColumns ? 1 : squadFor(Math.ceilDiv(length, length < MIN_PACKED_LENGTH ? width : 1), target);
        if (isChained) {
            this.span = (long) THREADS * width * rounds;
        } else if (areColumns) {
            long shortest = Math.max(MIN_SPAN, (long) Math.sqrt((double) length));
            this.span = Math.max(shortest, length / Math.max(1, ENOUGH_THREADS / allLines));
        } else {
            this.span = length;
        }
        this.parts = Math.ceilDiv(length, span);
        this.kernel = kernels.get(KernelName.of(
                "reduce/scan.cu",
                isChained ? "chained_scan" : "scan",
                FormulaCode.spell(scan.reducer(), total),
                source,
                total,
                target,
                width,
                rounds));
    }

    @Override
    public long workspaceBytes(int jobs) {
        long states = isChained ? 2 * noticesPerLine() : parts == 1 ? 0 : parts;
        return states * lines * jobs * ReduceStep.STATE_BYTES;
    }

    @Override
    public void enqueue(LaunchContext launch) {
        long sizeBytes = workspaceBytes(launch.frame().jobs());
        long tasks = lines * launch.frame().jobs() * parts;
        if (isChained) {
            if (sizeBytes > 0) {
                launch.zero(launch.workspace(sizeBytes), sizeBytes);
            }
            call(launch, noticesPerLine(), parts).enqueue(kernel, tasks * THREADS, THREADS);
            return;
        }
        for (int totalsOnly = parts > 1 ? 1 : 0; totalsOnly >= 0; totalsOnly--) {
            call(launch, totalsOnly, tasks, span, squad).enqueue(kernel, tasks * squad, THREADS);
        }
    }

    /** With the parameters that both kernels take around those of one. */
    private KernelCall call(LaunchContext launch, long... own) {
        Frame frame = launch.frame();
        return launch.kernelWith(
                        frame.address(scan.source().buffer()),
                        frame.address(scan.target().buffer()),
                        launch.workspace(workspaceBytes(frame.jobs())))
                .and(own)
                .struct(
                        lines * frame.jobs(),
                        length,
                        scan.source().axis(-1).stride(),
                        scan.target().axis(-1).stride())
                .struct(lineNest);
    }

    private long noticesPerLine() {
        return LongStream.iterate(parts, level -> level > 1, level -> Math.ceilDiv(level, KernelCall.WARP))
                .sum();
    }

    private static long squadFor(long length, DType target) {
        long members = Math.max(
                Math.ceilDiv(length, SHORT_ROUNDS), Math.min(length, KernelCall.SECTOR_BYTES / target.sizeBytes()));
        return Math.min(KernelCall.WARP, KernelCall.ceilPowerOfTwo(members));
    }
}
