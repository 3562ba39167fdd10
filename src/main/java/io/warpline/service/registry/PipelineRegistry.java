package io.warpline.service.registry;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.warpline.job.LinkedRoutine;
import io.warpline.problem.Code;
import io.warpline.problem.NameRule;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.Labels;
import io.warpline.service.accounting.PerTenant;
import io.warpline.store.CurrentPipelines;
import io.warpline.store.Damage;
import io.warpline.store.Store;
import io.warpline.store.Versions;
import io.warpline.tensor.ByteSizes;
import io.warpline.wire.json.SavedPipelineReader;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One tenant's saved and prepared pipelines, and what the name of an operation means to that tenant. */
public final class PipelineRegistry implements LinkedRoutine.Library {
    static final int MAX_PIPELINES = 10_000;
    static final long MAX_TOTAL_BYTES = 32 << 20;

    private static final String KIND = "pipeline";
    private static final int MAX_LISTED_CALLERS = 10;

    private final String tenant;
    private final PerTenant.Slot slot;
    private final Store store;
    private final Labels labels;
    private final PipelineCheck check;
    private final PreparedPipelines prepared;

    /** Each change makes a new one, so jobs take no lock and see one moment's pipelines. */
    private volatile PipelineSnapshot snapshot;

    /** Those that asynchronous jobs were accepted with, by their versions. */
    private final Cache<Map<String, String>, PipelineSnapshot> acceptedSnapshots = Caffeine.newBuilder()
            .maximumWeight(MAX_TOTAL_BYTES)
            .expireAfterAccess(Duration.ofMinutes(1))
            .<Map<String, String>, PipelineSnapshot>weigher((_, accepted) -> (int) accepted.sizeBytes())
            .build();

    PipelineRegistry(
            String tenant,
            PerTenant.Slot slot,
            Store store,
            Labels labels,
            PipelineCheck check,
            PreparedPipelines prepared) {
        this.tenant = tenant;
        this.slot = slot;
        this.store = store;
        this.labels = labels;
        this.check = check;
        this.prepared = prepared;
        this.snapshot = new PipelineSnapshot(Map.of(), Map.of(), labels);
    }

    @Override
    public LinkedRoutine find(String name) {
        return PreparedPipeline.hasPrefix(name) ? findPrepared(name).linkedTo(snapshot) : snapshot.find(name);
    }

    /** The same for what outlives this process, and so cannot name a prepared pipeline. */
    public LinkedRoutine findDurable(String name) {
        return snapshot.find(name);
    }

    /** The pipeline that a job would run under this name. Throws a {@link Problem} if it is damaged, or is no longer prepared. */
    public Optional<SavedPipeline> lookUp(String name) {
        return Optional.ofNullable(
                PreparedPipeline.hasPrefix(name) ? findPrepared(name).source : snapshot.lookUp(name));
    }

    /** Checks a document as {@link #save} does, and returns the name under which jobs can run it for now. It may block. */
    public String prepare(MemorySegment document) {
        String name = PreparedPipeline.nameOf(document);
        PipelineSnapshot saved = snapshot;
        PreparedPipeline pipeline = Objects.requireNonNullElseGet(
                prepared.lookUp(tenant, name), () -> new PreparedPipeline(name, document, saved));
        check.check(tenant, pipeline.source.definition(), pipeline.linkedTo(saved));
        prepared.add(tenant, pipeline);
        return name;
    }

    /** A saved one. */
    public SavedPipeline get(String name) {
        return Optional.ofNullable(snapshot.lookUp(name))
                .orElseThrow(() -> Names.unknown(Code.NOT_FOUND, KIND, name, snapshot.saved.keySet()));
    }

    /** By name. */
    public List<SavedPipeline> list() {
        return List.copyOf(new TreeMap<>(snapshot.saved).values());
    }

    /** Throws a {@link Problem} if the condition does not hold now, which spares a write that is bound to fail. It may block. */
    public void require(String name, Precondition condition) {
        if (condition.isConditional()) {
            condition.require(
                    KIND, name, store.versions().pipelineVersion(tenant, name).orElse(null));
        }
    }

    synchronized void delete(String name, Precondition condition) {
        if (!snapshot.damaged.containsKey(name)) {
            var _ = get(name);
        }
        store.versions().deletePipeline(tenant, name, (version, others) -> {
            if (version == null) {
                throw Names.unknown(Code.NOT_FOUND, KIND, name, List.of());
            }
            requireNoCallers(name, others);
            condition.require(KIND, name, version);
        });
        Map<String, SavedPipeline> rest = new HashMap<>(snapshot.saved);
        rest.remove(name);
        snapshot = snapshot.after(name, rest);
    }

