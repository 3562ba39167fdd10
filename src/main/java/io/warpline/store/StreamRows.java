package io.warpline.store;

import static java.util.Objects.requireNonNull;

import io.warpline.problem.Problem;
import io.warpline.store.sql.Database;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/**
 * Saved streams. Their place and their state are in Kafka, under names that follow from a {@link Key}. So a deleted stream keeps its
 * row until those are gone, and the next stream of that name has another generation.
 */
public final class StreamRows {
    private static final String KIND = "stream";

    /** Long after any replica could still be running it. */
    private static final Duration REMEMBERED_FOR = Duration.ofDays(30);

    private static final String ROWS_WHERE = "SELECT tenant, name, generation, version, state FROM streams WHERE ";
    private static final String THE_ROW = "tenant = :tenant AND name = :name AND generation = :generation";

    /** One stream, from its first save to its deletion. */
    public record Key(String tenant, String name, long generation) {}

    /** {@code state} is what the state of its keys rests on. */
    public record Row(Key key, String version, String state) {}

    /**
     * The next version of a stream.
     *
     * @param pipeline the saved one that it runs, if any
     * @param start where it begins in its source, or null if that is yet to be {@linkplain #settleStart settled}
     * @param keepsStart whether a stream that exists keeps the one that it has
     */
    @SuppressWarnings("ArrayRecordComponent") // Changes are never compared.
    public record Change(
            byte[] document,
            String state,
            @Nullable String pipeline,
            @Nullable String start,
            boolean keepsStart) {}

    /** Decides on a change, atomically with it. It runs on the store's thread, perhaps more than once. */
    public interface Editor {
        /** Throws a {@link Problem} to change nothing. {@code present} is null if the name is free. */
        Change edit(@Nullable Row present, View view);
    }

    /** What an {@link Editor} can look at. */
    public static final class View {
        private final Handle sql;
        private final String tenant;

        private View(Handle sql, String tenant) {
            this.sql = sql;
            this.tenant = tenant;
        }

        public boolean hasPipeline(String name) {
            return !new CurrentPipelines(sql, tenant).among(Set.of(name)).isEmpty();
        }

        /** The streams of all tenants. */
        public int count() {
            return sql.select("SELECT count(*) FROM streams WHERE deleted_ms IS NULL")
                    .mapTo(Integer.class)
                    .one();
        }

        public int countOfTenant(boolean areDeleted) {
            return sql.select(
                            "SELECT count(*) FROM streams WHERE tenant = ? AND cleared_ms IS NULL AND (deleted_ms IS NOT NULL) = ?",
                            tenant,
                            areDeleted)
                    .mapTo(Integer.class)
                    .one();
        }
    }

    private final Database database;
    private final Payloads payloads;
    private final InstantSource clock;

    StreamRows(Database database, Payloads payloads, InstantSource clock) {
        this.database = database;
        this.payloads = payloads;
        this.clock = clock;
    }

    /** Of all tenants. */
    public List<Row> current() {
        return database.read(sql -> rowsOf(sql.select(ROWS_WHERE + "deleted_ms IS NULL")));
    }

    /** Empty if that version has been replaced. Throws a {@link Problem} if it is damaged. */
    public Optional<byte[]> read(Row row) {
        return database.read(sql -> sql.select(
                        "SELECT document, checksum FROM streams WHERE version = ? AND deleted_ms IS NULL",
                        row.version())
                .map((found, _) -> {
                    byte[] document = found.getBytes("document");
                    if (!Checksums.matches(found.getLong("checksum"), document)) {
                        throw damaged(row, Damage.CHANGED);
                    }
                    return document;
                })
                .findOne());
    }

