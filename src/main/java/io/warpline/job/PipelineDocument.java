package io.warpline.job;

import io.warpline.ops.Routine;
import io.warpline.pipeline.Pipeline;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A pipeline that has been read. What its steps name is looked up later, so a saved one follows the pipelines that it calls. */
public final class PipelineDocument {
    private final PipelineDefinition definition;
    private final List<NamedInput> attachments;

    PipelineDocument(PipelineDefinition definition, List<NamedInput> attachments) {
        this.definition = definition;
        this.attachments = attachments;
    }

    public PipelineDefinition definition() {
        return definition;
    }

    /** Throws a {@link Problem} if a step names nothing, or the whole is past a limit. */
    public LinkedRoutine link(LinkedRoutine.Library library, String label, @Nullable String revision) {
        List<Routine> callees = new ArrayList<>();
        List<NamedInput> all = new ArrayList<>(attachments);
        Map<String, LinkedRoutine> byName = new HashMap<>();
        int stepCount = 0;
        for (PipelineDefinition.Step step : definition.steps()) {
            try {
                LinkedRoutine callee = byName.computeIfAbsent(step.op(), library::find);
                stepCount += callee.stepCount();
                callees.add(callee.routine());
                callee.attachments().forEach(given -> all.add(given.within(step.id())));
            } catch (Problem problem) {
                throw problem.inStep(step.id());
            }
            if (stepCount > PipelineDefinition.MAX_STEPS) {
                throw Problem.tooLarge(
                        "With the pipelines that it calls, a pipeline may have up to %d steps.",
                        PipelineDefinition.MAX_STEPS);
            }
        }
        return new LinkedRoutine(new Pipeline(definition, callees), all, stepCount, label, revision);
    }
}
