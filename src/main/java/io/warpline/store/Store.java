package io.warpline.store;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import io.warpline.wire.Format;
import io.warpline.wire.ResultBody;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * The data folder, which belongs to one process at a time. Every method blocks on the disk.
 *
 * <p>A tensor's file is named after its version, never after anything a client chose. It is whole and on disk before a row names
 * it, and is deleted only once no row does. So a crash at any point leaves the old version or the new one, and at worst a stray
 * file, which the next start removes.
 */
public final class Store implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Store.class);
    private static final long MAX_WRITE_BYTES = 16 << 20;
    private static final Pattern TENSOR_FILE = Pattern.compile("(\\p{XDigit}{32})\\.npy");

    /** One version of what a tenant has saved under a name. */
    public record Key(String tenant, String name, String version) {
        public static Key ofNewVersion(String tenant, String name) {
            return new Key(tenant, name, UUID.randomUUID().toString().replace("-", ""));
        }
    }

    private final Path tensorFolder;
    private final FileChannel lock;
    private final Database database;

    /** Opens the folder, which it makes if need be. */
    public Store(Path folder) throws IOException {
        tensorFolder = Files.createDirectories(folder.resolve("tensors"));
        lock = FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (lock.tryLock() == null) {
                throw new IOException("Another process is using it.");
            }
            Path file = folder.resolve("warpline.db");
            if (Files.notExists(file) && !tensorFiles().isEmpty()) {
                throw new IOException("It has tensors, but no warpline.db. Restore that, or empty the folder.");
            }
            database = new Database(file);
            sync(folder);
            removeStrayFiles();
        } catch (IOException | SQLException e) {
            lock.close();
            throw e instanceof IOException same ? same : new IOException(e.getMessage(), e);
        }
    }

    public List<Key> tensors() throws IOException {
        return keysIn("tensors");
    }

    /** In the order in which their names were first saved. */
    public List<Key> pipelines() throws IOException {
        return keysIn("pipelines");
    }

    /** The caller owns the file. */
    public MappedFile openTensor(Key key) throws IOException {
        return new MappedFile(fileOf(key.version()));
    }

    public byte[] readPipeline(Key key) throws IOException {
        return query("SELECT document FROM pipelines WHERE version = ?", row -> row.getBytes(1), key.version())
                .getFirst();
    }

    /** Writes a version's file, which the caller owns. It must then be committed or discarded. */
    public MappedFile writeTensor(Key key, Tensor tensor) {
        try (FileChannel file = FileChannel.open(
                        fileOf(key.version()), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
                ResultBody body = ResultBody.ofTensor(Format.NPY, key.name(), tensor)) {
            while (body.hasNext()) {
                for (MemorySegment rest = body.next(); rest.byteSize() > 0; ) {
                    rest = rest.asSlice(file.write(rest.asSlice(0, Math.min(rest.byteSize(), MAX_WRITE_BYTES))
                            .asByteBuffer()));
                }
            }
            file.force(true);
            sync(tensorFolder);
            return openTensor(key);
        } catch (IOException e) {
            discardTensor(key.version());
            throw cannotWrite(e);
        }
    }

    public void commitTensor(Key key) {
        update(
                "INSERT INTO tensors VALUES (?, ?, ?) ON CONFLICT (tenant, name) DO UPDATE SET version = excluded.version",
                key.tenant(),
                key.name(),
                key.version());
    }

    /** Its file is still to be discarded. */
    public void deleteTensor(String tenant, String name) {
        update("DELETE FROM tensors WHERE tenant = ? AND name = ?", tenant, name);
    }

    /** Removes the file of a version that is not, or no longer, committed. */
    public void discardTensor(String version) {
        try {
            Files.deleteIfExists(fileOf(version));
        } catch (IOException e) {
            LOG.warnf("An unused file stays until the next start: %s", e);
        }
    }

    public void savePipeline(Key key, byte[] document) {
        update(
                "INSERT INTO pipelines VALUES (?, ?, ?, ?) ON CONFLICT (tenant, name) DO UPDATE SET version = excluded.version, document = excluded.document",
                key.tenant(),
                key.name(),
                key.version(),
                document);
    }

    public void deletePipeline(String tenant, String name) {
        update("DELETE FROM pipelines WHERE tenant = ? AND name = ?", tenant, name);
    }

    @Override
    public void close() {
        try (lock) {
            database.close();
        } catch (IOException | SQLException e) {
            LOG.warnf("The store did not close cleanly: %s", e);
        }
    }

    private List<Key> keysIn(String table) throws IOException {
        return query(
                "SELECT tenant, name, version FROM " + table + " ORDER BY rowid",
                row -> new Key(row.getString(1), row.getString(2), row.getString(3)));
    }

    private <T> List<T> query(String sql, Database.Row<T> reader, Object... values) throws IOException {
        try {
            return database.query(sql, reader, values);
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private void update(String sql, Object... values) {
        try {
            database.update(sql, values);
        } catch (SQLException e) {
            throw cannotWrite(e);
        }
    }

    private void removeStrayFiles() throws IOException {
        Set<String> stray = new HashSet<>(tensorFiles());
        tensors().forEach(key -> stray.remove(key.version()));
        stray.forEach(this::discardTensor);
    }

    /** The versions that have a file. */
    private List<String> tensorFiles() throws IOException {
        try (Stream<Path> files = Files.list(tensorFolder)) {
            return files.map(file -> TENSOR_FILE.matcher(file.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(name -> name.group(1))
                    .toList();
        }
    }

    private Path fileOf(String version) {
        return tensorFolder.resolve(version + ".npy");
    }

    /** Makes a folder's entries durable. */
    private static void sync(Path folder) throws IOException {
        try (FileChannel entries = FileChannel.open(folder)) {
            entries.force(true);
        }
    }

    /** The client is told the cause, but no path. */
    private static Problem cannotWrite(Exception cause) {
        LOG.warnf("The store cannot be written: %s", cause);
        String reason = cause instanceof FileSystemException named ? named.getReason() : cause.getMessage();
        return Problem.of(
                Code.INSUFFICIENT_STORAGE,
                "Nothing was changed, because the data folder (WARPLINE_DATA_DIR) cannot be written: %s. If its disk is full, delete tensors or make room.",
                Objects.requireNonNullElse(reason, "access is refused"));
    }
}