    /** Returns whether it replaces a version. */
    public boolean save(String tenant, String name, Editor editor) {
        String version = Store.newId();
        return database.write(sql -> {
            Row present = lock(sql, tenant, name);
            Change change = editor.edit(present, new View(sql, tenant));
            payloads.requireRoomForRow(sql, change.document().length);
            Key key = present == null ? insert(sql, tenant, name) : present.key();
            sql.createUpdate(
                            "UPDATE streams SET version = :version, document = :document, checksum = :checksum, state = :state, pipeline = :pipeline WHERE "
                                    + THE_ROW)
                    .bindMethods(key)
                    .bind("version", version)
                    .bind("document", change.document())
                    .bind("checksum", Checksums.of(change.document()))
                    .bind("state", change.state())
                    .bind("pipeline", change.pipeline())
                    .execute();
            if (present == null || !change.keepsStart()) {
                sql.createUpdate("UPDATE streams SET start = :start WHERE " + THE_ROW)
                        .bindMethods(key)
                        .bind("start", change.start())
                        .execute();
            }
            return present != null;
        });
    }

    /** The guard must refuse a name that is free. */
    public void delete(String tenant, String name, Versions.Guard guard) {
        database.writeDeleting(sql -> {
            Row present = lock(sql, tenant, name);
            guard.check(present == null ? null : present.version());
            return sql.createUpdate(
                            "UPDATE streams SET deleted_ms = :now, document = NULL, pipeline = NULL WHERE " + THE_ROW)
                    .bindMethods(requireNonNull(present).key())
                    .bind("now", clock.millis())
                    .execute();
        });
    }

    /** Where a version begins in its source. The first replica to ask decides. Empty if that version has been replaced. */
    public Optional<String> settleStart(Row row, Supplier<String> proposal) {
        Database.Work<Optional<String>> settled =
                sql -> sql.select("SELECT start FROM streams WHERE version = ? AND start IS NOT NULL", row.version())
                        .mapTo(String.class)
                        .findOne();
        return database.read(settled).or(() -> {
            String start = proposal.get();
            database.write(sql -> sql.execute(
                    "UPDATE streams SET start = ? WHERE version = ? AND start IS NULL", start, row.version()));
            return database.read(settled);
        });
    }

    /** Those that were deleted at least so long ago, and may still have a group or a changelog. */
    public List<Key> uncleared(Duration age) {
        return database
                .read(sql -> rowsOf(sql.select(
                        ROWS_WHERE + "deleted_ms <= ? AND cleared_ms IS NULL", clock.millis() - age.toMillis())))
                .stream()
                .map(Row::key)
                .toList();
    }

    public void markCleared(Key key) {
        database.writeDeleting(sql -> {
            sql.execute("DELETE FROM streams WHERE cleared_ms < ?", clock.millis() - REMEMBERED_FOR.toMillis());
            return sql.createUpdate("UPDATE streams SET cleared_ms = :now WHERE " + THE_ROW)
                    .bindMethods(key)
                    .bind("now", clock.millis())
                    .execute();
        });
    }

    /** The names of a tenant's streams that run this pipeline. */
    static List<String> running(Handle sql, String tenant, String pipeline) {
        return sql.select("SELECT name FROM streams WHERE tenant = ? AND pipeline = ? ORDER BY name", tenant, pipeline)
                .mapTo(String.class)
                .list();
    }

    /** Begins a change, and finds the stream of that name. */
    private static @Nullable Row lock(Handle sql, String tenant, String name) {
        var _ = Versions.raiseRevision(sql);
        return rowsOf(sql.select(ROWS_WHERE + "tenant = ? AND name = ? AND deleted_ms IS NULL", tenant, name)).stream()
                .findAny()
                .orElse(null);
    }

    private static Key insert(Handle sql, String tenant, String name) {
        long generation = sql.select(
                        "SELECT coalesce(max(generation) + 1, 0) FROM streams WHERE tenant = ? AND name = ?",
                        tenant,
                        name)
                .mapTo(Long.class)
                .one();
        sql.execute("INSERT INTO streams (tenant, name, generation) VALUES (?, ?, ?)", tenant, name, generation);
        return new Key(tenant, name, generation);
    }

    public static Problem damaged(Row row, String reason) {
        return Damage.ofVersion(
                KIND, new Versions.Key(row.key().tenant(), row.key().name(), row.version(), null), reason);
    }

    private static List<Row> rowsOf(Query query) {
        return query.map((row, _) -> new Row(
                        new Key(row.getString("tenant"), row.getString("name"), row.getLong("generation")),
                        row.getString("version"),
                        row.getString("state")))
                .list();
    }
}
