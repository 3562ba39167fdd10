package io.warpline.cuda.fusion;

import io.warpline.cuda.codegen.ItemProgram;
import io.warpline.cuda.codegen.KernelWriter;
import io.warpline.cuda.codegen.KernelWriter.Written;
import io.warpline.cuda.codegen.team.Mapping;
import io.warpline.cuda.codegen.team.SharedMemory;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.fusion.Axes.Axis;
import io.warpline.graph.Decomposition;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.graph.SignalOp;
import io.warpline.plan.Buffer;
import io.warpline.plan.FusedCode.Kind;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import io.warpline.work.CostModel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A group of kernels, cut into items in one way. It tries mappings by writing their code. */
final class Candidate {
    /**
     * What writing and costing one mapping has shown.
     *
     * @param nanos for one job, in a launch of as many as were asked for
     * @param isSound whether it neither spills registers nor takes too long to compile
     * @param isLong whether its code overflows the cache of instructions
     */
    record Outcome(Mapping mapping, long span, double nanos, boolean isSound, boolean isLong) {}

    /** All that the outcomes depend on. */
    record Key(ItemProgram program, List<View> inputs, List<FusedOp.Output> outputs, SharedMemory.Use use, long jobs) {}

    record Trial(Candidate candidate, Outcome outcome) {
        double nanos() {
            return outcome.nanos();
        }

        FusedOp op() {
            return candidate.opOf(outcome.mapping(), outcome.span());
        }
    }

    /** An item that is broadcast to so many times its operands is one of pairs. */
    private static final int MIN_PAIRING = 4;

    /** A folded axis is cut into spans for up to so many waves of teams. */
    private static final int MAX_WAVES = 6;

    /** Of a kernel's 4 KiB, beside the loop nest. */
    private static final int MAX_ARGUMENT_FIELDS = 110;

    private final Items items;
    private final List<Node> wanted;
    private final SharedMemory.Use use;
    private final Estimates estimates;
    private final List<View> inputs;
    private final Shape batch;
    private final ItemProgram program;
    private final List<FusedOp.Output> outputs;
    private final Kind kind;

    /** {@code wanted} has the members, or their results, that are read from outside. */
    Candidate(Items items, List<Node> wanted, SharedMemory.Use use, Estimates estimates) {
        Subgraph subgraph = items.subgraph();
        List<Node> nodes = wanted.stream().map(subgraph::copyOf).toList();
        this.items = items;
        this.wanted = wanted;
        this.use = use;
        this.estimates = estimates;
        this.inputs = subgraph.operands().stream()
                .map(operand -> subgraph.viewOf(items.arranged(operand, operand)))
                .toList();
        this.batch = Shape.of(items.batch().stream().mapToLong(Axis::length).toArray());
        Set<Integer> folded = IntStream.range(0, nodes.size())
                .filter(output ->
                        items.folds() && items.batch().getFirst().folders().containsKey(nodes.get(output)))
                .boxed()
                .collect(Collectors.toSet());
        this.program = new ItemProgram(items.graphOf(nodes), batch.rank(), folded);
        this.outputs = nodes.stream().map(this::outputOf).toList();
        this.kind = kindOf(subgraph);
    }

    List<Node> members() {
        return items.subgraph().members();
    }

    List<Node> wanted() {
        return wanted;
    }

    Key keyFor(long jobs) {
        return new Key(program, inputs, outputs, use, jobs);
    }

    /** Of those of the mappings that fit a multiprocessor, for a launch of so many jobs. */
    List<Outcome> outcomes(double jobs) {
        boolean isTiled = kind == Kind.LOOP;
        List<Outcome> outcomes = new ArrayList<>();
        for (Mapping mapping :
                isTiled ? Mappings.tiled(outputs.getFirst().shape()) : Mappings.of(items, kind == Kind.PAIRS)) {
            Optional<Written> kernel = write(mapping);
            kernel.ifPresent(written -> add(outcomes, mapping, written, jobs));
            if (!isTiled && kernel.filter(Written::hasLoops).isPresent()) {
                Mapping unrolled = Mappings.unrolled(mapping);
                write(unrolled).ifPresent(written -> add(outcomes, unrolled, written, jobs));
            }
        }
        return outcomes;
    }

