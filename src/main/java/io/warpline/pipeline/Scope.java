package io.warpline.pipeline;

import static java.util.Objects.requireNonNull;

import io.warpline.ops.ColumnNames;
import io.warpline.ops.Integers;
import io.warpline.ops.Operation;
import io.warpline.ops.Routine;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** What the names in one run of a pipeline stand for, while its steps are written out. */
final class Scope {
    /** How JSON quotes these numbers. */
    private static final Set<String> NON_FINITE = Set.of("NaN", "Infinity", "-Infinity");

    /** Bounds a parameter that nested pipelines repeat. */
    private static final int MAX_PARAMETER_LENGTH = 4096;

    /** A parameter of the pipeline, or the value of a step. */
    private static final Pattern PLACEHOLDER = Pattern.compile(PipelineDefinition.PARAMETER + "|@([\\w-]+)");

    private final Calls calls;
    private final Pipeline pipeline;
    private final PipelineDefinition definition;
    private final String prefix;
    private final Iterator<Routine> callees;
    private final SequencedMap<String, Source> known = new LinkedHashMap<>();
    private final Map<String, ParamText> values = new HashMap<>();
    private final Integers integers;

    /** The call of each step whose number of outputs is not known before it is lowered. */
    private final Map<String, Integer> openCalls = new HashMap<>();

    private final List<Source> attachments;
    private int usedAttachments;

    /** The arguments are those of {@link Calls#add}. */
    Scope(
            Calls calls,
            Pipeline pipeline,
            @Nullable String step,
            Map<String, ParamText> arguments,
            Integers integers,
            List<Source> sources) {
        this.calls = calls;
        this.pipeline = pipeline;
        this.definition = pipeline.definition();
        this.callees = pipeline.callees().iterator();
        this.prefix = step == null ? "" : step + ".";
        this.integers = integers;
        this.attachments = sources.subList(definition.inputs().size(), sources.size());
        this.usedAttachments = definition.attachmentCount();
        definition.defaults().forEach((name, text) -> values.put(name, ParamText.plain(text)));
        values.putAll(arguments);
        for (PipelineDefinition.Input input : definition.inputs()) {
            Source source = sources.get(known.size());
            known.put(
                    input.name(),
                    input.dtype() == null && input.shape() == null
                            ? source
                            : calls.declare(new Calls.Declaration(step, input, source)));
        }
    }

    /** Returns the pipeline's outputs by name. */
    Map<String, Source> run() {
        run(definition.steps(), prefix);
        Map<String, Source> made = new LinkedHashMap<>();
        definition.outputs().forEach(output -> made.put(output.name(), find(output.from())));
        return made;
    }

    /** {@code outer} is what their names begin with in the job. */
    private void run(List<PipelineDefinition.Step> steps, String outer) {
        for (PipelineDefinition.Step step : steps) {
            try {
                PipelineDefinition.Body body = step.body();
                if (body == null) {
                    call(step, outer + step.id(), callees.next());
                } else {
                    repeat(step, outer + step.id(), body);
                }
            } catch (Problem problem) {
                throw problem.inStep(outer + step.id());
            }
        }
    }

    /** The names within the loop end with it. */
    private void repeat(PipelineDefinition.Step step, String name, PipelineDefinition.Body body) {
        SequencedMap<String, Source> first = new LinkedHashMap<>();
        step.inputs().forEach((carried, argument) -> first.put(carried, sourceOf(argument)));
        String condition = body.condition();
        int start = calls.startLoop(name, first, new Trips(condition != null, paramsOf(step)), integers);
        int outerNames = known.size();
        Map<String, Source> hidden = new HashMap<>();
        for (String carried : first.keySet()) {
            Optional.ofNullable(known.put(carried, new Source.Output(start, carried)))
                    .ifPresent(source -> hidden.put(carried, source));
        }
        run(body.steps(), name + ".");
        Map<String, Source> next = new LinkedHashMap<>();
        body.next().forEach((carried, reference) -> next.put(carried, find(reference)));
        int end = calls.endLoop(start, condition == null ? null : find(condition), next);
        while (known.size() > outerNames) {
            known.pollLastEntry();
        }
        known.putAll(hidden);
        body.steps().forEach(inner -> openCalls.remove(inner.id()));
        first.keySet().forEach(carried -> known.put(step.id() + "." + carried, new Source.Output(end, carried)));
        if (first.size() == 1) {
            known.put(step.id(), new Source.Output(end, first.firstEntry().getKey()));
        }
    }

