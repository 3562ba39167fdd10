package io.warpline.service.registry;

import io.warpline.job.LinkedRoutine;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.Labels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One tenant's pipelines at one moment, each linked when it is first asked for. */
final class PipelineSnapshot {
    static final int MAX_NESTING = 8;

    final Map<String, SavedPipeline> saved;
    final Map<String, Problem> damaged;

    /** Stands for this snapshot without keeping it alive. */
    final Object identity = new Object();

    private final Labels labels;
    private final Map<String, LinkedRoutine> linkedByName = new ConcurrentHashMap<>();

    PipelineSnapshot(Map<String, SavedPipeline> saved, Map<String, Problem> damaged, Labels labels) {
        this.labels = labels;
        this.saved = saved;
        this.damaged = damaged;
    }

    /** The next one, once this name has been saved or deleted. */
    PipelineSnapshot after(String name, Map<String, SavedPipeline> next) {
        Map<String, Problem> others = new HashMap<>(damaged);
        others.remove(name);
        return new PipelineSnapshot(next, others, labels);
    }

    @Nullable
    SavedPipeline lookUp(String name) {
        Problem damage = damaged.get(name);
        if (damage != null) {
            throw damage;
        }
        return saved.get(name);
    }

    /** A saved pipeline comes first, so that it keeps its name when a later release adds such an operation. */
    LinkedRoutine find(String name) {
        return find(name, List.of());
    }

    /** Adds the pipeline of this name, if there is one, and all that it calls. */
    void noteVersions(String name, Map<String, String> versions) {
        SavedPipeline pipeline = saved.get(name);
        if (pipeline != null && versions.put(name, pipeline.version()) == null) {
            pipeline.callees.forEach(callee -> noteVersions(callee, versions));
        }
    }

    long sizeBytes() {
        return saved.values().stream()
                .mapToLong(pipeline -> pipeline.text.length)
                .sum();
    }

    private LinkedRoutine find(String name, List<String> callers) {
        if (BuiltIns.hasPrefix(name)) {
            return BuiltIns.find(name);
        }
        if (PreparedPipeline.hasPrefix(name)) {
            throw Problem.invalid(
                    "A prepared pipeline lives in one process and may be dropped, so only a synchronous HTTP job may name one. Save the pipeline with PUT, or write out its steps.");
        }
        SavedPipeline pipeline = lookUp(name);
        if (pipeline == null) {
            return LinkedRoutine.of(Catalogue.lookUp(name)
                    .orElseThrow(() -> Names.unknown(
                            Code.NOT_FOUND,
                            "operation",
                            name,
                            Stream.concat(Catalogue.NAMES.stream(), saved.keySet().stream())
                                    .toList())));
        }
        // Only a job's own lookup is answered from the cache, so that the limit on nesting does not depend on what
        // ran before.
        LinkedRoutine linked = callers.isEmpty() ? linkedByName.get(name) : null;
        if (linked == null) {
            List<String> chain =
                    Stream.concat(callers.stream(), Stream.of(name)).toList();
            if (callers.contains(name)) {
                throw Problem.invalid(
                        "A pipeline cannot call itself: %s.%s",
                        String.join(" calls ", chain),
                        BuiltIns.lookUp(name).isEmpty()
                                ? ""
                                : " For the built-in operation, write '" + BuiltIns.PREFIX + name + "'.");
            }
            if (chain.size() > MAX_NESTING) {
                throw Problem.tooLarge(
                        "Pipelines may be nested %d deep: %s.", MAX_NESTING, String.join(" calls ", chain));
            }
            linked = pipeline.document.link(callee -> find(callee, chain), labels.of(name), pipeline.version());
            linkedByName.put(name, linked);
        }
        return linked;
    }
}
