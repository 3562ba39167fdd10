package io.warpline.pipeline;

import static java.util.Objects.requireNonNull;

import io.warpline.ops.Routine;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** What the names in one run of a pipeline stand for, while its steps are written out. */
final class Scope {
    /** How JSON quotes these numbers. */
    private static final Set<String> NON_FINITE = Set.of("NaN", "Infinity", "-Infinity");

    /** Bounds a parameter that nested pipelines repeat. */
    private static final int MAX_PARAMETER_LENGTH = 4096;

    private final Calls calls;
    private final Pipeline pipeline;
    private final PipelineDefinition definition;
    private final String prefix;
    private final Map<String, Source> known = new LinkedHashMap<>();
    private final Map<String, String> values;
    private final List<Source> attachments;
    private int usedAttachments;

    /** The arguments are those of {@link Calls#add}. */
    Scope(Calls calls, Pipeline pipeline, @Nullable String step, Map<String, String> arguments, List<Source> sources) {
        this.calls = calls;
        this.pipeline = pipeline;
        this.definition = pipeline.definition();
        this.prefix = step == null ? "" : step + ".";
        this.values = new HashMap<>(definition.defaults());
        this.attachments = sources.subList(definition.inputs().size(), sources.size());
        this.usedAttachments = definition.attachmentCount();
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
        for (int index = 0; index < definition.steps().size(); index++) {
            PipelineDefinition.Step step = definition.steps().get(index);
            try {
                run(step, pipeline.callees().get(index));
            } catch (Problem problem) {
                throw problem.inStep(prefix + step.id());
            }
        }
        Map<String, Source> made = new LinkedHashMap<>();
        definition.outputs().forEach(output -> made.put(output.name(), find(output.from())));
        return made;
    }

    private void run(PipelineDefinition.Step step, Routine callee) {
        List<Source> sources = new ArrayList<>();
        callee.inOrder(step.inputs()).forEach(argument -> sources.add(sourceOf(argument)));
        sources.addAll(attachments.subList(
                usedAttachments, usedAttachments + callee.extent().attachments()));
        usedAttachments += callee.extent().attachments();
        Map<String, String> arguments = new HashMap<>(step.params());
        arguments.replaceAll((_, text) -> text.contains("$") ? substitute(text) : text);
        Map<String, Source> made = calls.add(callee, prefix + step.id(), arguments, sources);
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
        String text = substitute(reference);
        try {
            return new Source.Scalar(Literal.parse(text), prefix + Names.lower(reference));
        } catch (NumberFormatException e) {
            throw Problem.invalid(
                    "As an input, %s must be one number, but is %s.", Problem.quote(reference), Problem.quote(text));
        }
    }

    private String substitute(String text) {
        int[] length = {text.length()};
        return PipelineDefinition.PARAMETER.matcher(text).replaceAll(use -> {
            String value = requireNonNull(values.get(Names.match(
                    "parameter of " + pipeline.name(),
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
