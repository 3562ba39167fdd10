package io.warpline.compiler;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Node;
import io.warpline.ops.Arguments;
import io.warpline.ops.BareNumbers;
import io.warpline.ops.Call;
import io.warpline.ops.Integers;
import io.warpline.ops.Operation;
import io.warpline.ops.Results;
import io.warpline.pipeline.Calls;
import io.warpline.pipeline.InputType;
import io.warpline.pipeline.ParamText;
import io.warpline.pipeline.PipelineDefinition;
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
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a job's first graph from its calls. Every call is checked, but only those that a result depends on leave anything behind. */
final class Lowering {
    /** Of all steps together. One step can have a thousand. */
    private static final int MAX_STEP_OUTPUTS = 20 * PipelineDefinition.MAX_STEPS;

    private final Calls calls;
    private final GraphBuilder builder;
    private final Feeds feeds;
    private final KnownValues known;
    private final List<Results> outputs = new ArrayList<>();
    private final JobOutputs results = new JobOutputs();
    private int stepOutputs;

    /** What each declaration's input is: a node, or bare numbers still. */
    private final List<Operand> declared = new ArrayList<>();

    private final List<Checked> checks = new ArrayList<>();

    /** Those that have started and not ended, innermost first. */
    private final Deque<LoopLowering> loops = new ArrayDeque<>();

    private final BitSet live;
    private final Graph written;
    private final Graph graph;

    /** A check, with the step that made it. {@code use} is that one's place, or that of the end of the last loop that it has left. */
    private record Checked(Graph.Check check, @Nullable String step, int use) {}

    /** What a call is given for an input. */
    private sealed interface Operand {}

    private record Typed(Node node) implements Operand {}

    /** A result that has its true length, which no step can read. */
    private record Padded(Node node, Results.Padding padding, String step) implements Operand {
        Problem refusal() {
            return Problem.invalid(
                    "The result of the step '%s' has a length that depends on the data, so it can only be an output of the job. To read it in a step, give that one the parameter 'size'.",
                    step);
        }
    }

    private record Bare(Source source, Shape shape, Digits digits) implements Operand {}

