package io.warpline.cuda.compile;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.github.benmanes.caffeine.cache.stats.ConcurrentStatsCounter;
import com.github.benmanes.caffeine.cache.stats.StatsCounter;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;
import org.jboss.logging.Logger;

/**
 * Compiled kernels on disk, named by a hash of all that went into them. They are gzipped for its checksum: the driver
 * would crash on a damaged one.
 */
final class KernelStore {
    private static final Logger LOG = Logger.getLogger(KernelStore.class);

    static final int MAX_FILES = 16_384;

    /** So that several GPUs of one kind compile a kernel once between them. It starts no thread, which might inherit a low priority. */
    private static final LoadingCache<Path, Object> LOCKS =
            Caffeine.newBuilder().executor(Runnable::run).weakValues().build(_ -> new Object());

    final StatsCounter lookups = new ConcurrentStatsCounter();

    private final Path folder;
    private final String toolchain;

    /** For one version of the compiler and its options, which name the target. */
    KernelStore(Path folder, String version, List<String> options) {
        this.folder = folder;
        this.toolchain = version + options;
    }

    /** Empty if its file is absent or damaged. */
    Optional<Nvrtc.Binary> find(KernelName name) {
        Path file = fileOf(name);
        try (InputStream stored = Files.newInputStream(file);
                var in = new DataInputStream(new GZIPInputStream(stored))) {
            Nvrtc.Binary binary = new Nvrtc.Binary(in.readUTF(), ByteBuffer.wrap(in.readAllBytes()));
            lookups.recordHits(1);
            // So that the kernels in use outlast those that were wanted once.
            // A folder that cannot be written still serves.
            var _ = file.toFile().setLastModified(System.currentTimeMillis());
            return Optional.of(binary);
        } catch (IOException absentOrDamaged) {
            return Optional.empty();
        }
    }

    /** The stored binary, or else the compiled one, which is then stored if the folder allows. */
    Nvrtc.Binary get(KernelName name, Supplier<Nvrtc.Binary> compile) {
        Path file = fileOf(name);
        synchronized (LOCKS.get(file)) {
            return find(name).orElseGet(() -> {
                lookups.recordMisses(1);
                long beganNanos = System.nanoTime();
                Nvrtc.Binary binary = compile.get();
                lookups.recordLoadSuccess(System.nanoTime() - beganNanos);
                save(file, binary);
                return binary;
            });
        }
    }

    private Path fileOf(KernelName name) {
        String sources = KernelSources.of(name.file()).digest();
        return folder.resolve(
                DigestUtils.sha256Hex(toolchain + sources + name.expression() + name.definitions()) + ".gz");
    }

    private void save(Path file, Nvrtc.Binary binary) {
        try {
            Path partial = Files.createTempFile(Files.createDirectories(folder), "kernel", ".partial");
            try {
                try (var out = new DataOutputStream(new GZIPOutputStream(Files.newOutputStream(partial)))) {
                    out.writeUTF(binary.symbol());
                    out.write(binary.cubin().array());
                }
                Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
                removeOldest();
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (IOException e) {
            LOG.warnf(
                    "A kernel cannot be cached and will be compiled again at the next start. Point WARPLINE_KERNEL_CACHE at a writable folder. The cause: %s",
                    e);
        }
    }

    private void removeOldest() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            List<File> kernels = files.map(Path::toFile)
                    .filter(file -> file.getName().matches("\\p{XDigit}{64}\\.gz"))
                    .toList();
            if (kernels.size() > MAX_FILES) {
                kernels.stream()
                        .map(file -> Map.entry(file, file.lastModified()))
                        .sorted(Map.Entry.comparingByValue())
                        .limit(kernels.size() - (long) MAX_FILES)
                        .forEach(oldest -> FileUtils.deleteQuietly(oldest.getKey()));
            }
        }
    }
}
