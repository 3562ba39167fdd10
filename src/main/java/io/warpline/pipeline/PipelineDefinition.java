package io.warpline.pipeline;

import io.warpline.ops.Integers;
import io.warpline.ops.Param;
import io.warpline.ops.Routine;
import io.warpline.problem.NameRule;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline as its document has it. The operations that its steps name have not been looked up.
 *
 * @param defaults of its parameters
 * @param attachmentCount how many tensors its own steps have in the place of a reference
 * @param integers with NumPy's, it computes so whoever calls it
 */
public record PipelineDefinition(
        String name,
        String summary,
        List<Input> inputs,
        Map<String, String> defaults,
        List<Step> steps,
        List<Output> outputs,
        int attachmentCount,
        Integers integers) {
    public static final int MAX_STEPS = 10_000;
    public static final int MAX_OUTPUTS = 1024;

    /** The inputs, and the tensors that are written or named in steps. */
    public static final int MAX_TENSORS = 4096;

    static final Pattern PARAMETER = Pattern.compile("\\$(\\w+)");

    /**
     * An input, and what it must be.
     *
     * @param shape with -1 for any length
     */
    public record Input(
            String name, @Nullable DType dtype, @Nullable List<Long> shape) {
        /** {@code givenDtype} is null for bare numbers. */
        public void check(@Nullable DType givenDtype, Shape given) {
            if (dtype != null && givenDtype != null && dtype != givenDtype) {
                throw Problem.invalid("The input '%s' must be %s, but is %s.", name, dtype.label(), givenDtype.label());
            }
            if (shape != null && !fits(shape, given)) {
                throw Problem.invalid(
                        "The input '%s' must have shape %s, where -1 is any length, but has shape %s.",
                        name, shape, given);
            }
        }

        private static boolean fits(List<Long> lengths, Shape given) {
            return lengths.size() == given.rank()
                    && IntStream.range(0, given.rank())
                            .allMatch(axis -> lengths.get(axis) == -1 || lengths.get(axis) == given.length(axis));
        }
    }

    /** What a step is given for an input. */
    public sealed interface Argument {}

    /** An input, a step, {@code step.output} or {@code $parameter}. */
    public record Reference(String text) implements Argument {}

    /** A tensor that is written in the step, or a stored one that it names. */
    public record Attachment(int index) implements Argument {}

    public record Scalar(Literal value) implements Argument {}

    /**
     * One step.
     *
     * @param inputs by name or, if they are listed, by {@link #keyAt}
     * @param params with keys in lower case
     * @param body null unless it is a loop, whose inputs are the first values of what it carries
     */
    public record Step(
            String id,
            String op,
            Map<String, Argument> inputs,
            boolean isListed,
            Map<String, String> params,
            @Nullable Body body) {
        /** What a loop has for its {@code op}. */
        public static final String LOOP = "loop";

        public Step(String id, String op, Map<String, Argument> inputs, boolean isListed, Map<String, String> params) {
            this(id, op, inputs, isListed, params, null);
        }

        /** Itself, and then the steps within it at any depth. */
        public Stream<Step> withInner() {
            return body == null
                    ? Stream.of(this)
                    : Stream.concat(Stream.of(this), body.steps().stream().flatMap(Step::withInner));
        }
        /** What a listed input goes by until its operation is known. */
        public static String keyAt(int position) {
            return "#" + (position + 1);
        }

        /** Its inputs by the names that its routine has for them. */
        Map<String, Argument> inputsFor(Routine callee) {
            if (!isListed) {
                return inputs;
            }
            Map<String, Argument> named = HashMap.newHashMap(inputs.size());
            inputs.forEach((key, input) -> named.put(callee.inputAt(Integer.parseInt(key.substring(1)) - 1), input));
            return named;
        }

        /** The names after a dollar sign, in lower case. */
        public Stream<String> usedParameters() {
            List<String> texts = new ArrayList<>(params.values());
            for (Argument input : inputs.values()) {
                if (input instanceof Reference(String text)) {
                    texts.add(text);
                }
            }
            if (body != null) {
                texts.addAll(body.next().values());
                Stream.ofNullable(body.condition()).forEach(texts::add);
            }
            texts.removeIf(text -> !text.contains("$"));
            return texts.isEmpty()
                    ? Stream.empty()
                    : texts.stream()
                            .flatMap(text -> PARAMETER.matcher(text).results())
                            .map(use -> Names.lower(use.group(1)));
        }
    }

    /**
     * What a loop repeats. Its steps can read the carried values, and whatever the loop itself could.
     *
     * @param condition a reference that must be true for a trip to be taken, or null
     * @param next for some of the carried values, a reference to what replaces it after each trip
     */
    public record Body(List<Step> steps, @Nullable String condition, Map<String, String> next) {}

    public record Output(String name, String from) {}

    public PipelineDefinition {
        Set<String> names = new HashSet<>();
        inputs.forEach(input -> claim(names, "input", input.name()));
        claim(names, "", steps);
        Set<String> outputNames = new HashSet<>();
        outputs.forEach(output -> claim(outputNames, "output", output.name()));
        for (String parameter : defaults.keySet()) {
            if (Routine.OPTION_NAMES.contains(NameRule.PARAMETER.check("parameter", parameter))) {
                throw Problem.invalid("A parameter cannot be named '%s', which is an option of every job.", parameter);
            }
        }
    }

    PipelineDefinition with(Integers other) {
        return new PipelineDefinition(name, summary, inputs, defaults, steps, outputs, attachmentCount, other);
    }

    /** Those within loops too, in the order in which they are written. */
    public Stream<Step> allSteps() {
        return steps.stream().flatMap(Step::withInner);
    }

    /** Those of them that are no loops, each by its id after those of the loops around it. */
    public Map<String, Step> calls() {
        Map<String, Step> calls = new LinkedHashMap<>();
        addCalls(steps, "", calls);
        return calls;
    }

    public List<String> inputNames() {
        return inputs.stream().map(Input::name).toList();
    }

    public List<String> outputNames() {
        return outputs.stream().map(Output::name).toList();
    }

    /** They are text, which each step that uses one reads in its own way. */
    public List<Param<?>> params() {
        return defaults.entrySet().stream()
                .<Param<?>>map(entry -> Param.of(
                                entry.getKey(), "any", "Stands for $" + entry.getKey() + " in the steps.", text -> text)
                        .byDefault(entry.getValue()))
                .toList();
    }

    private static void addCalls(List<Step> steps, String prefix, Map<String, Step> calls) {
        for (Step step : steps) {
            Body body = step.body();
            if (body == null) {
                calls.put(prefix + step.id(), step);
            } else {
                addCalls(body.steps(), prefix + step.id() + ".", calls);
            }
        }
    }

    /** The names within a loop are free again after it. A carried value may hide an outer name. */
    private static void claim(Set<String> taken, String prefix, List<Step> steps) {
        for (Step step : steps) {
            try {
                claim(taken, "step", step.id());
                Body body = step.body();
                if (body != null) {
                    List<String> carried = step.inputs().keySet().stream()
                            .filter(name -> taken.add(NameRule.LOCAL.check("carried value", name)))
                            .toList();
                    claim(taken, prefix + step.id() + ".", body.steps());
                    carried.forEach(taken::remove);
                    body.steps().forEach(inner -> taken.remove(inner.id()));
                }
            } catch (Problem problem) {
                throw problem.inStep(prefix + step.id());
            }
        }
    }

    private static void claim(Set<String> taken, String kind, String name) {
        if (!taken.add(NameRule.LOCAL.check(kind, name))) {
            throw Problem.invalid("The name '%s' is used twice. Give this %s another.", name, kind);
        }
    }
}
