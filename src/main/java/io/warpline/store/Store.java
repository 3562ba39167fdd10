package io.warpline.store;

import io.warpline.problem.Code;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Blobs;
import io.warpline.store.blob.BucketBlobs;
import io.warpline.store.blob.FolderBlobs;
import io.warpline.store.sql.Database;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.file.PathUtils;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** What outlives the process: a database, and blobs for what is too large for it. Its parts' methods block, and fail with a {@link Problem}. */
public final class Store implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Store.class);

    private static final String RESERVE = "reserve";

    /** For each tenant: the bytes of jobs that have not ended, and the bytes and age of those that have. */
    public record Limits(long maxQueuedBytes, long maxEndedBytes, Duration retention) {}

    /** A PostgreSQL database. */
    public record Server(
            String url, @Nullable String user, @Nullable String password) {}

    /** Where replicas share large payloads. */
    public sealed interface Location {}

    public record Folder(Path path) implements Location {}

    /** Objects under a prefix. The endpoint is null for Amazon's own. */
    public record Bucket(
            String name,
            String prefix,
            String region,
            @Nullable URI endpoint) implements Location {}

    private final Database database;
    private final Blobs blobs;
    private final Closeable lock;
    private final Payloads payloads;
    private final Versions versions;
    private final StreamRows streams;
    private final JobIntake intake;
    private final JobQueue queue;
    private final JobRecords records;
    private final Retention retention;
    private final Replicas replicas;

    private Store(
            Database database,
            Blobs blobs,
            Headroom headroom,
            Closeable lock,
            Path dataFolder,
            Limits limits,
            InstantSource clock) {
        this.database = database;
        this.blobs = blobs;
        this.lock = lock;
        Ledger ledger = new Ledger(newId());
        this.payloads = new Payloads(database, blobs, headroom, clock);
        this.versions = new Versions(database, payloads, blobs, dataFolder, clock);
        this.streams = new StreamRows(database, payloads, clock);
        this.retention = new Retention(database, ledger, clock, limits);
        this.intake = new JobIntake(database, payloads, ledger, retention, clock, limits.maxQueuedBytes());
        this.queue = new JobQueue(database, payloads, ledger, clock);
        this.records = new JobRecords(database, payloads, ledger, retention, clock);
        this.replicas = new Replicas(database, ledger);
    }

    /** Opens a data folder, which it makes if need be. It belongs to one process at a time. */
    public static Store embedded(Path folder, Limits limits, InstantSource clock) throws IOException {
        return embedded(folder, Headroom.of(Files.createDirectories(folder), true), limits, clock);
    }

    static Store embedded(Path folder, Headroom headroom, Limits limits, InstantSource clock) throws IOException {
        FolderBlobs blobs = FolderBlobs.in(folder, Payloads.TENSORS, Payloads.JOBS);
        FileChannel lock =
                FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (lock.tryLock() == null) {
                throw new IOException("Another process is using it.");
            }
            Path file = folder.resolve("warpline.db");
            requireDatabase(folder, file);
            Store store = new Store(
                    Database.embedded(file, folder.resolve(RESERVE)), blobs, headroom, lock, folder, limits, clock);
            FolderBlobs.sync(folder);
            store.sweepInterruptedWrites();
            return store;
        } catch (IOException e) {
            lock.close();
            throw e;
        }
    }

    /** Opens a store that replicas share. {@code dataFolder} takes this one's copies of tensors. */
    public static Store shared(Server server, Location location, Path dataFolder, Limits limits, InstantSource clock)
            throws IOException {
        Files.createDirectories(dataFolder);
        Blobs blobs = switch (location) {
            case Folder folder -> FolderBlobs.in(folder.path(), Payloads.TENSORS, Payloads.JOBS);
            case Bucket bucket -> new BucketBlobs(bucket.name(), bucket.prefix(), bucket.region(), bucket.endpoint());
        };
        Headroom headroom = location instanceof Folder(Path path) ? Headroom.of(path, false) : Headroom.NONE;
        Store store = new Store(
                Database.shared(server.url(), server.user(), server.password()),
                blobs,
                headroom,
                () -> {},
                dataFolder,
                limits,
                clock);
        try {
            store.payloads.requireShared();
        } catch (IOException e) {
            store.close();
            throw e;
        }
        return store;
    }

    public boolean isShared() {
        return database.isShared();
    }

    public Versions versions() {
        return versions;
    }

    public StreamRows streams() {
        return streams;
    }

    public JobIntake intake() {
        return intake;
    }

    public JobQueue queue() {
        return queue;
    }

    public JobRecords records() {
        return records;
    }

    public Replicas replicas() {
        return replicas;
    }

    public List<Outage> outages() {
        return List.of(database.outage, payloads.outage);
    }

    /** Shows as an outage that the database refuses work without which no job can run. */
    public void reportStall(Problem problem) {
        if (problem.code() == Code.INTERNAL) {
            database.outage.begin(problem.detail());
        }
    }

    /** Forgets expired jobs, and removes the versions and blobs that nothing needs. It may wait for the bucket. */
    public void tidy() {
        retention.expire();
        sweep();
        payloads.probe();
        database.restoreReserve();
    }

    /** Frees a data folder's disk at once after a delete. A shared store waits for {@link #tidy}. */
    public void reclaim() {
        if (!isShared()) {
            sweep();
        }
    }

    @Override
    public void close() {
        database.close();
        blobs.close();
        try {
            lock.close();
        } catch (IOException e) {
            LOG.warnf("The store did not close cleanly: %s", e);
        }
    }

    static String newId() {
        return UUID.randomUUID().toString().replace("-", "");
    }

    /** What fails is left for the next call, and shows as an outage. */
    private void sweep() {
        try {
            versions.sweep();
            payloads.sweep();
        } catch (Problem e) {
            LOG.debug("Sweeping is put off", e);
        }
    }

    /** No other process can be writing, so all litter is due. It is deleted first, since the disk may be full. */
    private void sweepInterruptedWrites() {
        database.read(sql -> sql.createQuery("SELECT payload FROM litter")
                        .mapTo(String.class)
                        .list())
                .forEach(payloads::abandon);
        sweep();
        database.restoreReserve();
    }

    /** SQLite takes a missing or empty file for a new database, and would throw away the log beside it. */
    private static void requireDatabase(Path folder, Path file) throws IOException {
        if (file.toFile().length() > 0) {
            return;
        }
        boolean isEmptied = Files.exists(file);
        if (!PathUtils.isEmptyDirectory(folder.resolve(Payloads.TENSORS))
                || !PathUtils.isEmptyDirectory(folder.resolve(Payloads.JOBS))
                || folder.resolve(file.getFileName() + "-wal").toFile().length() > 0
                || (isEmptied && Files.exists(folder.resolve(RESERVE)))) {
            throw new IOException("It has held a store, but has " + (isEmptied ? "an empty" : "no")
                    + " warpline.db. Restore that, or empty the folder.");
        }
    }
}
