package io.warpline.cuda.sort;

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
import io.warpline.work.Slice;
import java.util.ArrayList;
import java.util.List;

/** Calls {@code radix_sort.cu}, for each byte of the keys. Passes go to and fro between the workspace and the target, and end there. */
public final class RadixSortStep extends GridStep {
    private static final String FILE = "sort/radix_sort.cu";
    private static final int DIGITS = SharedConstant.RADIX_SORT_THREADS.value();
    /** A larger tile writes longer runs of each digit. It passes through shared memory, of which a kernel may declare 48 KiB. */
    private static final int TILE_BYTES = 32 << 10;

    /** About what a large card holds at once. More would only add counts. */
    private static final long ENOUGH_BLOCKS = 1024;

    /** In tiles. It keeps a block short, and its counts within 32 bits. */
    private static final long MAX_SPAN = 128;

    private static final long MAX_LENGTH_FOR_NARROW_POSITIONS = 1L << Integer.SIZE;

    private final Primitive.Sort sort;
    private final Kernel countDigits;
    private final Kernel sumCounts;
    private final Kernel distribute;
    private final int passes;
    private final DType position;
    private final long tiles;
    private final long span;
    private final long parts;

    /** Where each thing starts in the workspace. The last two are empty unless the sort needs them. */
    private record Offsets(
            long totals, long differing, long within, long elements, long otherElements, long positions, long end) {}

    public RadixSortStep(Primitive.Sort sort, KernelSource kernels) {
        String bits = "uint" + sort.keys().bits();
        boolean singles = sort.source().dtype() == DType.FLOAT32;
        this.sort = sort;
        this.passes = sort.keys().sizeBytes();
        this.position = sort.length() <= MAX_LENGTH_FOR_NARROW_POSITIONS ? DType.UINT32 : DType.UINT64;
        int widest = Math.max(sort.keys().sizeBytes(), sort.givesPositions() ? position.sizeBytes() : Integer.BYTES);
        int items = TILE_BYTES / DIGITS / widest;
        this.countDigits = kernels.get(KernelName.of(FILE, "count_digits", bits, singles, items));
        this.sumCounts = kernels.get(KernelName.of(FILE, "sum_counts"));
        this.distribute =
                kernels.get(KernelName.of(FILE, "distribute", bits, singles, items, sort.givesPositions(), position));
        this.tiles = Math.ceilDiv(sort.length(), (long) items * DIGITS);
        this.span = Math.min(MAX_SPAN, Math.ceilDiv(tiles, Math.ceilDiv(ENOUGH_BLOCKS, sort.lines())));
        this.parts = Math.ceilDiv(tiles, span);
    }

    @Override
    public long workspaceBytes(int jobs) {
        return offsets(jobs).end();
    }

    private Offsets offsets(int jobs) {
        long totalsBytes = sort.lines() * jobs * DIGITS * Long.BYTES;
        long spares = passes == 1 ? 0 : sort.source().elementCount() * jobs;
        long differing = totalsBytes * (parts + 1);
        long within = differing + Frame.align(sort.lines() * jobs * Long.BYTES);
        long elements = within + sort.lines() * jobs * tiles * DIGITS * Integer.BYTES;
        long otherElements = elements + Frame.align(spares * sort.keys().sizeBytes());
        long positions = otherElements
                + (sort.givesElements() ? 0 : Frame.align(spares * sort.keys().sizeBytes()));
        return new Offsets(
                totalsBytes * parts,
                differing,
                within,
                elements,
                otherElements,
                positions,
                positions + (sort.givesPositions() ? spares * position.sizeBytes() : 0));
    }

    @Override
    public void enqueue(LaunchContext launch, Slice slice) {
        if (slice.isFirst()) {
            Offsets offsets = offsets(launch.frame().jobs());
            launch.zero(launch.workspace(offsets.end()) + offsets.differing(), offsets.within() - offsets.differing());
        }
        super.enqueue(launch, slice);
    }

    @Override
    protected List<Grid> grids(Frame frame, long workspace) {
        Offsets offsets = offsets(frame.jobs());
        long lines = sort.lines() * frame.jobs();
        long squad = Math.min(KernelCall.WARP, KernelCall.ceilPowerOfTwo(parts));
        long totals = workspace + offsets.totals();
        long within = workspace + offsets.within();
        long differing = workspace + offsets.differing();
        long[] sides = {
            frame.address(sort.source()),
            sort.givesElements() ? frame.address(sort.elements()) : workspace + offsets.otherElements(),
            workspace + offsets.elements(),
            frame.addressOrNull(sort.positions()),
            workspace + offsets.positions(),
            sort.givesElements() ? 1 : 0
        };
        long[] cuts = {sort.length(), tiles, span, parts};
        List<Grid> grids = new ArrayList<>();
        for (int pass = 0; pass < passes; pass++) {
            grids.add(new Grid(countDigits, lines * parts, DIGITS)
                    .with(pass, differing, workspace, within)
                    .struct(sides)
                    .struct(cuts)
                    .struct(sort.keys()));
            grids.add(new Grid(sumCounts, lines * squad, DIGITS).with(workspace, totals, parts, squad));
            grids.add(new Grid(distribute, lines * tiles, DIGITS)
                    .with(pass, differing, workspace, within, totals)
                    .struct(sides)
                    .struct(cuts)
                    .struct(sort.keys()));
        }
        return grids;
    }
}
