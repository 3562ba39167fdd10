package io.warpline.ops;

import static java.util.Objects.requireNonNull;

import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pipeline whose steps have found their routines. Equal pipelines share their plans, so their jobs can merge. */
public final class Pipeline extends Routine {
    /** How JSON quotes these numbers. */
    private static final Set<String> NON_FINITE = Set.of("NaN", "Infinity", "-Infinity");

    /** Bounds a parameter that nested pipelines repeat. */
    private static final int MAX_PARAMETER_LENGTH = 4096;

    private final PipelineDefinition definition;
    private final List<Routine> callees;
    private final List<String> inputs;
    private final int stepCount;
    private final int attachmentCount;
    private final int hash;

    /** {@code callees} has the routine of each step. Their attachments follow the pipeline's own, in that order. */
    public Pipeline(PipelineDefinition definition, List<Routine> callees) {
        this.definition = definition;
        this.callees = List.copyOf(callees);
        this.inputs = definition.inputNames();
        this.stepCount = callees.stream().mapToInt(Routine::stepCount).sum();
        this.attachmentCount = definition.attachmentCount()
                + callees.stream().mapToInt(Routine::attachmentCount).sum();
        this.hash = Objects.hash(definition, callees);
        requireSteps(callees);
        if (inputs.size() + attachmentCount > PipelineDefinition.MAX_TENSORS) {
            throw Problem.tooLarge(
                    "With the pipelines that it calls, a pipeline may have up to %d tensors.",
                    PipelineDefinition.MAX_TENSORS);
        }
    }

    /** Throws a {@link Problem} if these routines have too many steps for one job. */
    public static void requireSteps(List<Routine> callees) {
        if (callees.stream().mapToInt(Routine::stepCount).sum() > PipelineDefinition.MAX_STEPS) {
            throw Problem.tooLarge(
                    "With the pipelines that it calls, a pipeline may have up to %d steps.",
                    PipelineDefinition.MAX_STEPS);
        }
    }

    @Override
    public String name() {
        return definition.name();
    }

    @Override
    public List<String> inputs() {
        return inputs;
    }

    @Override
    public List<Param<?>> params() {
        return definition.params();
    }

    @Override
    public List<String> outputs() {
        return definition.outputNames();
    }

    @Override
    public String inputNamed(String given) {
        return Names.matchExactly("input of " + name(), given, inputs);
    }

    /** The declared dtype, or else the one that a step needs. Bare numbers are never complex. */
    @Override
    public Optional<DType> bareDtype(String input) {
        DType declared = definition.inputs().get(inputs.indexOf(input)).dtype();
        if (declared != null) {
            return Optional.of(declared.realPart());
        }
        var reference = new PipelineDefinition.Reference(input);
        return IntStream.range(0, callees.size())
                .boxed()
                .flatMap(step -> {
                    Routine callee = callees.get(step);
                    return definition.steps().get(step).inputs().entrySet().stream()
                            .filter(given -> given.getValue().equals(reference))
                            .flatMap(given -> callee.inputs().stream().filter(given.getKey()::equalsIgnoreCase))
                            .flatMap(name -> callee.bareDtype(name).stream());
                })
                .findFirst();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Pipeline pipeline
                        && definition.equals(pipeline.definition)
                        && callees.equals(pipeline.callees));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    int attachmentCount() {
        return attachmentCount;
    }

    @Override
    int stepCount() {
        return stepCount;
    }

    /** The text that it keeps, in characters. */
    int textLength() {
        return Stream.concat(
                        Stream.of(definition.defaults()),
                        definition.steps().stream().map(PipelineDefinition.Step::params))
                .flatMap(params -> params.values().stream())
                .mapToInt(String::length)
                .sum();
    }

