package io.warpline.wire;

import io.warpline.ops.Pipeline;
import io.warpline.ops.PipelineDefinition;
import io.warpline.ops.Routine;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pipeline that has been read. What its steps name is looked up later, so a saved one follows the pipelines that it calls. */
public final class PipelineDocument {
    private final PipelineDefinition definition;
    private final List<Given> attachments;

    PipelineDocument(PipelineDefinition definition, List<Given> attachments) {
        this.definition = definition;
        this.attachments = attachments;
    }

    public PipelineDefinition definition() {
        return definition;
    }

    /** Throws a {@link Problem} if a step names nothing, or the whole is past a limit. */
    public Target link(Target.Library library, String label, @Nullable String revision) {
        List<Routine> callees = new ArrayList<>();
        List<Given> all = new ArrayList<>(attachments);
        for (PipelineDefinition.Step step : definition.steps()) {
            try {
                Target callee = library.find(step.op());
                callees.add(callee.routine);
                callee.attachments.forEach(given -> all.add(given.within(step.id())));
            } catch (Problem problem) {
                throw problem.inStep(step.id());
            }
            Pipeline.requireSteps(callees);
        }
        return new Target(new Pipeline(definition, callees), all, label, revision);
    }
}
