package io.warpline.store;

import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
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
    private final JobIntake intake;
    private final JobQueue queue;
    private final JobRecords records;
    private final Replicas replicas;

    private Store(Database database, Blobs blobs, Closeable lock, Path dataFolder, Limits limits, InstantSource clock) {
        this.database = database;
        this.blobs = blobs;
        this.lock = lock;
        Ledger ledger = new Ledger(newId());
        this.payloads = new Payloads(database, blobs, clock);
        this.versions = new Versions(database, payloads, blobs, dataFolder, clock);
        this.intake = new JobIntake(database, payloads, ledger, clock, limits.maxQueuedBytes());
        this.queue = new JobQueue(database, payloads, ledger, clock);
        this.records = new JobRecords(database, payloads, ledger, clock, limits);
        this.replicas = new Replicas(database, ledger);
    }

    /** Opens a data folder, which it makes if need be. It belongs to one process at a time. */
    public static Store embedded(Path folder, Limits limits, InstantSource clock) throws IOException {
        return embedded(folder, Headroom.of(Files.createDirectories(folder)), limits, clock);
    }

    static Store embedded(Path folder, Headroom headroom, Limits limits, InstantSource clock) throws IOException {
        FolderBlobs blobs = FolderBlobs.in(folder);
        FileChannel lock =
                FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (lock.tryLock() == null) {
                throw new IOException("Another process is using it.");
            }
            Path file = folder.resolve("warpline.db");
            if (Files.notExists(file) && !PathUtils.isEmptyDirectory(folder.resolve(Payloads.TENSORS))) {
                throw new IOException("It has tensors, but no warpline.db. Restore that, or empty the folder.");
            }
            Store store = new Store(
                    new Database(Dialect.SQLITE, Pools.sqlite(file), headroom, new Reserve(folder.resolve("reserve"))),
                    blobs,
                    lock,
                    folder,
                    limits,
                    clock);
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
            case Folder folder -> FolderBlobs.in(folder.path());
            case Bucket bucket -> new BucketBlobs(bucket);
        };
        Store store = new Store(
                new Database(Dialect.POSTGRESQL, Pools.postgres(server), Headroom.NONE, null),
                blobs,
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
        return database.dialect == Dialect.POSTGRESQL;
    }

    public Versions versions() {
        return versions;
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

    /** Forgets expired jobs, and sweeps. */
    public void tidy() {
        records.expire();
        sweep();
        payloads.probe();
        database.restoreReserve();
    }

    /** Removes the versions and blobs that nothing needs. What fails is left for the next call, and shows as an outage. */
    public void sweep() {
        try {
            versions.sweep();
            payloads.sweep();
        } catch (Problem e) {
            LOG.debug("Sweeping is put off", e);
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

    /** No other process can be writing, so all litter is due. It is deleted first, since the disk may be full. */
    private void sweepInterruptedWrites() {
        database.read(sql -> sql.texts("SELECT payload FROM litter")).forEach(payloads::abandon);
        sweep();
        database.restoreReserve();
    }
}
