package io.warpline.store;

import io.warpline.tensor.Tensor;
import io.warpline.wire.npy.NpyFiles;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** A file as read-only memory, which the system pages in and out. It stays valid until closed, even if the file is deleted. */
public final class MappedFile implements AutoCloseable {
    private final Arena arena = Arena.ofShared();
    private final MemorySegment bytes;

    public MappedFile(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
        }
    }

    MappedFile(FileChannel channel) throws IOException {
        bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
    }

    MemorySegment bytes() {
        return bytes;
    }

    /** Reads it as .npy. The tensor lies in the file, unless it is big-endian. */
    public Tensor tensor() {
        return NpyFiles.readOne(bytes, arena::allocate);
    }

    @Override
    public void close() {
        arena.close();
    }
}
