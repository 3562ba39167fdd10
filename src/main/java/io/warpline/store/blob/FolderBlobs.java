package io.warpline.store.blob;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.FileUtils;

/** Payloads as files. */
public record FolderBlobs(Path folder) implements Blobs {
    /** The JDK copies a heap buffer whole for each write. */
    private static final long MAX_WRITE_BYTES = 16 << 20;

    /** Makes the folder if need be, and the folders within it that names begin with. */
    public static FolderBlobs in(Path folder, String... subfolders) throws IOException {
        for (String subfolder : subfolders) {
            Files.createDirectories(folder.resolve(subfolder));
        }
        sync(folder);
        return new FolderBlobs(folder);
    }

    @Override
    public void write(String name, List<MemorySegment> pieces) throws IOException {
        Path path = folder.resolve(name);
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            for (MemorySegment piece : pieces) {
                for (MemorySegment rest = piece; rest.byteSize() > 0; ) {
                    rest = rest.asSlice(file.write(rest.asSlice(0, Math.min(rest.byteSize(), MAX_WRITE_BYTES))
                            .asByteBuffer()));
                }
            }
            file.force(true);
        } catch (IOException e) {
            // A sweep would come too late for a full disk.
            FileUtils.deleteQuietly(path.toFile());
            throw e;
        }
        sync(path.resolveSibling("."));
    }

    @Override
    public InputStream open(String name) throws IOException {
        return Files.newInputStream(folder.resolve(name));
    }

    @Override
    public void delete(List<String> names) throws IOException {
        for (String name : names) {
            Files.deleteIfExists(folder.resolve(name));
        }
    }

    @Override
    public void probe() throws IOException {
        String name = "probe-" + UUID.randomUUID();
        write(name, List.of(MemorySegment.ofArray(new byte[1])));
        delete(List.of(name));
    }

    /** Makes a folder's entries durable. */
    public static void sync(Path folder) throws IOException {
        try (FileChannel entries = FileChannel.open(folder)) {
            entries.force(true);
        }
    }
}
