package io.warpline.service;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.warpline.job.LinkedRoutine;
import io.warpline.ops.Catalogue;
import io.warpline.problem.Code;
import io.warpline.problem.NameRule;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.store.Damage;
import io.warpline.store.Store;
import io.warpline.store.Versions;
import io.warpline.tensor.ByteSizes;
import io.warpline.wire.json.SavedPipelineReader;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One tenant's saved pipelines, and what the name of an operation means to that tenant. */
public final class PipelineRegistry implements LinkedRoutine.Library {
    static final int MAX_PIPELINES = 10_000;
    static final long MAX_TOTAL_BYTES = 32 << 20;
    static final int MAX_NESTING = 8;

    private static final String KIND = "pipeline";

    private final String tenant;
    private final PerTenant.Slot slot;
    private final Store store;
    private final Labels labels;

    /** Each change makes a new one, so jobs take no lock and see one moment's pipelines. */
    private volatile Snapshot snapshot = new Snapshot(Map.of(), Map.of());

    /** Those that asynchronous jobs were accepted with, by their versions. */
    private final Cache<Map<String, String>, Snapshot> acceptedSnapshots = Caffeine.newBuilder()
            .maximumWeight(MAX_TOTAL_BYTES)
            .expireAfterAccess(Duration.ofMinutes(1))
            .<Map<String, String>, Snapshot>weigher((_, accepted) -> (int) accepted.sizeBytes())
            .build();

    PipelineRegistry(String tenant, PerTenant.Slot slot, Store store, Labels labels) {
        this.tenant = tenant;
        this.slot = slot;
        this.store = store;
        this.labels = labels;
    }

    @Override
    public LinkedRoutine find(String name) {
        return snapshot.find(name);
    }

    /** Throws a {@link Problem} if it is damaged. */
    public Optional<SavedPipeline> lookUp(String name) {
        return Optional.ofNullable(snapshot.lookUp(name));
    }

    public SavedPipeline get(String name) {
        return lookUp(name).orElseThrow(() -> Names.unknown(Code.NOT_FOUND, KIND, name, snapshot.saved.keySet()));
    }

    /** By name. */
    public List<SavedPipeline> list() {
        return List.copyOf(new TreeMap<>(snapshot.saved).values());
    }

    /** Throws a {@link Problem} if the condition does not hold now, which spares a write that is bound to fail. It may block. */
    void require(String name, Precondition condition) {
        if (condition.isConditional()) {
            condition.require(
                    KIND, name, store.versions().pipelineVersion(tenant, name).orElse(null));
        }
    }

    synchronized void delete(String name, Precondition condition) {
        if (!snapshot.damaged.containsKey(name)) {
            var _ = get(name);
        }
        store.versions().deletePipeline(tenant, name, version -> {
            if (version == null) {
                throw Names.unknown(Code.NOT_FOUND, KIND, name, List.of());
            }
            condition.require(KIND, name, version);
        });
        Map<String, SavedPipeline> rest = new HashMap<>(snapshot.saved);
        rest.remove(name);
        snapshot = snapshot.after(name, rest);
    }

    /** Checks a document from {@link SavedPipelineReader#compact}, and makes it a new, durable version. It blocks on the disk. */
    synchronized Saved<SavedPipeline> save(String name, byte[] document, Precondition condition) {
        Versions.Key key = Versions.Key.ofNewPipeline(tenant, NameRule.STORED.check(KIND, name), document);
        Map<String, SavedPipeline> next = new HashMap<>(snapshot.saved);
        SavedPipeline pipeline = new SavedPipeline(key, document);
        if (next.put(name, pipeline) == null
                && !snapshot.damaged.containsKey(name)
                && Catalogue.lookUp(name).isPresent()) {
            throw Problem.invalid("'%s' is a built-in operation. Give the pipeline another name.", name);
        }
        Snapshot changed = snapshot.after(name, next);
        if (next.size() > MAX_PIPELINES || changed.sizeBytes() > MAX_TOTAL_BYTES) {
            throw Problem.tooLarge(
                    "Up to %d pipelines may be saved, with %s in all. Delete some.",
                    MAX_PIPELINES, ByteSizes.describe(MAX_TOTAL_BYTES));
        }
        slot.requireRoom();
        changed.find(name).routine().check();
        boolean replaces =
                store.versions().savePipeline(key, document, version -> condition.require(KIND, name, version));
        labels.add(name);
        // Not the one that was checked, which has linked the pipeline before it had its label.
        snapshot = snapshot.after(name, next);
        slot.filled();
        return new Saved<>(pipeline, replaces);
    }