    /** Adds a kernel to a graph, which has {@code copies} of the nodes in memory, and returns what stands for each wanted node. */
    List<Node> addTo(GraphBuilder graph, FusedOp op, UnaryOperator<Node> copies) {
        Subgraph subgraph = items.subgraph();
        List<Node> operands = subgraph.operands().stream()
                .map(operand -> items.arranged(operand, subgraph.rebuild(operand, graph, copies)))
                .toList();
        graph.setOrigin(members().getLast().origin());
        Node fused = graph.add(op, operands);
        List<Node> results = new ArrayList<>();
        for (Node node : wanted) {
            Node result = wanted.size() == 1 ? fused : fused.result(results.size());
            List<Integer> partial =
                    result.axes().subList(0, outputs.get(results.size()).partialAxes());
            if (result.shape().elementCount() > node.shape().elementCount() || result.dtype() != node.dtype()) {
                graph.setOrigin(node.origin());
                result = result.reduce(reducerOf(node), partial, node.dtype());
            }
            results.add(result.reshape(node.shape()));
        }
        return results;
    }

    private Optional<Written> write(Mapping mapping) {
        FusedOp op = opOf(mapping, items.folds() ? batch.length(0) : 0);
        List<View> results = new ArrayList<>();
        for (TensorType type : op.typesFor(batch)) {
            Buffer buffer =
                    new Buffer(-2 - results.size(), type.dtype(), type.shape().elementCount(), false);
            results.add(View.dense(buffer, type.shape()));
        }
        return KernelWriter.write(op.taskOf(inputs, results), mapping, use)
                .filter(kernel -> kernel.arrays().size() + kernel.numbers().size() <= MAX_ARGUMENT_FIELDS
                        && (kernel.arrays().size() + 1) * (batch.rank() + 3)
                                <= SharedConstant.FUSED_NEST_FIELDS.value());
    }

    private void add(List<Outcome> outcomes, Mapping given, Written whole, double jobs) {
        Mapping narrow = Mappings.narrowed(given);
        Written inOneWarp = whole.withSharedBytes(whole.sharedBytes() / (given.items() / narrow.items()));
        // Smaller blocks waste less of a multiprocessor's shared memory.
        boolean narrows = 4 * estimates.residentTeams(inOneWarp, narrow) > 5 * estimates.residentTeams(whole, given);
        Mapping mapping = narrows ? narrow : given;
        Written kernel = narrows ? inOneWarp : whole;
        if (estimates.residentBlocks(kernel, mapping) > 0) {
            boolean isSound =
                    estimates.spills(kernel, mapping) == 0 && kernel.instructions() <= Estimates.MAX_INSTRUCTIONS;
            // Long spans would suit a full launch, but leave a job that comes alone too few teams.
            FusedOp op = spansFor(estimates.residentTeams(kernel, mapping))
                    .mapToObj(span -> opOf(mapping, span))
                    .min(Comparator.comparingDouble(each -> nanosOf(each, kernel, 1)))
                    .orElseThrow();
            boolean isLong = kernel.instructions() > Estimates.CACHED_INSTRUCTIONS;
            outcomes.add(new Outcome(mapping, op.span(), nanosOf(op, kernel, jobs), isSound, isLong));
        }
    }

    /** The whole folded axis, and the spans that give whole waves of teams. */
    private LongStream spansFor(long resident) {
        if (!items.folds()) {
            return LongStream.of(0);
        }
        long length = batch.length(0);
        long others = items.count() / length;
        return LongStream.rangeClosed(0, items.needsOneSpan() ? 0 : MAX_WAVES)
                .map(waves -> Math.ceilDiv(length, Math.clamp(waves * resident / others, 1, length)));
    }

