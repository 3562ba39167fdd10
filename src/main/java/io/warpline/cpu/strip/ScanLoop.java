package io.warpline.cpu.strip;

import io.warpline.cpu.compile.Kernel;
import io.warpline.cpu.fold.Fold;
import io.warpline.cpu.fold.RunningFold;
import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import java.util.List;

/** {@link Primitive.Scan}. Its items are strips. Each line is folded one element at a time, so only the lines run side by side. */
public final class ScanLoop {
    private static final double NANOS_PER_ELEMENT = 2;

    /** The source and the target. */
    private static final int OPERANDS = 2;

    private final Primitive.Scan scan;
    private final LoopNest lines;
    private final DType dtype;
    private final Source source;
    private final Kernel conversion;
    private final List<Dimension> along;
    private final FoldOrder order;

    /** Generates the code. */
    public ScanLoop(Primitive.Scan scan) {
        long[] strides = {
            scan.source().axis(-1).stride(), scan.target().axis(-1).stride()
        };
        this.scan = scan;
        this.lines = scan.lines();
        this.dtype = Fold.dtypeOf(scan.reducer(), scan.source().dtype());
        this.source = Source.reading(scan.source().buffer(), dtype);
        this.conversion = Kernel.converting(dtype, scan.target().dtype());
        this.along = List.of(new Dimension(scan.source().length(-1), strides, 1));
        this.order = FoldOrder.quickest(Dimension.of(lines, 1, OPERANDS), along, OPERANDS);
    }

    public Loop over(Frame frame, Cores cores) {
        Grid grid = order.grid(
                Dimension.of(lines, frame.jobs(), OPERANDS), along, List.of(), Dimension.originsOf(lines, OPERANDS));
        return cores.loopOverLines(
                Dimension.stripsOf(grid.kept()),
                Dimension.stripsOf(grid.folded()),
                NANOS_PER_ELEMENT * grid.capacity(),
                () -> scanner(frame, grid));
    }

    /** It starts afresh at the first strip of some lines, and otherwise goes on from its last. */
    private Loop.Body scanner(Frame frame, Grid grid) {
        long each = Dimension.stripsOf(grid.folded());
        Strip strip = new Strip(grid);
        Reader reader = new Reader(source, frame, grid.capacity());
        RunningFold fold = RunningFold.of(scan.reducer(), dtype, Dimension.extentOf(grid.kept()));
        Object[] running = RunningFold.newParts(dtype, grid.capacity());
        Writer.OfNumbers writer = new Writer.OfNumbers(conversion, scan.target().buffer(), frame, grid);
        return (from, to) -> {
            for (long number = from; number < to; number++) {
                strip.moveTo(number);
                reader.evaluate(strip);
                if (number % each == 0) {
                    fold.reset(strip.keptCount());
                }
                if (grid.isWide()) {
                    fold.scanColumns(reader.results(), strip.foldedCount(), running);
                } else {
                    fold.scanRows(reader.results(), strip.foldedCount(), running);
                }
                writer.write(running, strip);
            }
        };
    }
}
