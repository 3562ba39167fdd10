package io.warpline.job;

import io.warpline.ops.Integers;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Collects the steps and outputs of a pipeline, and the tensors that are written in its steps. */
public final class PipelineBuilder {
    private final List<PipelineDefinition.Step> steps = new ArrayList<>();
    private final List<PipelineDefinition.Output> outputs = new ArrayList<>();
    private final List<NamedInput> attachments = new ArrayList<>();
    private int stepCount;
    private Integers integers = Integers.GUARDED;

    /** Refuses one more of something that is at its limit. */
    public static void requireRoom(int count, int limit, String things) {
        if (count >= limit) {
            throw Problem.tooLarge("A pipeline may have up to %d %s.", limit, things);
        }
    }

    /** Counts a step at any depth, before it is read, and returns its number from 1. */
    public int countStep() {
        requireRoom(stepCount, PipelineDefinition.MAX_STEPS, "steps");
        return ++stepCount;
    }

    /** Adds a tensor that is written in a step, and returns its index. */
    public int attach(String input, JobInput tensor) {
        attachments.add(new NamedInput(input, null, tensor));
        return attachments.size() - 1;
    }

    /** Says whose the attachments from {@code first} on are, once the step's id is known. Those of its inner steps lie among them. */
    public void assign(int first, String step) {
        attachments
                .subList(first, attachments.size())
                .replaceAll(given ->
                        given.step() == null ? new NamedInput(given.name(), step, given.input()) : given.within(step));
    }

    /** The index that the next tensor of a step will have. */
    public int attachmentCount() {
        return attachments.size();
    }

    public void steps(List<PipelineDefinition.Step> added) {
        steps.addAll(added);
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
        return steps.stream()
                .flatMap(PipelineDefinition.Step::withInner)
                .flatMap(PipelineDefinition.Step::usedParameters)
                .collect(Collectors.toSet());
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