    /** Partial results are read again, by a kernel of their own. */
    private double nanosOf(FusedOp op, Written kernel, double jobs) {
        List<TensorType> types = op.typesFor(batch);
        double bytes = Estimates.readBytesOf(items.subgraph());
        double afterwards = 0;
        for (int output = 0; output < types.size(); output++) {
            double size = (double) types.get(output).sizeBytes();
            bytes += size * wasteOf(outputs.get(output), types.get(output));
            if (size > (double) wanted.get(output).type().sizeBytes()) {
                afterwards += estimates.nanosOf(size) + CostModel.KERNEL_NANOS / jobs;
            }
        }
        if (!op.mapping().isTiled() && items.isInterleaved()) {
            bytes *= Estimates.wasteOfRuns((long) op.mapping().sharers()
                    * items.largestOperand().dtype().sizeBytes());
        }
        bytes *= items.wasteOfFolding();
        double teams = op.span() == 0
                ? (double) kernel.nest().count(1)
                : (double) items.count() / (double) batch.length(0) * (double) Math.ceilDiv(batch.length(0), op.span());
        return estimates.nanosOf(kernel, op.mapping(), op.span(), teams * jobs, bytes * jobs) / jobs + afterwards;
    }

    /** Neighbouring items' partial results lie far apart, if the axis that they differ in is among those to be folded. */
    private static double wasteOf(FusedOp.Output output, TensorType type) {
        int last = output.places().isEmpty() ? 0 : output.places().getLast();
        boolean isScattered =
                last < output.partialAxes() && output.places().stream().anyMatch(place -> place > last);
        return isScattered
                ? Estimates.wasteOfRuns(
                        output.shape().elementCount() * type.dtype().sizeBytes())
                : 1;
    }

    private FusedOp opOf(Mapping mapping, long span) {
        boolean isFinal = span > 0 && span == batch.length(0);
        List<FusedOp.Output> typed = IntStream.range(0, outputs.size())
                .mapToObj(index -> {
                    FusedOp.Output output = outputs.get(index);
                    return isFinal
                                    && output.partialAxes() == 1
                                    && program.folded().contains(index)
                            ? new FusedOp.Output(wanted.get(index).dtype(), output.shape(), output.places(), 1)
                            : output;
                })
                .toList();
        return new FusedOp(
                kind, program, typed, mapping, span, estimates, items.subgraph().origins());
    }

    /** The axes of the batch that a kernel folds come before its own. */
    private FusedOp.Output outputOf(Node node) {
        List<Axis> partial = items.batch().stream()
                .filter(axis -> axis.folders().containsKey(node))
                .toList();
        Node kernel = Grouping.kernelOf(node);
        List<Integer> places = items.batch().stream()
                .map(axis -> partial.contains(axis) ? partial.indexOf(axis) : partial.size() + axis.placeIn(kernel))
                .toList();
        return new FusedOp.Output(
                items.dtypeOf(node), items.shapeOf(node).prependOnes(partial.size()), places, partial.size());
    }

    private static Reducer reducerOf(Node node) {
        return node.op() instanceof ReduceOp.Reduce reduce ? reduce.reducer() : Reducer.SUM;
    }

    private static Kind kindOf(Subgraph subgraph) {
        List<Node> members = subgraph.members();
        if (Grouping.isElementWise(members)) {
            return Kind.LOOP;
        }
        if (members.stream().anyMatch(member -> member.op() instanceof SignalOp.Transform)) {
            return Kind.SPECTRUM;
        }
        if (members.stream()
                .anyMatch(member -> member.op() instanceof Matmul || member.op() instanceof Decomposition)) {
            return Kind.ITEM;
        }
        return isPairing(subgraph) ? Kind.PAIRS : Kind.ROW;
    }

    /** Whether it goes through far more elements than it reads. */
    static boolean isPairing(Subgraph subgraph) {
        return endOfPairs(subgraph) > 0;
    }

    /** The place among the members after the last reduction that does, or 0. */
    static int endOfPairs(Subgraph subgraph) {
        double read = Estimates.readBytesOf(subgraph);
        List<Node> members = subgraph.members();
        return IntStream.rangeClosed(1, read > 0 ? members.size() : 0)
                .filter(end -> members.get(end - 1).op() instanceof ReduceOp.Reduce
                        && (double) members.get(end - 1).input(0).type().sizeBytes() > 2 * MIN_PAIRING * read)
                .max()
                .orElse(0);
    }
}
