package io.warpline.ops;

import static java.util.Objects.requireNonNull;

import io.warpline.plan.Explanation;
import io.warpline.plan.Expression;
import io.warpline.plan.Formula;
import io.warpline.plan.Plan;
import io.warpline.plan.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lowers the nodes of a graph, one after another, into one plan. */
final class GraphLowering {
    /** What the inputs of one node may bring into a fused kernel. The node itself adds a few constants. */
    private static final int MAX_FUSED_CONSTANTS = Formula.MAX_CONSTANTS - 4;

    /** Bounds the time to compile, also when each step reads the one before it twice. */
    private static final int MAX_FUSED_NODES = 64;

    private final Graph graph;
    private final PlanBuilder plan;
    private final List<InputType> inputs;
    private final Map<Graph.Source, Operand> operands = new HashMap<>();

    GraphLowering(Graph graph, PlanBuilder plan, List<InputType> inputs) {
        this.graph = graph;
        this.plan = plan;
        this.inputs = inputs;
    }

    /** The plan of a whole job, which can also be split. */
    static Plan whole(Graph graph, Capabilities capabilities, List<InputType> inputs) {
        return explain(graph, capabilities, inputs).plan();
    }

    static Explanation explain(Graph graph, Capabilities capabilities, List<InputType> inputs) {
        List<Explanation.Step> steps = new ArrayList<>();
        List<List<String>> coverage = new ArrayList<>();
        PlanBuilder plan = new PlanBuilder(capabilities);
        GraphLowering lowering = new GraphLowering(graph, plan, inputs);
        List<Outline.Node> nodes = new ArrayList<>();
        for (Graph.Node node : graph.nodes()) {
            node.demands().forEach(lowering::check);
            try {
                Call call = lowering.call(nodes.size(), false);
                nodes.add(new Outline.Node(
                        call.batches(),
                        lowering.bind(nodes.size(), node.operation().lower(call))));
            } catch (Problem problem) {
                throw problem.inStep(node.step());
            }
            SequencedMap<String, TensorType> types = new LinkedHashMap<>();
            node.operation()
                    .outputs()
                    .forEach(name -> types.put(name, nodes.getLast().outputs().get(types.size())));
            steps.add(new Explanation.Step(
                    Objects.requireNonNullElse(node.step(), node.operation().name()),
                    node.operation().name(),
                    types));
            coverage.addAll(Collections.nCopies(
                    plan.stepCount() - coverage.size(), List.of(steps.getLast().id())));
        }
        graph.results()
                .forEach(result -> plan.output(result.name(), lowering.view(result.source()), result.isStatus()));
        List<InputType> settled =
                IntStream.range(0, inputs.size()).mapToObj(lowering::settled).toList();
        coverage.addAll(Collections.nCopies(
                plan.stepCount() - coverage.size(), List.of(steps.getLast().id())));
        return new Explanation(plan.build(new Outline(graph, capabilities, settled, nodes), null), steps, coverage);
    }

    /** Begins a node, whose sources must have been bound. */
    Call call(int index, boolean isPart) {
        Graph.Node node = graph.nodes().get(index);
        DType bare =
                InputType.bareBeside(node.sources().stream().map(this::dtypeOf).filter(Objects::nonNull));
        List<Operand> given = new ArrayList<>();
        for (String name : node.operation().inputs()) {
            given.add(operand(
                    node.sources().get(given.size()),
                    node.operation().bareDtype(name).orElse(bare)));
        }
        limitFusion(given);
        plan.beginNode(index, node.step());
        return new Call(
                node.operation(),
                plan,
                given,
                node.arguments(),
                new Batches(given.stream()
                        .map(operand -> operand.elements().shape())
                        .toList()),
                isPart);
    }

    /** Makes these a node's outputs, and returns their types. */
    List<TensorType> bind(int node, List<Expression> outputs) {
        List<TensorType> types = new ArrayList<>();
        for (Expression output : outputs) {
            Operand operand = new Operand(output);
            operands.put(new Graph.Output(node, types.size()), operand);
            types.add(operand.type());
        }
        return types;
    }

    View view(Graph.Source source) {
        return operand(source, DType.FLOAT64).view(plan);
    }

    /** An input enters the plan when it is first read. */
    private Operand operand(Graph.Source source, DType bare) {
        return switch (source) {
            case Graph.Scalar(double value) -> new Operand(constant(value, bare));
            case Graph.Output output -> requireNonNull(operands.get(output));
            case Graph.Input(int position) ->
                operands.computeIfAbsent(source, _ -> {
                    InputType input = inputs.get(position);
                    return new Operand(plan.input(
                            position,
                            input.origin() == InputType.Origin.BARE
                                    ? InputType.sent(
                                            new TensorType(bare, input.type().shape()))
                                    : input));
                });
        };
    }

    private InputType settled(int position) {
        TensorType type = operand(new Graph.Input(position), DType.FLOAT64).type();
        return inputs.get(position).origin() == InputType.Origin.BARE ? InputType.sent(type) : inputs.get(position);
    }

    /** Null for bare numbers. */
    private @Nullable DType dtypeOf(Graph.Source source) {
        boolean isBare = source instanceof Graph.Scalar
                || (source instanceof Graph.Input(int position)
                        && inputs.get(position).origin() == InputType.Origin.BARE);
        return isBare ? null : operand(source, DType.FLOAT64).elements().dtype();
    }

    private void check(Graph.Demand demand) {
        Shape shape = demand.source() instanceof Graph.Input(int position)
                ? inputs.get(position).type().shape()
                : operand(demand.source(), DType.FLOAT64).elements().shape();
        try {
            demand.declared().check(dtypeOf(demand.source()), shape);
        } catch (Problem problem) {
            throw problem.inStep(demand.step());
        }
    }

    /** Computes the largest inputs until the rest fit one kernel. */
    private void limitFusion(List<Operand> given) {
        List<Operand> largestFirst = given.stream()
                .sorted(Comparator.comparingInt(
                        operand -> -Formula.sizeOf(List.of(operand.elements())).nodes()))
                .toList();
        for (Operand operand : largestFirst) {
            Formula.Size size =
                    Formula.sizeOf(given.stream().map(Operand::elements).toList());
            if (size.operands() <= Formula.MAX_OPERANDS
                    && size.constants() <= MAX_FUSED_CONSTANTS
                    && size.nodes() <= MAX_FUSED_NODES) {
                return;
            }
            operand.view(plan);
        }
    }

    private static Expression constant(double value, DType dtype) {
        MemorySegment element = MemorySegment.ofArray(new byte[dtype.sizeBytes()]);
        Elements.put(element, dtype, 0, value, 0);
        double held = Elements.real(element, dtype, 0);
        if (dtype.isInexact() ? Double.isFinite(value) && !Double.isFinite(held) : held != value) {
            throw Problem.invalid(
                    "The number %s is read as %s here, which cannot hold it. Give it a dtype that can.",
                    value, dtype.label());
        }
        return new Expression.Constant(dtype, held);
    }
}
