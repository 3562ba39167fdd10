package io.warpline.cuda.reduce;

import io.warpline.cuda.compile.FormulaCode;
import io.warpline.cuda.compile.Interpreter;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.LaunchContext;
import io.warpline.cuda.steps.Step;
import io.warpline.cuda.steps.TieredKernel;
import io.warpline.device.Frame;
import io.warpline.plan.Formula;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Operator;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.plan.Term;
import io.warpline.tensor.DType;
import io.warpline.work.CostModel;
import io.warpline.work.Slice;
import io.warpline.work.StepWork;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Calls {@code reduce.cu}: one pass, or for a long reduction a pass that leaves a state for each part and further
 * passes over those. How the work is cut depends on the whole job's shape alone, so a job gets the same bits alone,
 * merged or split.
 */
public final class ReduceStep implements Step {
    static final int STATE_BYTES = SharedConstant.REDUCE_STATE_BYTES.value();

    private static final String FILE = "reduce/reduce.cu";

    /** Each reducer in each dtype that it folds in. */
    private static final List<String> REDUCERS = Stream.of(Reducer.values())
            .flatMap(reducer -> DType.ALL.stream().map(dtype -> FormulaCode.spell(reducer, reducer.totalDtype(dtype))))
            .distinct()
            .toList();

    public static final KernelName STAND_IN = KernelName.of(
                    FILE, "interpret_reduce", Interpreter.ROUTINES, Interpreter.oneOf(REDUCERS), Interpreter.DTYPES)
            .with(Interpreter.DEFINITIONS);

    public static final KernelName STAND_IN_FOR_PARTS =
            KernelName.of(FILE, "interpret_parts", Interpreter.oneOf(REDUCERS), Interpreter.DTYPES);

    private static final int THREADS = SharedConstant.REDUCE_THREADS.value();

    /** Enough to be worth a thread. */
    private static final int MIN_ELEMENTS_PER_THREAD = 8;

    /** In a job that fills the card anyway, this many outweigh finding a thread's place and joining its state. */
    private static final int AMPLE_ELEMENTS_PER_THREAD = 32;

    private static final long MIN_AMPLE_ELEMENTS = 1 << 22;

    /** Of the outputs that a block reads side by side. */
    private static final int MAX_ACROSS = 128;

    /** With fewer outputs, a later pass is short of threads, and gives each output more by reading only a few side by side. */
    private static final long MIN_OUTPUTS_FOR_WIDE_PARTS = 1 << 14;

    private static final long FEW_ACROSS = 8;

    /** So many neighbours read whole sectors of a row. */
    private static final int MIN_AMPLE_GROUP = 8;

    /** Bounds the rounding error of a thread's running totals, and gives a long reduction enough blocks. */
    private static final int USUAL_ELEMENTS_PER_THREAD = 128;

    /** A reduction that needs a second pass anyway is cut finer until it has so many, which keep a large card busy to the end. */
    private static final int MIN_BLOCKS = 512;

    /** A broadcast can have far more elements than the card has bytes. Past this, its threads take more of them. */
    private static final long USUAL_STATES_BYTES = 64 << 20;

    /** A wave of blocks then takes a few milliseconds. */
    private static final int MAX_ELEMENTS_PER_THREAD = 1 << 14;

    /** How one pass cuts reductions of {@code length} elements; see the kernel. */
    private record Cut(long length, int group, int elementsPerThread, long neighbours) {
        /** {@code neighbours} says how many outputs read adjacent elements. It is 1 for a reduction along rows. */
        static Cut of(long length, long outputs, long neighbours) {

            long widest = THREADS / KernelCall.ceilPowerOfTwo(Math.min(neighbours, MAX_ACROSS));
            long group = Math.ceilDiv(length, MIN_ELEMENTS_PER_THREAD);
            if (length * outputs >= MIN_AMPLE_ELEMENTS) {
                group = Math.min(group, Math.max(MIN_AMPLE_GROUP, Math.ceilDiv(length, AMPLE_ELEMENTS_PER_THREAD)));
            }
            int members = (int) Math.min(widest, KernelCall.ceilPowerOfTwo(group));
            Cut cut = new Cut(length, members, USUAL_ELEMENTS_PER_THREAD, neighbours);
            while (cut.parts() > 1
                    && cut.blocks(outputs) < MIN_BLOCKS
                    && cut.elementsPerThread > MIN_ELEMENTS_PER_THREAD) {
                cut = new Cut(length, members, cut.elementsPerThread / 2, neighbours);
            }
            while (cut.statesBytes(outputs) > USUAL_STATES_BYTES && cut.elementsPerThread < MAX_ELEMENTS_PER_THREAD) {
                cut = new Cut(length, members, 2 * cut.elementsPerThread, neighbours);
            }
            return cut;
        }

