package io.warpline.pipeline;

import io.warpline.ops.Param;
import io.warpline.ops.Routine;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pipeline whose steps have found their routines. */
public final class Pipeline implements Routine {
    private final PipelineDefinition definition;
    private final List<Routine> callees;
    private final List<String> inputs;
    private final Set<String> inputSet;
    private final int stepCount;
    private final int attachmentCount;
    private final int hash;

    /** {@code callees} has the routine of each step. Their attachments follow the pipeline's own, in that order. */
    public Pipeline(PipelineDefinition definition, List<Routine> callees) {
        this.definition = definition;
        this.callees = List.copyOf(callees);
        this.inputs = definition.inputNames();
        this.inputSet = Set.copyOf(inputs);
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
        return inputSet.contains(given) ? given : Names.matchExactly("input of " + name(), given, inputs);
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
    public int attachmentCount() {
        return attachmentCount;
    }

    @Override
    public int stepCount() {
        return stepCount;
    }

    /** The text that it keeps, in characters. */
    public int textLength() {
        return Stream.concat(
                        Stream.of(definition.defaults()),
                        definition.steps().stream().map(PipelineDefinition.Step::params))
                .flatMap(params -> params.values().stream())
                .mapToInt(String::length)
                .sum();
    }

    PipelineDefinition definition() {
        return definition;
    }

    /** The routine of each step. */
    List<Routine> callees() {
        return callees;
    }
}