    @Override
    Map<String, Graph.Source> addTo(
            Graph graph, @Nullable String step, Map<String, String> arguments, List<Graph.Source> sources) {
        checkArguments(arguments, step == null);
        Scope scope = new Scope(arguments, sources);
        for (int index = 0; index < inputs.size(); index++) {
            graph.demand(new Graph.Demand(step, definition.inputs().get(index), sources.get(index)));
            scope.known.put(inputs.get(index), sources.get(index));
        }
        for (int index = 0; index < callees.size(); index++) {
            PipelineDefinition.Step own = definition.steps().get(index);
            String path = step == null ? own.id() : step + "." + own.id();
            try {
                scope.run(graph, path, own, callees.get(index));
            } catch (Problem problem) {
                throw problem.inStep(path);
            }
        }
        Map<String, Graph.Source> made = new LinkedHashMap<>();
        definition.outputs().forEach(output -> made.put(output.name(), scope.find(output.from())));
        return made;
    }

    /** What the names in one run of the pipeline stand for. */
    private final class Scope {
        final Map<String, Graph.Source> known = new LinkedHashMap<>();
        private final Map<String, String> values = new HashMap<>(definition.defaults());
        private final List<Graph.Source> attachments;
        private int usedAttachments = definition.attachmentCount();

        Scope(Map<String, String> arguments, List<Graph.Source> sources) {
            values.putAll(arguments);
            attachments = sources.subList(inputs.size(), sources.size());
        }

        void run(Graph graph, String path, PipelineDefinition.Step step, Routine callee) {
            List<Graph.Source> sources = new ArrayList<>();
            callee.inOrder(step.inputs()).forEach(argument -> sources.add(sourceOf(argument)));
            sources.addAll(attachments.subList(usedAttachments, usedAttachments + callee.attachmentCount()));
            usedAttachments += callee.attachmentCount();
            Map<String, String> arguments = new HashMap<>(step.params());
            arguments.replaceAll((_, text) -> substitute(text));
            callee.addTo(graph, path, arguments, sources).forEach((output, source) -> {
                known.put(step.id() + "." + output, source);
                if (output.equals("result") || callee.outputs().equals(List.of(output))) {
                    known.put(step.id(), source);
                }
            });
        }

        Graph.Source find(String reference) {
            Graph.Source source = known.get(reference);
            if (source != null) {
                return source;
            }
            if (NON_FINITE.contains(reference)) {
                return new Graph.Scalar(Double.parseDouble(reference));
            }
            if (reference.startsWith("$")) {
                return numberOf(reference);
            }
            List<String> outputs = known.keySet().stream()
                    .filter(name -> name.startsWith(reference + "."))
                    .toList();
            throw outputs.isEmpty()
                    ? Names.unknown(Code.INVALID_ARGUMENT, "input or earlier step", reference, known.keySet())
                    : Problem.invalid(
                            "The step '%s' has several outputs. Name one of: %s.",
                            reference, String.join(", ", outputs));
        }

        private Graph.Source sourceOf(PipelineDefinition.Argument argument) {
            return switch (argument) {
                case PipelineDefinition.Reference(String text) -> find(text);
                case PipelineDefinition.Attachment(int index) -> attachments.get(index);
                case PipelineDefinition.Scalar(double value) -> new Graph.Scalar(value);
            };
        }

        private Graph.Source numberOf(String reference) {
            String text = substitute(reference);
            try {
                return new Graph.Scalar(Param.real(text));
            } catch (NumberFormatException e) {
                throw Problem.invalid(
                        "As an input, %s must be one number, but is %s.",
                        Problem.quote(reference), Problem.quote(text));
            }
        }

        private String substitute(String text) {
            int[] length = {text.length()};
            return PipelineDefinition.PARAMETER.matcher(text).replaceAll(use -> {
                String value = requireNonNull(values.get(Names.match(
                        "parameter of " + name(),
                        use.group(1),
                        List.copyOf(definition.defaults().keySet()))));
                length[0] += value.length();
                if (length[0] > MAX_PARAMETER_LENGTH) {
                    throw Problem.invalid(
                            "With its values filled in, %s has more than %d characters.",
                            Problem.quote(text), MAX_PARAMETER_LENGTH);
                }
                return Matcher.quoteReplacement(value);
            });
        }
    }
}
