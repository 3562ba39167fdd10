package io.warpline.service.registry;

import io.warpline.problem.Code;
import io.warpline.problem.NameRule;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.store.StreamRows;
import io.warpline.stream.StateShape;
import io.warpline.stream.StreamDefinition;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Every tenant's saved streams, as the store has them. */
public final class StreamRegistry {
    /** Each has a consumer, a producer and a few threads in every replica. */
    static final int MAX_STREAMS = 500;

    static final int MAX_STREAMS_OF_TENANT = 100;

    /** Of a tenant's deleted streams whose groups and changelogs have not been removed. */
    static final int MAX_UNCLEARED = 10_000;

    /** The start of a stream that reads all of its source. */
    public static final String FROM_EARLIEST = "";

    private static final String KIND = "stream";

    private record Name(String tenant, String name) {}

    private final StreamRows rows;
    private volatile Map<Name, SavedStream> streams = Map.of();

    StreamRegistry(StreamRows rows) {
        this.rows = rows;
    }

    public Collection<SavedStream> all() {
        return streams.values();
    }

    /** By name. */
    public List<SavedStream> listOf(String tenant) {
        return all().stream()
                .filter(stream -> stream.key().tenant().equals(tenant))
                .sorted(Comparator.comparing(stream -> stream.key().name()))
                .toList();
    }

    public SavedStream get(String tenant, String name) {
        return Optional.ofNullable(streams.get(new Name(tenant, name))).orElseThrow(() -> unknown(tenant, name));
    }

    /** Its latest version, or null if it has been deleted. */
    public @Nullable SavedStream lookUp(StreamRows.Key key) {
        SavedStream stream = streams.get(new Name(key.tenant(), key.name()));
        return stream != null && stream.key().equals(key) ? stream : null;
    }

    /** Whether this very document has been saved under the name. */
    public boolean holds(String tenant, String name, byte[] document) {
        SavedStream stream = streams.get(new Name(tenant, name));
        return stream != null && stream.hasDocument(document);
    }

    /** Makes a document that has been checked a new, durable version. It blocks on the disk. */
    public synchronized Saved<SavedStream> save(
            String tenant,
            String name,
            byte[] document,
            StreamDefinition definition,
            StateShape state,
            Precondition condition) {
        boolean replaces = rows.save(tenant, NameRule.STORED.check(KIND, name), (present, view) -> {
            condition.require(KIND, name, present == null ? null : present.version());
            String pipeline = definition.pipeline();
            // Another replica may have deleted a pipeline that this one still has.
            boolean isSaved = view.hasPipeline(pipeline);
            if (!isSaved && BuiltIns.lookUp(pipeline).isEmpty()) {
                throw Names.unknown(Code.INVALID_ARGUMENT, "pipeline", pipeline, List.of());
            }
            StateShape before = present == null ? state : StateShape.parse(present.state());
            before.requireKeptBy(state);
            if (present == null) {
                requireRoom(view);
            }
            return new StreamRows.Change(
                    document,
                    state.text(),
                    isSaved ? pipeline : null,
                    definition.source().isFromLatest() ? null : FROM_EARLIEST,
                    before.topic().equals(state.topic()));
        });
        refresh();
        return new Saved<>(get(tenant, name), replaces);
    }

    synchronized void delete(String tenant, String name, Precondition condition) {
        rows.delete(tenant, name, version -> {
            if (version == null) {
                throw unknown(tenant, name);
            }
            condition.require(KIND, name, version);
        });
        refresh();
    }

    /** See {@link StreamRows#settleStart}. */
    public Optional<String> settleStart(SavedStream stream, Supplier<String> proposal) {
        return rows.settleStart(stream.row(), proposal);
    }

    /** See {@link StreamRows#uncleared}. */
    public List<StreamRows.Key> uncleared(Duration age) {
        return rows.uncleared(age);
    }

    public void markCleared(StreamRows.Key key) {
        rows.markCleared(key);
    }

    synchronized void refresh() {
        Map<Name, SavedStream> next = new HashMap<>();
        for (StreamRows.Row row : rows.current()) {
            Name name = new Name(row.key().tenant(), row.key().name());
            SavedStream known = streams.get(name);
            // If it has been replaced since it was listed, another refresh is due.
            SavedStream stream =
                    known != null && known.row().equals(row) ? known : load(row).orElse(known);
            if (stream != null) {
                next.put(name, stream);
            }
        }
        streams = next;
    }

    private Optional<SavedStream> load(StreamRows.Row row) {
        try {
            return rows.read(row).map(document -> new SavedStream(row, document));
        } catch (Problem problem) {
            if (problem.code().isRetryable()) {
                throw problem;
            }
            return Optional.of(new SavedStream(row, problem));
        }
    }

    private static void requireRoom(StreamRows.View view) {
        if (view.countOfTenant(false) >= MAX_STREAMS_OF_TENANT || view.count() >= MAX_STREAMS) {
            throw Problem.tooLarge(
                    "A tenant may have %d streams, and all together %d. Delete some.",
                    MAX_STREAMS_OF_TENANT, MAX_STREAMS);
        }
        if (view.countOfTenant(true) >= MAX_UNCLEARED) {
            throw Problem.tooLarge(
                    "The groups and changelogs of %d deleted streams have yet to be removed from Kafka. The service's log says why.",
                    MAX_UNCLEARED);
        }
    }

    private Problem unknown(String tenant, String name) {
        return Names.unknown(
                Code.NOT_FOUND,
                KIND,
                name,
                listOf(tenant).stream().map(stream -> stream.key().name()).toList());
    }
}
