package io.warpline.store;

import io.warpline.problem.Code;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import io.warpline.wire.Segments;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the blobs in step with the rows that name them.
 *
 * <p>A blob is entered as litter before it is written. The transaction that names it takes it out, and the one that stops naming
 * it puts it back. So after a crash at any point every row has its blob, and every other blob is swept.
 */
final class Payloads {
    private static final Logger LOG = Logger.getLogger(Payloads.class);

    static final String TENSORS = "tensors/";
    static final String JOBS = "jobs/";

    /** Up to this, a job's body or outputs share its commit. */
    static final int MAX_INLINE_BYTES = 32 << 10;

    /** How long another replica may take over a write before it counts as given up. */
    private static final Duration MAX_WRITE_TIME = Duration.ofHours(6);

    private static final int MAX_SWEPT_AT_ONCE = 1000;

    final Outage outage = new Outage("payloads");
    private final Database database;
    private final Blobs blobs;
    private final InstantSource clock;

    Payloads(Database database, Blobs blobs, InstantSource clock) {
        this.database = database;
        this.blobs = blobs;
        this.clock = clock;
    }

    /** Readies a job's payload for a transaction, which must {@link #keep} it. */
    Payload stage(List<MemorySegment> pieces) {
        long sizeBytes = Segments.totalBytes(pieces);
        if (sizeBytes <= MAX_INLINE_BYTES) {
            return new Payload(sizeBytes, null, Segments.join(pieces));
        }
        String name = JOBS + Store.newId();
        write(name, pieces);
        return new Payload(sizeBytes, name, null);
    }

    /** Writes a blob, which a transaction must then {@link #keep}. */
    void write(String name, List<MemorySegment> pieces) {
        try {
            database.headroom.requireForFile(Segments.totalBytes(pieces));
            database.write(sql ->
                    sql.update("INSERT INTO litter VALUES (?, ?)", name, clock.millis() + MAX_WRITE_TIME.toMillis()));
            blobs.write(name, pieces);
            outage.end();
        } catch (IOException e) {
            abandon(name);
            Problem problem = problemOf(e);
            throw database.dialect == Dialect.SQLITE ? FolderBlobs.cannotWrite(e) : problem;
        }
    }

    /** Gives back the room of a blob that no row names, without needing the database. A sweep would come too late for a full disk. */
    void abandon(@Nullable String name) {
        try {
            if (name != null) {
                deleteOrLeave(name);
            }
        } catch (IOException e) {
            outage.begin(e);
        }
    }

    /** After a transaction has failed. That is certain, unless PostgreSQL was out of reach: then it may have committed. */
    void abandonIfUncommitted(@Nullable String name, Problem failure) {
        if (database.dialect == Dialect.SQLITE || failure.code() != Code.UNAVAILABLE) {
            abandon(name);
        }
    }

    static void keep(Sql sql, Stream<@Nullable String> names) throws SQLException {
        List<String> named = present(names);
        if (sql.updateEach("DELETE FROM litter WHERE payload = ?", named, Sql::values)
                        .size()
                < named.size()) {
            throw Problem.of(Code.UNAVAILABLE, "Writing to the store took too long. Try again.");
        }
    }

    /** Returns how many there were. */
    static int drop(Sql sql, Stream<@Nullable String> names) throws SQLException {
        return sql.updateEach(
                        "INSERT INTO litter VALUES (?, 0) ON CONFLICT (payload) DO UPDATE SET due_ms = 0",
                        present(names),
                        Sql::values)
                .size();
    }

    /** Copies a payload into memory of its size. Returns false if it is gone. */
    boolean read(Payload payload, MemorySegment target) {
        byte[] bytes = payload.bytes();
        String name = payload.name();
        if (name == null) {
            if (bytes != null) {
                target.copyFrom(MemorySegment.ofArray(bytes));
            }
            return bytes != null;
        }
        try (InputStream source = blobs.open(name)) {
            boolean isWhole = Segments.fill(target, source) == target.byteSize();
            outage.end();
            return isWhole;
        } catch (NoSuchFileException e) {
            requireReachable();
            return false;
        } catch (IOException e) {
            throw problemOf(e);
        }
    }

    /** Deletes the litter that is due. */
    void sweep() {
        List<String> due;
        do {
            due = database.read(sql -> sql.texts(
                    "SELECT payload FROM litter WHERE due_ms <= ? LIMIT ?", clock.millis(), MAX_SWEPT_AT_ONCE));
            delete(due);
        } while (due.size() == MAX_SWEPT_AT_ONCE);
    }

    /** Makes sure that this replica has the same blobs as the others: the first leaves a marker there, and the rest look for it. */
    void requireShared() throws IOException {
        String known = database.read(sql -> sql.texts("SELECT coalesce(id, '') FROM store"))
                .getFirst();
        if (known.isEmpty()) {
            String marker = "store-" + Store.newId();
            blobs.write(marker, List.of());
            if (database.write(sql -> sql.update("UPDATE store SET id = ? WHERE id IS NULL", marker)) == 0) {
                blobs.delete(marker);
                requireShared();
            }
            return;
        }
        try {
            blobs.open(known).close();
        } catch (NoSuchFileException e) {
            throw new IOException(
                    "This database's payloads are elsewhere: there is no '" + known
                            + "' among these. Give every replica the same WARPLINE_PAYLOADS.",
                    e);
        }
    }

    /** Ends an outage that no job would notice the end of. */
    void probe() {
        if (outage.cause() != null && database.dialect == Dialect.POSTGRESQL) {
            try {
                requireShared();
                outage.end();
            } catch (IOException e) {
                outage.begin(e);
            }
        }
    }

    /** Call it before a blob counts as lost. A shared folder that is not mounted looks empty, but lacks the marker too. */
    void requireReachable() {
        if (database.dialect == Dialect.POSTGRESQL) {
            try {
                requireShared();
            } catch (IOException e) {
                throw problemOf(e);
            }
        }
    }

    Problem problemOf(IOException cause) {
        if (cause instanceof Blobs.Refused refused) {
            return refused.problem;
        }
        outage.begin(cause);
        return Problem.of(
                Code.UNAVAILABLE, "The store of large payloads has failed. The log has the cause. Try again shortly.");
    }

    private void delete(List<String> names) {
        if (names.isEmpty()) {
            return;
        }
        try {
            for (String name : names) {
                deleteOrLeave(name);
            }
        } catch (IOException e) {
            throw problemOf(e);
        }
        database.write(sql -> sql.update("DELETE FROM litter WHERE payload IN " + Sql.listOf(names), names.toArray()));
    }

    /** A blob that can never be deleted must not stop the sweeping of all the others. */
    private void deleteOrLeave(String name) throws IOException {
        try {
            blobs.delete(name);
        } catch (Blobs.Refused e) {
            LOG.warnf("The payload %s is no longer needed, but stays. %s", name, e.getMessage());
        }
    }

    private static List<String> present(Stream<@Nullable String> names) {
        return names.filter(Objects::nonNull).map(Objects::requireNonNull).toList();
    }
}