        long span() {
            return (long) group * elementsPerThread;
        }

        long parts() {
            return Math.ceilDiv(length, span());
        }

        long blocks(long outputs) {
            return Math.ceilDiv(outputs * parts(), tasksPerBlock());
        }

        /** A block takes whole runs of neighbours if it can, so that it reads whole rows. */
        int tasksPerBlock() {
            int most = THREADS / group;
            return (int) (neighbours < most ? most / neighbours * neighbours : most);
        }

        int threads() {
            return KernelCall.wholeWarps(tasksPerBlock() * group);
        }

        long statesBytes(long outputs) {
            return parts() == 1 ? 0 : parts() * outputs * STATE_BYTES;
        }
    }

    private record Pass(Cut cut, TieredKernel kernel) {}

    private final Primitive.Reduce reduce;
    private final long[] keptNest;
    private final long[] reducedNest;
    private final int adjacentAxis;
    private final List<Pass> passes = new ArrayList<>();

    public ReduceStep(Primitive.Reduce reduce, Primitive.Reduce model, KernelSource kernels) {
        // The kernel adds in another order on one axis than on several, and a part may join what its model cannot.
        LoopNest modelled = model.reduced();
        LoopNest joined = reduce.reduced();
        LoopNest reduced = joined.rank() == 1 && modelled.rank() > 1 ? joined.withOuterAxis() : joined;
        this.reduce = reduce;
        this.keptNest = KernelCall.encode(reduce.kept());
        this.reducedNest = KernelCall.encode(reduced);

        long outputs = model.target().elementCount();
        Formula formula = reduce.formula();
        String reducer = FormulaCode.spell(reduce.reducer(), formula.dtype());
        DType target = reduce.target().dtype();
        boolean alongRows = IntStream.range(0, modelled.operandCount())
                .anyMatch(operand -> Math.abs(modelled.stride(operand, modelled.rank() - 1)) == 1);
        this.adjacentAxis = alongRows ? reduce.kept().rank() - 1 : adjacentAxisOf(reduce.kept());
        Cut cut =
                Cut.of(reduced.count(1), outputs, alongRows ? 1 : model.kept().length(adjacentAxisOf(model.kept()), 1));
        KernelName own = KernelName.of(
                FILE,
                "reduce",
                reducer,
                picksAmongSmallIntegers(reduce) ? FormulaCode.spell(reduce.reducer(), DType.INT32) : reducer,
                target,
                formula.operands().size(),
                reduced.rank() <= 2 ? reduced.rank() : 0,
                indexTypeOf(reduced),
                outerFixedOperands(reduced),
                reduced.operandsWithStride(0, reduced.rank() - 1),
                reduced.operandsWithStride(1, reduced.rank() - 1),
                FormulaCode.TYPE);
        long[] choices = {TieredKernel.placeOf(reducer, REDUCERS), TieredKernel.placeOf(target, DType.ALL)};
        passes.add(new Pass(
                cut, TieredKernel.of(kernels, formula, List.of(reduce.kept(), reduced), own, STAND_IN, choices)));
        while (cut.parts() > 1) {
            cut = Cut.of(
                    cut.parts(),
                    outputs,
                    outputs < MIN_OUTPUTS_FOR_WIDE_PARTS ? Math.min(outputs, FEW_ACROSS) : outputs);
            KernelName later = KernelName.of(FILE, "reduce_parts", reducer, target);
            passes.add(new Pass(cut, TieredKernel.of(kernels, later, STAND_IN_FOR_PARTS, choices)));
        }
    }