    synchronized void refresh() {
        Map<String, SavedPipeline> next = new HashMap<>();
        Map<String, Problem> damaged = new HashMap<>();
        for (Versions.Key key : store.versions().pipelinesOf(tenant)) {
            try {
                next.put(key.name(), present(key.name(), key.version()).orElseGet(() -> load(key)));
                labels.add(key.name());
            } catch (Problem problem) {
                if (problem.code().isRetryable()) {
                    throw problem;
                }
                damaged.put(key.name(), problem);
            }
        }
        if (!next.equals(snapshot.saved) || !damaged.keySet().equals(snapshot.damaged.keySet())) {
            snapshot = new Snapshot(next, damaged);
            slot.filled();
        }
    }

    boolean isOccupied() {
        return !snapshot.saved.isEmpty() || !snapshot.damaged.isEmpty();
    }

    Snapshot snapshot() {
        return snapshot;
    }

    /** One in which these names have these versions, and any other name is a built-in's. It may block. */
    Snapshot snapshotOf(Map<String, String> versions) {
        return acceptedSnapshots.get(
                versions,
                _ -> new Snapshot(
                        versions.entrySet().stream()
                                .collect(Collectors.toMap(
                                        Map.Entry::getKey,
                                        named -> present(named.getKey(), named.getValue())
                                                .orElseGet(() -> load(store.versions()
                                                        .keyOf(tenant, named.getKey(), named.getValue()))))),
                        Map.of()));
    }

    /** Whether this very document has been saved under the name. */
    boolean holds(String name, byte[] document) {
        SavedPipeline saved = snapshot.saved.get(name);
        return saved != null && Arrays.equals(saved.text, document);
    }

    private Optional<SavedPipeline> present(String name, String version) {
        return Optional.ofNullable(snapshot.saved.get(name))
                .filter(saved -> saved.version().equals(version));
    }

    private SavedPipeline load(Versions.Key key) {
        byte[] document = store.versions().readPipeline(key);
        try {
            return new SavedPipeline(key, document);
        } catch (Problem unreadable) {
            throw Damage.ofVersion(KIND, key, "this release cannot read it (" + unreadable.detail() + ")");
        }
    }

    /** The pipelines of one moment. */
    final class Snapshot {
        final Map<String, SavedPipeline> saved;
        final Map<String, Problem> damaged;
        private final Map<String, LinkedRoutine> linkedByName = new ConcurrentHashMap<>();

        Snapshot(Map<String, SavedPipeline> saved, Map<String, Problem> damaged) {
            this.saved = saved;
            this.damaged = damaged;
        }

        /** The next one, once this name has been saved or deleted. */
        Snapshot after(String name, Map<String, SavedPipeline> next) {
            Map<String, Problem> others = new HashMap<>(damaged);
            others.remove(name);
            return new Snapshot(next, others);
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
                pipeline.definition().steps().forEach(step -> noteVersions(step.op(), versions));
            }
        }

        private long sizeBytes() {
            return saved.values().stream()
                    .mapToLong(pipeline -> pipeline.text.length)
                    .sum();
        }

        private LinkedRoutine find(String name, List<String> callers) {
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
                    throw Problem.invalid("A pipeline cannot call itself: %s.", String.join(" calls ", chain));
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
}
