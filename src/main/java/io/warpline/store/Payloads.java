package io.warpline.store;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.problem.Code;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import io.warpline.problem.Unwritable;
import io.warpline.store.blob.Blobs;
import io.warpline.store.sql.Database;
import io.warpline.store.sql.Sql;
import io.warpline.wire.bytes.Segments;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jdbi.v3.core.Handle;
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

    /** The part of the disk that a blob may take. */
    enum Room {
        SPARE,
        /** It is the result of an accepted job. */
        RESERVED
    }

    final Headroom headroom;
    final Outage outage = new Outage("payloads", Database.QUIET_TIME);

    private final Database database;
    private final Blobs blobs;
    private final InstantSource clock;

    Payloads(Database database, Blobs blobs, Headroom headroom, InstantSource clock) {
        this.headroom = headroom;
        this.database = database;
        this.blobs = blobs;
        this.clock = clock;
    }

    /** Readies a job's payload for a transaction, which must {@link #keep} it. */
    Payload stage(List<MemorySegment> pieces, Room room) {
        long sizeBytes = Segments.totalBytes(pieces);
        if (sizeBytes <= MAX_INLINE_BYTES) {
            byte[] bytes = Segments.join(pieces);
            return new Payload(sizeBytes, null, bytes, Checksums.of(bytes));
        }
        String name = JOBS + Store.newId();
        return new Payload(sizeBytes, name, null, write(name, pieces, room));
    }

    /** Writes a blob, which a transaction must then {@link #keep}. Returns its checksum. */
    long write(String name, List<MemorySegment> pieces, Room room) {
        long sizeBytes = Segments.totalBytes(pieces);
        if (room == Room.RESERVED && !headroom.fitsResult(sizeBytes)) {
            outage.begin("The disk has no room for the results of accepted jobs.");
            throw headroom.refusal();
        }
        boolean fits = database.write(sql -> {
            if (room == Room.SPARE && sizeBytes > headroom.roomForFiles(sql)) {
                return false;
            }
            sql.execute(
                    "INSERT INTO litter (payload, due_ms) VALUES (?, ?)",
                    name,
                    clock.millis() + MAX_WRITE_TIME.toMillis());
            return true;
        });
        if (!fits) {
            throw noRoom();
        }
        try {
            blobs.write(name, pieces);
        } catch (IOException e) {
            Problem problem = problemOf(e);
            throw database.isShared() ? problem : Unwritable.dataFolder(e);
        }
        return Checksums.of(pieces);
    }

    /** For a document that is about to be written to the database. */
    void requireRoomForRow(Handle sql, long sizeBytes) {
        if (headroom.roomForRows(sql, sizeBytes) < sizeBytes) {
            throw noRoom();
        }
    }

    /** The refusal of new data. A 507 has an alert of its own, but a 503 needs the outage's. */
    Problem noRoom() {
        Problem refusal = headroom.refusal();
        if (refusal.code() == Code.UNAVAILABLE) {
            outage.begin("The folder of payloads is full.");
        }
        return refusal;
    }

    /** Runs the transaction that names a blob, and abandons the blob if that fails. */
    <T> T commit(@Nullable String name, Supplier<T> transaction) {
        try {
            return transaction.get();
        } catch (Problem failure) {
            // If PostgreSQL was out of reach, it may have committed all the same.
            if (!database.isShared() || failure.code() != Code.UNAVAILABLE) {
                abandon(name);
            }
            throw failure;
        }
    }

    /** Gives back the room of a blob that no row names. A full disk needs that at once, and no request should wait for a bucket. */
    void abandon(@Nullable String name) {
        if (name == null) {
            return;
        }
        try {
            if (database.isShared()) {
                database.write(sql -> drop(sql, Stream.of(name)));
            } else {
                blobs.delete(List.of(name));
            }
        } catch (IOException | Problem e) {
            LOG.debug("The blob is litter already, and will be swept when it is due", e);
        }
    }

    static void keep(Handle sql, Stream<@Nullable String> names) {
        List<String> named = present(names);
        if (unlist(sql, named) < named.size()) {
            throw Problem.of(Code.UNAVAILABLE, "Writing to the store took too long. Try again.");
        }
    }

    /** Returns how many there were. */
    static int drop(Handle sql, Stream<@Nullable String> names) {
        return Sql.batch(
                        sql,
                        "INSERT INTO litter (payload, due_ms) VALUES (:name, 0) ON CONFLICT (payload) DO UPDATE SET due_ms = 0",
                        present(names),
                        (row, name) -> row.bind("name", name))
                .length;
    }

    /** Copies a payload into memory of its size. Returns how it is damaged, if it is. */
    Optional<String> read(Payload payload, MemorySegment target) {
        byte[] bytes = payload.bytes();
        String name = payload.name();
        long foundBytes;
        if (name != null) {
            try (InputStream source = blobs.open(name)) {
                foundBytes = Segments.fill(target, source);
            } catch (NoSuchFileException e) {
                requireReachable();
                return Optional.of(Damage.MISSING);
            } catch (IOException e) {
                throw problemOf(e);
            }
        } else if (bytes != null) {
            foundBytes = bytes.length;
            MemorySegment.copy(bytes, 0, target, JAVA_BYTE, 0, (int) Math.min(foundBytes, target.byteSize()));
        } else {
            return Optional.of(Damage.MISSING);
        }
        if (foundBytes != target.byteSize()) {
            return Optional.of("it has " + foundBytes + " bytes, and should have " + target.byteSize());
        }
        return Checksums.matches(payload.checksum(), target) ? Optional.empty() : Optional.of(Damage.CHANGED);
    }

    /** Deletes the litter that is due. */
    void sweep() {
        List<String> due;
        do {
            due = database.read(sql -> sql.createQuery("SELECT payload FROM litter WHERE due_ms <= :now LIMIT :limit")
                    .bind("now", clock.millis())
                    .bind("limit", Blobs.MAX_DELETED_AT_ONCE)
                    .mapTo(String.class)
                    .list());
            delete(due);
        } while (due.size() == Blobs.MAX_DELETED_AT_ONCE);
    }

    /** Makes sure that this replica has the same blobs as the others: the first leaves a marker there, and the rest look for it. */
    void requireShared() throws IOException {
        String known = database.read(sql -> sql.createQuery("SELECT coalesce(id, '') FROM store")
                .mapTo(String.class)
                .one());
        if (known.isEmpty()) {
            String marker = "store-" + Store.newId();
            blobs.write(marker, List.of());
            if (database.write(sql -> sql.execute("UPDATE store SET id = ? WHERE id IS NULL", marker)) == 0) {
                blobs.delete(List.of(marker));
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

    /** Ends an outage, once blobs can be written and read again. */
    void probe() {
        if (outage.cause() != null) {
            requireReachable();
            try {
                blobs.probe();
                outage.end();
            } catch (IOException e) {
                outage.begin(e);
            }
        }
    }

    /** Call it before a blob counts as lost. A shared folder that is not mounted looks empty, but lacks the marker too. */
    void requireReachable() {
        if (database.isShared()) {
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
            blobs.delete(names);
        } catch (IOException e) {
            throw problemOf(e);
        }
        database.write(sql -> unlist(sql, names));
    }

    /** Returns how many of them were litter. */
    private static int unlist(Handle sql, List<String> names) {
        return names.isEmpty()
                ? 0
                : sql.createUpdate("DELETE FROM litter WHERE payload = ANY(:names)")
                        .bind("names", Sql.texts(names, name -> name))
                        .execute();
    }

    private static List<String> present(Stream<@Nullable String> names) {
        return names.filter(Objects::nonNull).map(Objects::requireNonNull).toList();
    }
}
