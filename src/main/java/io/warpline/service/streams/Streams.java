package io.warpline.service.streams;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.warpline.device.Budget;
import io.warpline.job.LinkedRoutine;
import io.warpline.pipeline.Pipeline;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.Tenants;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.Lifecycle;
import io.warpline.service.registry.Precondition;
import io.warpline.service.registry.Registries;
import io.warpline.service.registry.Saved;
import io.warpline.service.registry.SavedStream;
import io.warpline.service.registry.StreamRegistry;
import io.warpline.stream.StreamDefinition;
import io.warpline.wire.json.StreamReader;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a front door asks of streams, short of running them: it checks, saves and tries them, and binds them to their pipelines. */
public final class Streams {
    /** The most of its tenant's room for state that one stream may take, so that it cannot stop the others. */
    private static final int STREAM_PERCENT = 75;

    /** What one sink would get. */
    @SuppressWarnings("ArrayRecordComponent") // Results are never compared.
    public record Result(StreamDefinition.Sink sink, byte[] value) {}

    private final Admission admission;
    private final Lifecycle lifecycle;
    private final Tenants tenants;
    private final Registries registries;
    private final StreamOptions options;
    private final LoadingCache<String, Budget> stateOfTenants;

    public Streams(
            Admission admission, Lifecycle lifecycle, Tenants tenants, Registries registries, StreamOptions options) {
        this.admission = admission;
        this.lifecycle = lifecycle;
        this.tenants = tenants;
        this.registries = registries;
        this.options = options;
        Budget state = new Budget(options.maxStateBytes());
        this.stateOfTenants = Caffeine.newBuilder()
                .weakValues()
                .build(_ -> state.part(admission.limits().tenantPercent()));
    }

    public StreamRegistry registry() {
        return registries.streams();
    }

    /** Whether it is too late to run more records. */
    public boolean isEnding() {
        return lifecycle.isEnding();
    }

    /** The room for the state of one more of a tenant's streams. */
    public Budget newStateBudget(String tenant) {
        return stateOfTenants.get(tenant).part(STREAM_PERCENT);
    }

    /** Checks a document from {@link StreamReader#compact}, and saves it. It blocks until every replica has it. */
    public Saved<SavedStream> save(String tenant, String name, byte[] document, Precondition condition) {
        StreamDefinition definition = StreamReader.read(document);
        BoundStream bound = bind(tenant, definition);
        bound.check();
        Saved<SavedStream> saved = registry().save(tenant, name, document, definition, bound.stateShape(), condition);
        registries.awaitReplicas();
        return saved;
    }

    /** The same, unless the stream has this very document already. */
    public void preload(String tenant, String name, byte[] document) {
        if (!registry().holds(tenant, name, document)) {
            var _ = save(tenant, name, document, Precondition.NONE);
        }
    }

    /** What one record would write, as the first of its key. It blocks, and throws the {@link Problem} of a bad one. */
    public List<Result> tryRecord(SavedStream saved, MemorySegment value) {
        long now = System.currentTimeMillis();
        RecordRun run = new RecordRun(value.toArray(JAVA_BYTE), now, now);
        var _ = new Wave(bind(saved.key().tenant(), saved.definition()), List.of(run), Long.MAX_VALUE).run();
        Problem problem = run.problem();
        if (problem != null) {
            throw problem;
        }
        List<StreamDefinition.Sink> sinks = saved.definition().sinks();
        return IntStream.range(0, sinks.size())
                .boxed()
                .flatMap(sink ->
                        Stream.ofNullable(run.resultFor(sink)).map(result -> new Result(sinks.get(sink), result)))
                .toList();
    }

    /** Throws a {@link Problem} if the settings have changed since it was saved, and now forbid one of its topics. */
    public void requireTopicsAllowed(SavedStream saved) {
        options.topics().check(saved.key().tenant(), saved.definition());
    }

    /** The stream with its pipeline as both are now, which is {@code earlier} if neither has changed. Throws a {@link Problem} if they do not fit. */
    @SuppressWarnings("ReferenceEquality")
    public BoundStream rebind(SavedStream saved, @Nullable BoundStream earlier) {
        String tenant = saved.key().tenant();
        StreamDefinition definition = saved.definition();
        if (earlier != null
                && earlier.definition() == definition
                && earlier.linked.isSameAs(find(tenant, definition.pipeline()))) {
            return earlier;
        }
        BoundStream bound = bind(tenant, definition);
        bound.check();
        return bound;
    }

    private BoundStream bind(String tenant, StreamDefinition definition) {
        options.topics().check(tenant, definition);
        LinkedRoutine linked = find(tenant, definition.pipeline());
        List<PipelineDefinition.Input> declared = linked.routine() instanceof Pipeline pipeline
                ? pipeline.definition().inputs()
                : List.of();
        return new BoundStream(
                definition, linked, declared, new Launcher(admission, lifecycle, tenants, registries, tenant), options);
    }

    private LinkedRoutine find(String tenant, String pipeline) {
        try {
            return registries.pipelinesOf(tenant).findDurable(pipeline);
        } catch (Problem problem) {
            // A 404 would say that the stream is missing.
            throw problem.code() == Code.NOT_FOUND
                    ? Problem.invalid("The stream's pipeline is not saved. %s", problem.detail())
                    : problem;
        }
    }
}