    /** Checks a document from {@link SavedPipelineReader#compact}, and makes it a new, durable version. It blocks on the disk. */
    public synchronized Saved<SavedPipeline> save(String name, byte[] document, Precondition condition) {
        if (BuiltIns.lookUp(NameRule.STORED.check(KIND, name)).isPresent()
                && !snapshot.saved.containsKey(name)
                && !snapshot.damaged.containsKey(name)) {
            throw Problem.invalid("'%s' is a built-in operation. Give the pipeline another name.", name);
        }
        return saveUnderAnyName(name, document, condition);
    }

    /** The same, even if the pipeline will hide a built-in operation. */
    synchronized Saved<SavedPipeline> saveUnderAnyName(String name, byte[] document, Precondition condition) {
        Versions.Key key = Versions.Key.ofNewPipeline(tenant, NameRule.STORED.check(KIND, name), document);
        Map<String, SavedPipeline> next = new HashMap<>(snapshot.saved);
        SavedPipeline pipeline = new SavedPipeline(key, document);
        next.put(name, pipeline);
        PipelineSnapshot changed = snapshot.after(name, next);
        if (next.size() > MAX_PIPELINES || changed.sizeBytes() > MAX_TOTAL_BYTES) {
            throw Problem.tooLarge(
                    "Up to %d pipelines may be saved, with %s in all. Delete some.",
                    MAX_PIPELINES, ByteSizes.describe(MAX_TOTAL_BYTES));
        }
        slot.requireRoom();
        check.check(tenant, pipeline.definition(), changed.find(name));
        boolean replaces = store.versions().savePipeline(key, document, (version, others) -> {
            requireCallees(pipeline, others);
            condition.require(KIND, name, version);
        });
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
            snapshot = new PipelineSnapshot(next, damaged, labels);
            slot.filled();
        }
    }

    boolean isOccupied() {
        return !snapshot.saved.isEmpty() || !snapshot.damaged.isEmpty();
    }

    PipelineSnapshot snapshot() {
        return snapshot;
    }

    /** One in which these names have these versions, and any other name is a built-in's. It may block. */
    PipelineSnapshot snapshotOf(Map<String, String> versions) {
        return acceptedSnapshots.get(
                versions,
                _ -> new PipelineSnapshot(
                        versions.entrySet().stream()
                                .collect(Collectors.toMap(
                                        Map.Entry::getKey,
                                        named -> present(named.getKey(), named.getValue())
                                                .orElseGet(() -> load(store.versions()
                                                        .keyOf(tenant, named.getKey(), named.getValue()))))),
                        Map.of(),
                        labels));
    }

    /** Whether this very document has been saved under the name. */
    boolean holds(String name, byte[] document) {
        SavedPipeline saved = snapshot.saved.get(name);
        return saved != null && Arrays.equals(saved.text, document);
    }

    private PreparedPipeline findPrepared(String name) {
        PreparedPipeline pipeline = prepared.lookUp(tenant, name);
        if (pipeline == null) {
            throw Problem.of(
                            Code.NOT_FOUND,
                            "This process does not have %s. Send the pipeline's document to POST /v1/prepared, and then the job again.",
                            Problem.quote(name))
                    .withMissing(name);
        }
        return pipeline;
    }

    /** It asks the store, since another replica may have saved a caller that this one has not heard of. */
    private void requireNoCallers(String name, CurrentPipelines others) {
        List<String> callers = Stream.concat(
                        others.keys().stream()
                                .filter(key -> calleesOf(key, others).contains(name))
                                .map(key -> "'" + key.name() + "'"),
                        others.streamsOf(name).stream().map(stream -> "the stream '" + stream + "'"))
                .toList();
        if (!callers.isEmpty()) {
            throw Problem.of(
                    Code.CONFLICT,
                    "The pipeline '%s' is called by %s%s. Delete or change its callers first.",
                    name,
                    String.join(", ", callers.subList(0, Math.min(callers.size(), MAX_LISTED_CALLERS))),
                    callers.size() > MAX_LISTED_CALLERS ? " and others" : "");
        }
    }

    /** One that is damaged cannot run, and so calls nothing. */
    private Set<String> calleesOf(Versions.Key key, CurrentPipelines others) {
        try {
            return present(key.name(), key.version()).orElseGet(() -> new SavedPipeline(key, others.read(key))).callees;
        } catch (Problem damaged) {
            return Set.of();
        }
    }

    /** Likewise, another replica may have deleted a pipeline that this one still has. */
    private static void requireCallees(SavedPipeline pipeline, CurrentPipelines others) {
        Set<String> missing = new TreeSet<>(pipeline.callees);
        missing.removeIf(callee -> BuiltIns.lookUp(callee).isPresent());
        missing.removeAll(others.among(missing));
        if (!missing.isEmpty()) {
            throw Names.unknown(Code.NOT_FOUND, "operation", missing.iterator().next(), List.of());
        }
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
}
