package io.warpline.compiler;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.pipeline.Calls;
import io.warpline.pipeline.InputType;
import io.warpline.pipeline.Source;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Buffer;
import io.warpline.plan.Explanation;
import io.warpline.plan.Plan;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Digits;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds a job's first graph from its calls. Every call is checked, but only those that a result depends on leave anything behind. */
final class Lowering {
    private final Calls calls;
    private final GraphBuilder builder;
    private final Feeds feeds;
    private final List<List<Node>> outputs = new ArrayList<>();

    /** What each declaration's input is: a node, or bare numbers still. */
    private final List<Operand> declared = new ArrayList<>();

    private final List<Graph.Check> checks = new ArrayList<>();
    private final List<String> checkedSteps = new ArrayList<>();
    private final BitSet live;
    private final Graph written;
    private final Graph graph;

    /** What a call is given for an input. */
    private sealed interface Operand {}

    private record Typed(Node node) implements Operand {}

    private record Bare(Source source, Shape shape, Digits digits) implements Operand {}

    /** Throws a {@link Problem}, which names its step, if the job is not valid. */
    Lowering(Calls calls, List<InputType> inputs) {
        this.calls = calls;
        this.builder = new GraphBuilder(2 * calls.uses().size());
        this.feeds = new Feeds(builder, inputs);
        this.live = calls.live();
        for (Calls.Use use : calls.uses()) {
            builder.setOrigin(outputs.size());
            while (declared.size() < use.declarations()) {
                declared.add(check(calls.declarations().get(declared.size())));
            }
            try {
                outputs.add(lower(use, live.get(outputs.size())));
            } catch (Problem problem) {
                throw problem.inStep(use.step());
            }
        }
        List<Node> results = calls.results().stream()
                .map(result -> settle(operandOf(result.source()), result.name(), _ -> DType.FLOAT64))
                .toList();
        this.written = builder.finish(results, checks);
        this.graph = feeds.renumber(written);
    }

    /** It has no trace of the job's names, of the order of its steps and inputs, or of the values of its numbers. */
    Graph graph() {
        return graph;
    }

    /** {@code plan} is that of an equal graph. */
    BoundPlan bind(Plan plan) {
        List<BoundPlan.Feed> unread = feeds.unread();
        return new BoundPlan(
                plan,
                feeds.read(),
                unread,
                Buffer.totalBytes(plan.uploads()) + feeds.sizeBytes(unread),
                feeds.numbers(),
                calls.results().stream().map(Calls.Result::name).toList(),
                calls.statusCount(),
                List.copyOf(checkedSteps),
                stepsOfNodes());
    }

    List<Explanation.Step> steps() {
        List<Explanation.Step> steps = new ArrayList<>();
        for (Calls.Use use : calls.uses()) {
            List<String> names = use.operation().outputs();
            SequencedMap<String, TensorType> types = new LinkedHashMap<>();
            outputs.get(steps.size())
                    .forEach(output -> types.put(
                            types.size() < names.size() ? names.get(types.size()) : Operation.STATUS, output.type()));
            steps.add(new Explanation.Step(idOf(use), use.operation().name(), types));
        }
        return steps;
    }

    private List<Node> lower(Calls.Use use, boolean runs) {
        Operation operation = use.operation();
        List<String> names = operation.inputs();
        List<Operand> operands = new ArrayList<>(names.size());
        Map<String, DType> typed = new HashMap<>();
        for (String name : names) {
            operands.add(operandOf(use.sources().get(operands.size())));
            if (operands.getLast() instanceof Typed(Node node)) {
                typed.put(name, node.dtype());
            }
        }
        List<Node> inputs = new ArrayList<>(names.size());
        for (String name : names) {
            inputs.add(settle(operands.get(inputs.size()), name, digits -> operation.bareDtype(name, digits, typed)));
        }
        return operation.lower(new Call(operation, inputs, use.arguments(), check -> {
            if (runs) {
                checks.add(check);
                Optional.ofNullable(use.step()).ifPresent(checkedSteps::add);
            }
        }));
    }

    private Operand operandOf(Source source) {
        return switch (source) {
            case Source.Output output -> new Typed(outputs.get(output.call()).get(output.index()));
            case Source.Declared(int number) -> declared.get(number);
            case Source.Scalar scalar ->
                new Bare(source, Shape.of(), scalar.value().digits());
            case Source.Input input -> {
                InputType type = feeds.typeOf(input);
                yield type.digits() == null
                        ? new Typed(feeds.nodeOf(input, type.type().dtype()))
                        : new Bare(source, type.type().shape(), type.digits());
            }
        };
    }

    private Node settle(Operand operand, String name, Function<Digits, DType> rule) {
        if (operand instanceof Typed(Node node)) {
            return node;
        }
        Bare bare = (Bare) operand;
        DType dtype = rule.apply(bare.digits());
        if (dtype.isInexact() && !bare.digits().fitFloat()) {
            throw Problem.invalid(
                    "The input %s has a whole number that would lose digits as a float. Give it a dtype, as in {\"dtype\": \"int64\", \"data\": ...}.",
                    Problem.quote(
                            bare.source() instanceof Source.Input input
                                            && !input.name().isEmpty()
                                    ? input.name()
                                    : name));
        }
        return feeds.nodeOf(bare.source(), dtype);
    }

    /** Bare numbers take the declared dtype. They have no imaginary parts. */
    private Operand check(Calls.Declaration declaration) {
        Operand operand = operandOf(declaration.source());
        DType dtype = declaration.declared().dtype();
        try {
            switch (operand) {
                case Typed(Node node) -> declaration.declared().check(node.dtype(), node.shape());
                case Bare bare -> declaration.declared().check(null, bare.shape());
            }
            return operand instanceof Bare bare && dtype != null
                    ? new Typed(feeds.nodeOf(bare.source(), dtype.realPart()).as(dtype))
                    : operand;
        } catch (Problem problem) {
            throw problem.inStep(declaration.step());
        }
    }

    /** A node works for the step that made it. If that one does not run, it works for the first that does and has it as an output. */
    private List<BoundPlan.@Nullable Step> stepsOfNodes() {
        BoundPlan.@Nullable Step[] steps = new BoundPlan.Step[outputs.size()];
        live.stream()
                .forEach(number -> steps[number] =
                        new BoundPlan.Step(number, idOf(calls.uses().get(number))));
        BoundPlan.@Nullable Step[] found = new BoundPlan.Step[written.nodes().size()];
        for (Node node : written.nodes()) {
            if (!node.inputs().isEmpty() && !(node.op() instanceof ArrayOp.Argument)) {
                found[node.id()] = steps[node.origin()];
            }
        }
        live.stream().forEach(number -> {
            for (Node output : outputs.get(number)) {
                if (output.id() >= 0 && !output.inputs().isEmpty() && found[output.id()] == null) {
                    found[output.id()] = steps[number];
                }
            }
        });
        return Arrays.asList(found);
    }

    private static String idOf(Calls.Use use) {
        return Objects.requireNonNullElse(use.step(), use.operation().name());
    }
}
