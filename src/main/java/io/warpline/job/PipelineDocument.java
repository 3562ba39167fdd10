package io.warpline.job;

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
        Pipeline.Builder pipeline = new Pipeline.Builder(definition);
        List<NamedInput> all = new ArrayList<>(attachments);
        Map<String, LinkedRoutine> byName = new HashMap<>();
        definition.calls().forEach((name, step) -> {
            LinkedRoutine callee;
            try {
                callee = byName.computeIfAbsent(step.op(), library::find);
            } catch (Problem problem) {
                throw problem.inStep(name);
            }
            pipeline.add(callee.routine());
            callee.attachments().forEach(given -> all.add(given.within(name)));
        });
        return new LinkedRoutine(pipeline.build(), all, label, revision);
    }
}
