package io.warpline.store;

import io.warpline.problem.Problem;
import io.warpline.store.blob.Blobs;
import io.warpline.store.sql.Database;
import io.warpline.store.sql.Sql;
import io.warpline.tensor.Tensor;
import io.warpline.wire.npy.NpyFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** Saved tensors and pipelines. A name has one current version. Those it had before stay for as long as jobs hold them. */
public final class Versions {
    private static final Logger LOG = Logger.getLogger(Versions.class);

    static final String TENSOR = "tensor";
    static final String PIPELINE = "pipeline";

    /** Another replica may accept jobs with a version until it hears that it is retired. */
    static final Duration SHARED_GRACE = Duration.ofMinutes(1);

    /** One version of what a tenant has saved under a name. The checksum is of its file or its document. */
    public record Key(
            String tenant,
            String name,
            String version,
            @Nullable Long checksum) {
        public static Key ofNewPipeline(String tenant, String name, byte[] document) {
            return new Key(tenant, name, Store.newId(), Checksums.of(document));
        }
    }

    /** A check that is atomic with a change, whichever replica makes others. It runs on the store's thread, perhaps more than once. */
    public interface Guard {
        /** Throws a {@link Problem} to undo the change. {@code version} is the name's current one, or null if it has none. */
        void check(@Nullable String version);
    }

    /** A {@link Guard} that can also look at the tenant's other pipelines. */
    public interface PipelineGuard {
        void check(@Nullable String version, CurrentPipelines others);

        private Guard in(Handle sql, String tenant) {
            return version -> check(version, new CurrentPipelines(sql, tenant));
        }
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
        return database.read(sql ->
                sql.createQuery("SELECT revision FROM store").mapTo(Long.class).one());
    }

    public List<String> tenants() {
        return database.read(sql -> sql.createQuery("SELECT DISTINCT tenant FROM versions")
                .mapTo(String.class)
                .list());
    }

    public List<Key> tensorsOf(String tenant) {
        return database.read(sql -> current(sql, TENSOR, tenant));
    }

    /** In the order in which their names were first saved. */
    public List<Key> pipelinesOf(String tenant) {
        return database.read(sql -> current(sql, PIPELINE, tenant));
    }

    public Optional<String> tensorVersion(String tenant, String name) {
        return currentVersion(TENSOR, tenant, name);
    }

    public Optional<String> pipelineVersion(String tenant, String name) {
        return currentVersion(PIPELINE, tenant, name);
    }

    /** The key of a version that a job holds. If the store has lost it, reading it says so. */
    public Key keyOf(String tenant, String name, String version) {
        return database.read(
                sql -> sql.createQuery("SELECT tenant, name, version, checksum FROM versions WHERE version = :version")
                        .bind("version", version)
                        .map(Versions::keyOf)
                        .findOne()
                        .orElse(new Key(tenant, name, version, null)));
    }

    /** The caller owns the file. Throws a {@link Problem} if it is missing, or is not a whole .npy file. */
    public TensorFile openTensor(Key key) {
        try {
            return new TensorFile(
                    key,
                    map(payloadOf(key.version())),
                    checksum -> Thread.startVirtualThread(() -> addChecksum(key, checksum)));
        } catch (NoSuchFileException e) {
            payloads.requireReachable();
            throw Damage.ofVersion(TENSOR, key, Damage.MISSING);
        } catch (IOException e) {
            throw payloads.problemOf(e);
        }
    }

    /** Throws a {@link Problem} if it is missing or damaged. */
    public byte[] readPipeline(Key key) {
        return database.read(sql -> CurrentPipelines.read(sql, key));
    }

    /** Writes the elements of a new version, which are swept unless it is then committed. */
    public Key writeTensor(String tenant, String name, Tensor tensor) {
        String version = Store.newId();
        return new Key(
                tenant,
                name,
                version,
                payloads.write(payloadOf(version), NpyFiles.piecesOf(List.of(tensor)), Payloads.Room.SPARE));
    }

    /** Returns whether it replaces a version. */
    public boolean commitTensor(Key key, Guard guard) {
        String payload = payloadOf(key.version());
        return payloads.commit(
                payload,
                () -> database.write(sql -> {
                    // Other files may have been written at the same time.
                    if (payloads.headroom.roomForFiles(sql) < 0) {
                        throw payloads.noRoom();
                    }
                    Payloads.keep(sql, Stream.of(payload));
                    return save(sql, TENSOR, key, null, guard);
                }));
    }

    /** Returns whether it replaces a version. */
    public boolean savePipeline(Key key, byte[] document, PipelineGuard guard) {
        return database.write(sql -> {
            payloads.requireRoomForRow(sql, document.length);
            return save(sql, PIPELINE, key, document, guard.in(sql, key.tenant()));
        });
    }

    public void deleteTensor(String tenant, String name, Guard guard) {
        database.writeDeleting(sql -> retire(sql, TENSOR, tenant, name, guard));
    }

    public void deletePipeline(String tenant, String name, PipelineGuard guard) {
        database.writeDeleting(sql -> retire(sql, PIPELINE, tenant, name, guard.in(sql, tenant)));
    }