    /** Throws a {@link Problem}, which names its step, if the job is not valid. */
    Lowering(Calls calls, List<InputType> inputs) {
        this.calls = calls;
        this.builder = new GraphBuilder(2 * calls.uses().size());
        this.feeds = new Feeds(builder, inputs);
        this.known = new KnownValues(feeds::wordOf);
        this.live = calls.live();
        for (Calls.Use use : calls.uses()) {
            builder.setOrigin(outputs.size());
            while (declared.size() < use.declarations()) {
                declared.add(check(calls.declarations().get(declared.size())));
            }
            try {
                outputs.add(
                        switch (use) {
                            case Calls.OfOperation call -> lower(call);
                            case Calls.LoopStart start -> lower(start);
                            case Calls.LoopEnd end -> lower(end);
                        });
            } catch (Problem problem) {
                throw problem.inStep(use.step());
            }
        }
        if (calls.isOneOperation()) {
            outputs.getFirst().outputs().keySet().forEach(name -> deliver(name, new Source.Output(0, name)));
        } else {
            calls.results().forEach(result -> deliver(result.name(), result.source()));
        }
        this.written = builder.finish(
                results.nodes(), checks.stream().map(Checked::check).toList());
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
                results.names(),
                results.trueLengths(),
                calls.statusCount(),
                checks.stream().map(Checked::step).filter(Objects::nonNull).toList(),
                stepsOfNodes());
    }

    List<Explanation.Step> steps() {
        List<Explanation.Step> steps = new ArrayList<>();
        for (int number = 0; number < outputs.size(); number++) {
            Calls.Use use = calls.uses().get(number);
            if (use instanceof Calls.LoopStart) {
                continue;
            }
            Results made = outputs.get(number);
            SequencedMap<String, TensorType> types = new LinkedHashMap<>();
            made.outputs().forEach((name, output) -> types.put(name, output.type()));
            Map<String, Integer> axes = new HashMap<>();
            made.paddings().forEach((name, padding) -> axes.put(name, padding.axis()));
            steps.add(new Explanation.Step(idOf(use), opOf(use), types, axes));
        }
        return steps;
    }

    private Results lower(Calls.LoopStart start) {
        SequencedMap<String, Node> first = new LinkedHashMap<>();
        start.first().forEach((name, source) -> first.put(name, alone(source, name, start.integers())));
        loops.push(new LoopLowering(builder, start.trips().count(this::valueOf), first));
        return new Results(loops.getFirst().carried(), Map.of());
    }

    private Results lower(Calls.LoopEnd end) {
        LoopLowering loop = loops.pop();
        Map<String, Node> next = new HashMap<>();
        end.next().forEach((name, source) -> next.put(name, alone(source, name, end.integers())));
        loop.update(next);

        Source condition = end.condition();
        BitSet ofCondition = calls.neededFor(Stream.ofNullable(condition), end.start());
        Map<String, Supplier<Node>> statuses = new LinkedHashMap<>();
        end.statuses()
                .forEach((name, status) -> statuses.put(
                        name,
                        loop.firstFailureOf(alone(status, name, end.integers()), ofCondition.get(status.call()))));
        Deque<Supplier<Checked>> inner = new ArrayDeque<>();
        while (!checks.isEmpty() && checks.getLast().use() > end.start()) {
            Checked checked = checks.removeLast();
            Supplier<Node> flags = loop.firstFailureOf(checked.check().node(), ofCondition.get(checked.use()));
            inner.push(() -> new Checked(
                    new Graph.Check(flags.get(), checked.check().failure()), checked.step(), outputs.size()));
        }

        SequencedMap<String, Node> made =
                loop.finish(condition == null ? null : alone(condition, "while", end.integers()));
        statuses.forEach((name, status) -> made.put(name, status.get()));
        inner.forEach(checked -> checks.add(checked.get()));
        loop.check().ifPresent(check -> add(check, end));
        return new Results(made, Map.of());
    }

    /** Of the use that is being lowered. One that does not run cannot fail. */
    private void add(Graph.Check check, Calls.Use use) {
        if (live.get(outputs.size())) {
            checks.add(new Checked(check, use.step(), outputs.size()));
        }
    }

    private Node alone(Source source, String name, Integers integers) {
        return settle(operandOf(source), name, digits -> BareNumbers.alone(digits, integers));
    }

    private Results lower(Calls.OfOperation use) {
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
        Arguments arguments = use.params().parse(this::valueOf);
        BareNumbers numbers = operation.bareNumbers(arguments, typed, use.integers());
        SequencedMap<String, Node> inputs = LinkedHashMap.newLinkedHashMap(names.size());
        for (String name : names) {
            inputs.put(name, settle(operands.get(inputs.size()), name, digits -> numbers.of(name, digits)));
        }
        Results made = operation.lower(
                new Call(operation, inputs, arguments, use.integers(), builder, check -> add(check, use)));
        stepOutputs += made.outputs().size();
        if (stepOutputs > MAX_STEP_OUTPUTS) {
            throw Problem.tooLarge("The steps of a job may have up to %d outputs in all.", MAX_STEP_OUTPUTS);
        }
        return made;
    }

    private void deliver(String name, Source source) {
        Operand operand = operandOf(source);
        if (operand instanceof Padded padded) {
            builder.setOrigin(padded.node().origin());
            results.add(name, padded.node(), padded.padding());
        } else {
            results.add(name, alone(source, name, calls.integers()));
        }
    }

    private String valueOf(ParamText.Gap gap) {
        Node node = alone(gap.source(), gap.name(), Integers.NUMPY);
        return known.textOf(node)
                .orElseThrow(() -> Problem.invalid(
                        "A parameter names '@%s', which is not a real scalar that follows from lengths and numbers alone. It must come from size, full, bare numbers in steps and $parameters, through astype, add, subtract, multiply, divide, floor_divide, remainder, pow, sqrt, negative, abs, minimum and maximum.",
                        gap.name()));
    }

    private Operand outputOf(Source.Output output) {
        Results made = outputs.get(output.call());
        String step = idOf(calls.uses().get(output.call()));
        boolean isOnly =
                output.name().equals(Source.Output.ONLY) && made.outputs().size() == 1;
        String name = isOnly ? made.outputs().firstEntry().getKey() : output.name();
        Node node = made.outputs().get(name);
        if (node == null) {
            throw made.outputs().isEmpty()
                    ? Problem.invalid("The step '%s' has no outputs.", step)
                    : Problem.invalid(
                            "The outputs of the step '%s' run from %s.a to %s.%s. Name one of those.",
                            step, step, step, made.outputs().lastEntry().getKey());
        }
        Results.Padding padding = made.paddings().get(name);
        return padding == null ? new Typed(node) : new Padded(node, padding, step);
    }

    private Operand operandOf(Source source) {
        return switch (source) {
            case Source.Output output -> outputOf(output);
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

    private Node settle(Operand operand, String name, Function<Digits, BareNumbers.Reading> rule) {
        if (operand instanceof Typed(Node node)) {
            return node;
        }
        if (operand instanceof Padded padded) {
            throw padded.refusal();
        }
        Bare bare = (Bare) operand;
        BareNumbers.Reading reading = rule.apply(bare.digits());
        DType dtype = reading.dtype();
        if (dtype.isInexact() && reading.rounds()) {
            return feeds.roundedNodeOf(bare.source(), dtype);
        }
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
                case Padded padded -> throw padded.refusal();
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
            for (Node output : outputs.get(number).outputs().values()) {
                if (output.id() >= 0 && !output.inputs().isEmpty() && found[output.id()] == null) {
                    found[output.id()] = steps[number];
                }
            }
        });
        return Arrays.asList(found);
    }

    private static String idOf(Calls.Use use) {
        return Objects.requireNonNullElse(use.step(), opOf(use));
    }

    private static String opOf(Calls.Use use) {
        return use instanceof Calls.OfOperation call ? call.operation().name() : PipelineDefinition.Step.LOOP;
    }
}
