package io.warpline.job;

import io.warpline.ops.Integers;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;

/** Collects the steps and outputs of a pipeline, and the tensors that are written in its steps. */
public final class PipelineBuilder {
    private final List<PipelineDefinition.Step> steps = new ArrayList<>();
    private final List<PipelineDefinition.Output> outputs = new ArrayList<>();
    private final List<NamedInput> attachments = new ArrayList<>();
    private Integers integers = Integers.GUARDED;

    /** Refuses one more of something that is at its limit. */
    public static void requireRoom(int count, int limit, String things) {
        if (count >= limit) {
            throw Problem.tooLarge("A pipeline may have up to %d %s.", limit, things);
        }
    }

    public int stepCount() {
        return steps.size();
    }

    /** The index that the next tensor of a step will have. */
    public int attachmentCount() {
        return attachments.size();
    }

    /** {@code tensors} are the step's attachments, by the names of its inputs and in the order of their indices. */
    public void step(PipelineDefinition.Step step, SequencedMap<String, JobInput> tensors) {
        steps.add(step);
        tensors.forEach((name, tensor) -> attachments.add(new NamedInput(name, step.id(), tensor)));
    }

    public void integers(String text) {
        integers = Integers.OPTION.from(Map.of(Integers.OPTION.name(), text));
    }

    /** With none, the last step gives {@code result}. */
    public void outputs(List<PipelineDefinition.Output> added) {
        outputs.addAll(added);
    }

    /** The names that the steps use after a dollar sign. */
    Set<String> usedParameters() {
        return steps.stream().flatMap(PipelineDefinition.Step::usedParameters).collect(Collectors.toSet());
    }

    public PipelineDocument finish(
            String name, String summary, List<PipelineDefinition.Input> inputs, Map<String, String> defaults) {
        if (steps.isEmpty()) {
            throw Problem.invalid("A pipeline needs at least one step, in the field 'steps'.");
        }
        return new PipelineDocument(
                new PipelineDefinition(
                        name,
                        summary,
                        inputs,
                        defaults,
                        steps,
                        outputs.isEmpty()
                                ? List.of(new PipelineDefinition.Output(
                                        "result", steps.getLast().id()))
                                : outputs,
                        attachments.size(),
                        integers),
                attachments);
    }
}