    /** Which of these have not been swept. */
    static Set<String> existing(Handle sql, List<String> versions) {
        return versions.isEmpty()
                ? Set.of()
                : sql.createQuery("SELECT version FROM versions WHERE version = ANY(:versions)")
                        .bind("versions", Sql.texts(versions, version -> version))
                        .mapTo(String.class)
                        .set();
    }

    /** Makes litter of the retired versions that no job holds. */
    void sweep() {
        long before = clock.millis() - (database.isShared() ? SHARED_GRACE.toMillis() : 0);
        database.writeDeleting(sql -> Payloads.drop(
                sql,
                sql
                        .createQuery("""
                DELETE FROM versions WHERE version IN (SELECT version FROM versions retired
                    WHERE retired_ms <= :before AND NOT EXISTS (SELECT 1 FROM holds WHERE version = retired.version) FOR UPDATE SKIP LOCKED)
                RETURNING version, kind""")
                        .bind("before", before)
                        .map((row, _) -> row.getString("kind").equals(TENSOR)
                                ? List.of(payloadOf(row.getString("version")))
                                : List.<String>of())
                        .list()
                        .stream()
                        .flatMap(List::stream)));
    }

    static List<Key> current(Handle sql, String kind, String tenant) {
        return sql.createQuery("""
                SELECT tenant, name, version, checksum FROM versions
                WHERE kind = :kind AND tenant = :tenant AND retired_ms IS NULL ORDER BY name_order""")
                .bind("kind", kind)
                .bind("tenant", tenant)
                .map(Versions::keyOf)
                .list();
    }

    private Optional<String> currentVersion(String kind, String tenant, String name) {
        return database.read(sql -> sql.select(
                        "SELECT version FROM versions WHERE kind = ? AND tenant = ? AND name = ? AND retired_ms IS NULL",
                        kind,
                        tenant,
                        name)
                .mapTo(String.class)
                .findOne());
    }

    private boolean save(Handle sql, String kind, Key key, byte @Nullable [] document, Guard guard) {
        Retired retired = retire(sql, kind, key.tenant(), key.name(), guard);
        sql.createUpdate("""
                INSERT INTO versions (version, kind, tenant, name, name_order, document, checksum)
                VALUES (:version, :kind, :tenant, :name, :order, :document, :checksum)""")
                .bindMethods(key)
                .bind("kind", kind)
                .bind("order", retired.nameOrder())
                .bind("document", document)
                .execute();
        return retired.version() != null;
    }

    /** Begins a change. The lock on the revision makes replicas take turns. */
    static long raiseRevision(Handle sql) {
        return sql.createQuery("UPDATE store SET revision = revision + 1 RETURNING revision")
                .mapTo(Long.class)
                .one();
    }

    private Retired retire(Handle sql, String kind, String tenant, String name, Guard guard) {
        long revision = raiseRevision(sql);
        Retired retired = sql.createQuery("""
                UPDATE versions SET retired_ms = :now WHERE kind = :kind AND tenant = :tenant AND name = :name AND retired_ms IS NULL
                RETURNING version, name_order""")
                .bind("now", clock.millis())
                .bind("kind", kind)
                .bind("tenant", tenant)
                .bind("name", name)
                .map((row, _) -> new Retired(row.getString("version"), row.getLong("name_order")))
                .findOne()
                .orElse(new Retired(null, revision));
        guard.check(retired.version());
        return retired;
    }

    /** Tensors can outlive many releases, so those that format 3 stored are protected from their first reading on. */
    private void addChecksum(Key key, long checksum) {
        try {
            database.write(sql -> sql.execute(
                    "UPDATE versions SET checksum = ? WHERE version = ? AND checksum IS NULL",
                    checksum,
                    key.version()));
        } catch (Problem e) {
            LOG.debug("The next process to read the tensor will add its checksum", e);
        }
    }

    /** A shared file is copied too, since reading the mapping of one that another machine has deleted would end the process. */
    private MappedFile map(String name) throws IOException {
        if (!database.isShared()) {
            return new MappedFile(dataFolder.resolve(name));
        }
        try (FileChannel copy = newCopy();
                InputStream source = blobs.open(name)) {
            source.transferTo(Channels.newOutputStream(copy));
            return new MappedFile(copy);
        }
    }

    private FileChannel newCopy() throws IOException {
        try {
            return FileChannel.open(
                    dataFolder.resolve("copy-" + Store.newId()),
                    StandardOpenOption.CREATE_NEW,
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (NoSuchFileException e) {
            // It must not pass for a missing tensor.
            throw new IOException("The data folder (WARPLINE_DATA_DIR) is gone.");
        }
    }

    private static Key keyOf(ResultSet row, StatementContext context) throws SQLException {
        return new Key(
                row.getString("tenant"),
                row.getString("name"),
                row.getString("version"),
                Sql.optionalLong(row, "checksum"));
    }

    private static String payloadOf(String version) {
        return Payloads.TENSORS + version + ".npy";
    }
}
