package io.warpline.store;

import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import io.warpline.wire.NpyFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Saved tensors and pipelines. A name has one current version. Those it had before stay for as long as jobs hold them. */
public final class Versions {
    private static final String TENSOR = "tensor";
    private static final String PIPELINE = "pipeline";

    /** Another replica may accept jobs with a version until it hears that it is retired. */
    static final Duration SHARED_GRACE = Duration.ofMinutes(1);

    /** One version of what a tenant has saved under a name. */
    public record Key(String tenant, String name, String version) {
        public static Key ofNewVersion(String tenant, String name) {
            return new Key(tenant, name, Store.newId());
        }
    }

    /** A check that is atomic with a change, whichever replica makes others. It runs on the store's thread, perhaps more than once. */
    public interface Guard {
        /** Throws a {@link Problem} to undo the change. {@code version} is the name's current one, or null if it has none. */
        void check(@Nullable String version);
    }

    /** {@code version} is null if the name was free. */
    private record Retired(@Nullable String version, long nameOrder) {}

    private final Database database;
    private final Payloads payloads;
    private final Blobs blobs;
    private final Path dataFolder;
    private final InstantSource clock;

    Versions(Database database, Payloads payloads, Blobs blobs, Path dataFolder, InstantSource clock) {
        this.database = database;
        this.payloads = payloads;
        this.blobs = blobs;
        this.dataFolder = dataFolder;
        this.clock = clock;
    }

    /** It rises with every change. */
    public long revision() {
        return database.read(sql -> sql.number("SELECT revision FROM store"));
    }

    public List<String> tenants() {
        return database.read(sql -> sql.texts("SELECT DISTINCT tenant FROM versions"));
    }

    public List<Key> tensorsOf(String tenant) {
        return current(TENSOR, tenant);
    }

    /** In the order in which their names were first saved. */
    public List<Key> pipelinesOf(String tenant) {
        return current(PIPELINE, tenant);
    }

    public Optional<String> tensorVersion(String tenant, String name) {
        return currentVersion(TENSOR, tenant, name);
    }

    public Optional<String> pipelineVersion(String tenant, String name) {
        return currentVersion(PIPELINE, tenant, name);
    }

    /** The caller owns the file. Empty if it is gone. */
    public Optional<MappedFile> openTensor(String version) {
        try {
            return Optional.of(map(payloadOf(version)));
        } catch (NoSuchFileException e) {
            payloads.requireReachable();
            return Optional.empty();
        } catch (IOException e) {
            throw payloads.problemOf(e);
        }
    }

    /** Empty if it is gone. */
    public Optional<byte[]> readPipeline(String version) {
        return database
                .read(sql ->
                        sql.query("SELECT document FROM versions WHERE version = ?", row -> row.getBytes(1), version))
                .stream()
                .findFirst();
    }

    /** Writes a version's elements, which are swept unless it is then committed. */
    public void writeTensor(Key key, Tensor tensor) {
        payloads.write(payloadOf(key.version()), NpyFiles.piecesOf(List.of(tensor)));
    }

    /** Returns whether it replaces a version. */
    public boolean commitTensor(Key key, Guard guard) {
        try {
            return database.write(sql -> {
                Payloads.keep(sql, Stream.of(payloadOf(key.version())));
                return save(sql, TENSOR, key, null, guard);
            });
        } catch (Problem e) {
            payloads.abandonIfUncommitted(payloadOf(key.version()), e);
            throw e;
        }
    }

    /** Returns whether it replaces a version. */
    public boolean savePipeline(Key key, byte[] document, Guard guard) {
        return database.write(sql -> {
            database.headroom.requireForRows(sql);
            return save(sql, PIPELINE, key, document, guard);
        });
    }

    public void deleteTensor(String tenant, String name, Guard guard) {
        database.relieve(sql -> retire(sql, TENSOR, tenant, name, guard));
    }

    public void deletePipeline(String tenant, String name, Guard guard) {
        database.relieve(sql -> retire(sql, PIPELINE, tenant, name, guard));
    }

    /** Makes litter of the retired versions that no job holds. */
    void sweep() {
        long before = clock.millis() - (database.dialect == Dialect.SQLITE ? 0 : SHARED_GRACE.toMillis());
        database.relieve(sql -> Payloads.drop(
                sql,
                sql
                        .query(
                                """
        DELETE FROM versions WHERE version IN (SELECT version FROM versions retired
            WHERE retired_ms <= ? AND NOT EXISTS (SELECT 1 FROM holds WHERE version = retired.version)%s)
        RETURNING version, kind""".formatted(sql.dialect.skippingLocked),
                                row -> row.getString(2).equals(TENSOR)
                                        ? List.of(payloadOf(row.getString(1)))
                                        : List.<String>of(),
                                before)
                        .stream()
                        .flatMap(List::stream)));
    }

    private List<Key> current(String kind, String tenant) {
        return database.read(sql -> sql.query(
                "SELECT name, version FROM versions WHERE kind = ? AND tenant = ? AND retired_ms IS NULL ORDER BY name_order",
                row -> new Key(tenant, row.getString(1), row.getString(2)),
                kind,
                tenant));
    }

    private Optional<String> currentVersion(String kind, String tenant, String name) {
        return database
                .read(sql -> sql.texts(
                        "SELECT version FROM versions WHERE kind = ? AND tenant = ? AND name = ? AND retired_ms IS NULL",
                        kind,
                        tenant,
                        name))
                .stream()
                .findFirst();
    }

    private boolean save(Sql sql, String kind, Key key, byte @Nullable [] document, Guard guard) throws SQLException {
        Retired retired = retire(sql, kind, key.tenant(), key.name(), guard);
        sql.update(
                "INSERT INTO versions VALUES (?, ?, ?, ?, ?, NULL, ?)",
                key.version(),
                kind,
                key.tenant(),
                key.name(),
                retired.nameOrder(),
                document);
        return retired.version() != null;
    }

    /** The lock on the revision makes replicas take turns. */
    private Retired retire(Sql sql, String kind, String tenant, String name, Guard guard) throws SQLException {
        long revision = sql.number("UPDATE store SET revision = revision + 1 RETURNING revision");
        Retired retired = sql
                .query(
                        "UPDATE versions SET retired_ms = ? WHERE kind = ? AND tenant = ? AND name = ? AND retired_ms IS NULL RETURNING version, name_order",
                        row -> new Retired(row.getString(1), row.getLong(2)),
                        clock.millis(),
                        kind,
                        tenant,
                        name)
                .stream()
                .findFirst()
                .orElse(new Retired(null, revision));
        guard.check(retired.version());
        return retired;
    }

    /** A shared file is copied too, since reading the mapping of one that another machine has deleted would end the process. */
    private MappedFile map(String name) throws IOException {
        if (database.dialect == Dialect.SQLITE) {
            return new MappedFile(dataFolder.resolve(name));
        }
        try (InputStream source = blobs.open(name);
                FileChannel copy = FileChannel.open(
                        dataFolder.resolve("copy-" + Store.newId()),
                        StandardOpenOption.CREATE_NEW,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE)) {
            source.transferTo(Channels.newOutputStream(copy));
            return new MappedFile(copy);
        }
    }

    private static String payloadOf(String version) {
        return Payloads.TENSORS + version + ".npy";
    }
}
