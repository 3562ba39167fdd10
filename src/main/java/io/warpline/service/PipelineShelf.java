package io.warpline.service;

import io.warpline.ops.Catalogue;
import io.warpline.problem.Code;
import io.warpline.problem.NameRule;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.store.Store;
import io.warpline.tensor.ByteSizes;
import io.warpline.wire.Target;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One tenant's saved pipelines, and what the name of an operation means to that tenant. */
public final class PipelineShelf implements Target.Library {
    static final int MAX_PIPELINES = 10_000;
    static final long MAX_TOTAL_BYTES = 32 << 20;
    static final int MAX_NESTING = 8;

    private final String tenant;
    private final Store store;
    private final OperationLabels labels;

    /** Each change makes a new one, so jobs take no lock and see one moment's pipelines. */
    private volatile Edition edition = new Edition(Map.of());

    PipelineShelf(String tenant, Store store, OperationLabels labels) {
        this.tenant = tenant;
        this.store = store;
        this.labels = labels;
    }

    /** A saved pipeline comes first, so that it keeps its name when a later release adds such an operation. */
    @Override
    public Target find(String name) {
        return edition.find(name, List.of());
    }

    public Optional<SavedPipeline> lookUp(String name) {
        return Optional.ofNullable(edition.saved.get(name));
    }

    public SavedPipeline get(String name) {
        return lookUp(name).orElseThrow(() -> Names.unknown(Code.NOT_FOUND, "pipeline", name, edition.saved.keySet()));
    }

    /** By name. */
    public List<SavedPipeline> list() {
        return List.copyOf(new TreeMap<>(edition.saved).values());
    }

    /** It blocks on the disk. Pipelines that call this one fail until it is back. */
    public synchronized void delete(String name) {
        var _ = get(name);
        store.deletePipeline(tenant, name);
        Map<String, SavedPipeline> rest = new HashMap<>(edition.saved);
        rest.remove(name);
        edition = new Edition(rest);
    }

    /** Checks a document from {@link SavedPipelineReader#compact}, and makes it a new, durable version. It blocks on the disk. */
    synchronized Saved<SavedPipeline> save(String name, byte[] document) {
        Store.Key key = Store.Key.ofNewVersion(tenant, NameRule.STORED.check("pipeline", name));
        Map<String, SavedPipeline> next = new HashMap<>(edition.saved);
        SavedPipeline pipeline = new SavedPipeline(key, document);
        boolean replaces = next.put(name, pipeline) != null;
        if (!replaces && Catalogue.lookUp(name).isPresent()) {
            throw Problem.invalid("'%s' is a built-in operation. Give the pipeline another name.", name);
        }
        if (next.size() > MAX_PIPELINES
                || next.values().stream().mapToLong(saved -> saved.text.length).sum() > MAX_TOTAL_BYTES) {
            throw Problem.tooLarge(
                    "Up to %d pipelines may be saved, with %s in all. Delete some.",
                    MAX_PIPELINES, ByteSizes.describe(MAX_TOTAL_BYTES));
        }
        new Edition(next).find(name, List.of()).routine().check();
        store.savePipeline(key, document);
        labels.add(name);
        edition = new Edition(next);
        return new Saved<>(pipeline, replaces);
    }

    /** Puts back what the store has. It is the first change. */
    synchronized void restore(List<SavedPipeline> pipelines) {
        pipelines.forEach(pipeline -> labels.add(pipeline.definition().name()));
        edition = new Edition(pipelines.stream()
                .collect(Collectors.toMap(pipeline -> pipeline.definition().name(), pipeline -> pipeline)));
    }

    private final class Edition {
        final Map<String, SavedPipeline> saved;
        private final Map<String, Target> linked = new ConcurrentHashMap<>();

        Edition(Map<String, SavedPipeline> saved) {
            this.saved = saved;
        }

        Target find(String name, List<String> callers) {
            SavedPipeline pipeline = saved.get(name);
            if (pipeline == null) {
                return Target.of(Catalogue.lookUp(name)
                        .orElseThrow(() -> Names.unknown(
                                Code.NOT_FOUND,
                                "operation",
                                name,
                                Stream.concat(Catalogue.NAMES.stream(), saved.keySet().stream())
                                        .toList())));
            }
            // Only a job's own lookup is answered from the cache, so that the limit on nesting does not depend on what
            // ran before.
            Target target = callers.isEmpty() ? linked.get(name) : null;
            if (target == null) {
                List<String> chain =
                        Stream.concat(callers.stream(), Stream.of(name)).toList();
                if (callers.contains(name)) {
                    throw Problem.invalid("A pipeline cannot call itself: %s.", String.join(" calls ", chain));
                }
                if (chain.size() > MAX_NESTING) {
                    throw Problem.tooLarge(
                            "Pipelines may be nested %d deep: %s.", MAX_NESTING, String.join(" calls ", chain));
                }
                target = pipeline.document.link(callee -> find(callee, chain), labels.of(name), pipeline.version());
                linked.put(name, target);
            }
            return target;
        }
    }
}
