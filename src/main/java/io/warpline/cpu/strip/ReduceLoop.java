package io.warpline.cpu.strip;

import static java.util.Objects.requireNonNull;

import io.warpline.cpu.compile.Kernel;
import io.warpline.cpu.fold.Fold;
import io.warpline.cpu.runtime.Apart;
import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@link Primitive.Reduce}. The folded positions of a strip's outputs are cut into chunks of a fixed number of strips. Each chunk is an
 * item, and their folds are combined in order. The model alone decides those cuts, so no bit depends on the threads, the slices, the
 * merged jobs or a split.
 */
public final class ReduceLoop {
    private static final int STRIPS_PER_CHUNK = 64;

    /** The most folds that wait to be combined. */
    private static final int MAX_ROUND = 256;

    private final Primitive.Reduce reduce;
    private final DType dtype;
    private final Source source;
    private final Kernel conversion;
    private final int operands;
    private final List<Dimension> folded;
    private final FoldOrder order;

    /** Generates the code. */
    public ReduceLoop(Primitive.Reduce reduce, Primitive.Reduce model) {
        this.reduce = reduce;
        this.dtype = Fold.dtypeOf(reduce.reducer(), reduce.formula().dtype());
        this.source = Source.computing(reduce.formula(), dtype);
        this.conversion = Kernel.converting(
                reduce.reducer().findsPosition() ? DType.INT64 : dtype,
                reduce.target().dtype());
        this.operands = reduce.kept().operandCount() + 1;
        this.folded = withAxesOf(model.reduced(), Dimension.of(reduce.reduced(), 1, operands));
        int read = model.kept().operandCount();
        this.order =
                FoldOrder.quickest(Dimension.of(model.kept(), 1, read), Dimension.of(model.reduced(), 1, read), read);
    }

    public Loop over(Frame frame, Cores cores) {
        List<Dimension> kept = Dimension.of(reduce.kept(), frame.jobs(), operands);
        long stride = 1;
        for (Dimension axis : kept.reversed()) {
            axis.strides()[operands - 1] = stride;
            stride *= axis.length();
        }
        Grid grid = order.grid(kept, folded, source.tables(), Dimension.originsOf(reduce.kept(), operands));
        Run run = new Run(frame, cores, grid);
        return new Loop(Math.multiplyExact(Dimension.stripsOf(grid.kept()), run.chunks), run);
    }

    /** A part's nest may join axes that the whole job's keeps apart, and would then be cut elsewhere. This parts them again. */
    private static List<Dimension> withAxesOf(LoopNest model, List<Dimension> own) {
        List<Dimension> parted = new ArrayList<>();
        int next = 0;
        for (Dimension axis : own) {
            for (long rest = axis.length(); rest > 1; next++) {
                if (next == model.rank() || rest % model.length(next, 1) != 0) {
                    return own;
                }
                long inner = rest / model.length(next, 1);
                long[] strides = Arrays.stream(axis.strides())
                        .map(stride -> stride * inner)
                        .toArray();
                parted.add(new Dimension(model.length(next, 1), strides, 1));
                rest = inner;
            }
        }
        return parted.isEmpty() ? own : parted;
    }

    private final class Run implements Loop.Body {
        private final Frame frame;
        private final Cores cores;
        private final Grid grid;
        private final long foldedStrips;
        private final long chunks;

        /** The earlier chunks of the outputs that are under way. */
        private @Nullable Fold carried;

        Run(Frame frame, Cores cores, Grid grid) {
            this.frame = frame;
            this.cores = cores;
            this.grid = grid;
            this.foldedStrips = Dimension.stripsOf(grid.folded());
            this.chunks = Math.ceilDiv(foldedStrips, STRIPS_PER_CHUNK);
        }

        @Override
        public void run(long from, long to) {
            double nanosEach = source.nanosPerStrip(grid) * (double) Math.min(foldedStrips, STRIPS_PER_CHUNK);
            if (chunks == 1) {
                cores.run(from, to, nanosEach, this::foldingWhole);
                return;
            }
            Results results = new Results();
            for (long start = from; start < to; start += MAX_ROUND) {
                long first = start;
                Fold[] folds = new Fold[(int) Math.min(MAX_ROUND, to - first)];
                cores.run(0, folds.length, nanosEach, () -> foldingInto(folds, first));
                for (int index = 0; index < folds.length; index++) {
                    combine(folds[index], first + index, results);
                }
            }
        }

        private Loop.Body foldingWhole() {
            Chunks folder = new Chunks();
            Results results = new Results();
            Fold fold = newFold();
            return (from, to) -> {
                for (long item = from; item < to; item++) {
                    folder.fold(item, fold);
                    results.write(fold, item);
                }
            };
        }

        private Loop.Body foldingInto(Fold[] folds, long first) {
            Chunks folder = new Chunks();
            return (from, to) -> {
                for (int index = (int) from; index < to; index++) {
                    folds[index] = newFold();
                    folder.fold(first + index, folds[index]);
                }
            };
        }

        private void combine(Fold fold, long item, Results results) {
            if (item % chunks == 0) {
                carried = fold;
            } else {
                requireNonNull(carried).combine(fold);
            }
            if (item % chunks == chunks - 1) {
                results.write(carried, item / chunks);
            }
        }

        private Fold newFold() {
            return Fold.of(reduce.reducer(), dtype, Dimension.extentOf(grid.kept()));
        }

        private final class Chunks {
            private final Strip strip = new Strip(grid);
            private final Reader reader = new Reader(source, frame, grid.capacity());

            void fold(long item, Fold fold) {
                long first = item % chunks * STRIPS_PER_CHUNK;
                for (long index = first; index < Math.min(foldedStrips, first + STRIPS_PER_CHUNK); index++) {
                    strip.moveTo(item / chunks * foldedStrips + index);
                    reader.evaluate(strip);
                    if (index == first) {
                        fold.reset(strip.keptCount());
                    }
                    if (grid.isWide()) {
                        Apart.run(() -> fold.addColumns(reader.results(), strip.foldedCount()));
                    } else {
                        Apart.run(() -> fold.addRows(reader.results(), strip.foldedCount()));
                    }
                }
            }
        }

        private final class Results {
            private final Grid outputs = grid.outputs();
            private final Strip strip = new Strip(outputs);
            private final Writer.OfNumbers writer = new Writer.OfNumbers(conversion, reduce.target(), frame, outputs);

            void write(Fold fold, long number) {
                strip.moveTo(number);
                writer.write(fold.results(), strip);
            }
        }
    }
}