    private Map<String, ParamText> paramsOf(PipelineDefinition.Step step) {
        Map<String, ParamText> arguments = new HashMap<>();
        step.params().forEach((name, text) -> arguments.put(name, substitute(text)));
        return arguments;
    }

    private void call(PipelineDefinition.Step step, String name, Routine named) {
        Map<String, PipelineDefinition.Argument> given = step.inputsFor(named);
        Routine callee = named.taking(given.keySet());
        List<Source> sources = new ArrayList<>();
        callee.inOrder(given).forEach(argument -> sources.add(sourceOf(argument)));
        sources.addAll(attachments.subList(
                usedAttachments, usedAttachments + callee.extent().attachments()));
        usedAttachments += callee.extent().attachments();
        Map<String, Source> made = calls.add(callee, name, paramsOf(step), integers, sources);
        if (callee instanceof Operation operation && operation.hasAnyOutputs()) {
            int call = calls.uses().size() - 1;
            openCalls.put(step.id(), call);
            known.put(step.id(), new Source.Output(call, Source.Output.ONLY));
            return;
        }
        made.forEach((output, source) -> known.put(step.id() + "." + output, source));
        List<String> outputs = callee.outputs();
        Source only = made.get(outputs.size() == 1 ? outputs.getFirst() : "result");
        if (only != null) {
            known.put(step.id(), only);
        }
    }

    private Source find(String reference) {
        Source source = known.get(reference);
        if (source != null) {
            return source;
        }
        if (NON_FINITE.contains(reference)) {
            return new Source.Scalar(Literal.nonFinite(Double.parseDouble(reference)), null);
        }
        if (reference.startsWith("$")) {
            return numberOf(reference);
        }
        Integer call = openCalls.get(StringUtils.substringBefore(reference, '.'));
        String output = StringUtils.substringAfter(reference, '.');
        if (call != null && ColumnNames.contains(output)) {
            return new Source.Output(call, output);
        }
        List<String> outputs = known.keySet().stream()
                .filter(name -> name.startsWith(reference + "."))
                .toList();
        throw outputs.isEmpty()
                ? Names.unknown(Code.INVALID_ARGUMENT, "input or earlier step", reference, known.keySet())
                : Problem.invalid(
                        "The step '%s' has several outputs. Name one of: %s.", reference, String.join(", ", outputs));
    }

    private Source sourceOf(PipelineDefinition.Argument argument) {
        return switch (argument) {
            case PipelineDefinition.Reference(String text) -> find(text);
            case PipelineDefinition.Attachment(int index) -> attachments.get(index);
            case PipelineDefinition.Scalar(Literal value) -> new Source.Scalar(value, null);
        };
    }

    private Source numberOf(String reference) {
        ParamText value = substitute(reference);
        String text = value.spelling();
        if (value.gaps().size() == 1 && String.join("", value.pieces()).isBlank()) {
            return value.gaps().getFirst().source();
        }
        try {
            return new Source.Scalar(Literal.parse(text), prefix + Names.lower(reference));
        } catch (NumberFormatException e) {
            throw Problem.invalid(
                    "As an input, %s must be one number, but is %s.", Problem.quote(reference), Problem.quote(text));
        }
    }

    /** An at sign that names nothing here stays text, which a pipeline that ignores the parameter may be given. */
    private ParamText substitute(String text) {
        if (!StringUtils.containsAny(text, '$', '@')) {
            return ParamText.plain(text);
        }
        ParamText.Builder filled = new ParamText.Builder();
        int length = text.length();
        int done = 0;
        for (Matcher use = PLACEHOLDER.matcher(text); use.find(); done = use.end()) {
            filled.add(text.substring(done, use.start()));
            if (use.group(1) != null) {
                ParamText value = requireNonNull(values.get(Names.match(
                        "parameter of " + pipeline.name(),
                        use.group(1),
                        List.copyOf(definition.defaults().keySet()))));
                length += value.spelling().length();
                if (length > MAX_PARAMETER_LENGTH) {
                    throw Problem.invalid(
                            "With its values filled in, %s has more than %d characters.",
                            Problem.quote(text), MAX_PARAMETER_LENGTH);
                }
                filled.add(value);
            } else if (known.containsKey(use.group(2))) {
                filled.add(new ParamText.Gap(use.group(2), find(use.group(2))));
            } else {
                filled.add(use.group());
            }
        }
        filled.add(text.substring(done));
        return filled.build();
    }
}