    @Override
    public long workspaceBytes(int jobs) {
        long sizeBytes = 0;
        for (Pass pass : passes) {
            sizeBytes += pass.cut().statesBytes(reduce.target().elementCount() * jobs);
        }
        return sizeBytes;
    }

    @Override
    public boolean isChainable() {
        return true;
    }

    @Override
    public void enqueue(LaunchContext launch) {
        enqueue(launch, Slice.WHOLE);
    }

    @Override
    public StepWork work(double nanos) {
        return new StepWork(
                nanos,
                passes.getFirst().cut().blocks(reduce.target().elementCount()),
                CostModel.KERNEL_NANOS * passes.size());
    }

    /** The first pass is cut, and the last slice adds the others. The states wait for it in the frame's own workspace. */
    @Override
    public void enqueue(LaunchContext launch, Slice slice) {
        Frame frame = launch.frame();
        long outputs = frame.elementCount(reduce.target());
        long states = frame.workspaceAddress();
        long earlierStates = 0;
        long adjacentLength = reduce.kept().length(adjacentAxis, frame.jobs());
        long adjacentStep = 1;
        for (int axis = adjacentAxis + 1; axis < reduce.kept().rank(); axis++) {
            adjacentStep *= reduce.kept().length(axis, 1);
        }
        for (int pass = 0; pass < (slice.isLast() ? passes.size() : 1); pass++) {
            Cut cut = passes.get(pass).cut();
            long tasks = outputs * cut.parts();
            Slice share = pass == 0 ? slice : Slice.WHOLE;
            long skipped = share.from(cut.blocks(outputs));
            KernelCall call = launch.kernelWith(states, frame.address(reduce.target()))
                    .struct(
                            outputs,
                            tasks,
                            cut.length(),
                            cut.span(),
                            cut.group(),
                            cut.neighbours() > 1 ? 1 : 0,
                            cut.tasksPerBlock(),
                            adjacentLength,
                            pass == 0 ? adjacentStep : 1,
                            skipped);
            if (pass == 0) {
                call.struct(TieredKernel.bind(reduce.formula(), frame))
                        .struct(keptNest)
                        .struct(reducedNest);
            } else {
                call.struct(earlierStates);
            }
            passes.get(pass)
                    .kernel()
                    .enqueue(call, (share.to(cut.blocks(outputs)) - skipped) * cut.threads(), cut.threads());
            earlierStates = states;
            states += cut.statesBytes(outputs);
        }
    }

    /** The last axis along which an operand has adjacent elements, or else the last of all. */
    private static int adjacentAxisOf(LoopNest kept) {
        return IntStream.range(0, kept.rank())
                .filter(axis -> kept.length(axis, 1) > 1 && kept.operandsWithStride(1, axis) != 0)
                .max()
                .orElse(kept.rank() - 1);
    }

    private static boolean picksAmongSmallIntegers(Primitive.Reduce reduce) {
        List<Term> terms = reduce.formula().terms();
        return reduce.reducer() != Reducer.SUM
                && reduce.reducer() != Reducer.PRODUCT
                && terms.getLast() instanceof Term.Apply last
                && last.operator() == Operator.CAST
                && last.dtype() == DType.INT64
                && terms.get(last.arguments().getFirst()).dtype().promote(DType.INT32) == DType.INT32;
    }

    /** A GPU divides far faster in 32 bits. */
    private static DType indexTypeOf(LoopNest nest) {
        return nest.rank() == 2 && nest.count(1) < 1L << Integer.SIZE ? DType.UINT32 : DType.INT64;
    }

    /** A bit for each operand that stays in place along all axes but the last, if there are any. */
    private static int outerFixedOperands(LoopNest nest) {
        return IntStream.range(0, nest.rank() - 1)
                .map(axis -> nest.operandsWithStride(0, axis))
                .reduce((first, second) -> first & second)
                .orElse(0);
    }
}
