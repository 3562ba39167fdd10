package io.warpline.engine.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.device.NativeFunction;
import io.warpline.problem.Problem;
import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;

/**
 * A client's file from {@code memfd_create}, by its descriptor. Touching a mapped page that a file cannot supply would kill the process. So
 * the file must be sealed at its size, and lie in ordinary shared memory: huge pages can run out.
 */
public final class MemoryFile implements AutoCloseable {
    private static final SymbolLookup LIBC = Linker.nativeLinker().defaultLookup();
    private static final NativeFunction FCNTL = new NativeFunction(LIBC, "fcntl", "i:ii");
    private static final NativeFunction FSTATFS = new NativeFunction(LIBC, "fstatfs", "i:ip");
    private static final NativeFunction MMAP = new NativeFunction(LIBC, "mmap", "l:lliiil");
    private static final NativeFunction MUNMAP = new NativeFunction(LIBC, "munmap", "i:ll");
    private static final NativeFunction CLOSE = new NativeFunction(LIBC, "close", "i:i");

    private static final int F_GET_SEALS = 1034;
    private static final long F_SEAL_SHRINK_AND_GROW = 0x2 | 0x4;
    private static final long TMPFS_MAGIC = 0x01021994;
    private static final long STATFS_BYTES = 120;
    private static final int PROT_READ_AND_WRITE = 0x1 | 0x2;
    private static final int MAP_SHARED = 0x1;
    private static final long MAP_FAILED = -1;

    private final int descriptor;

    /** Takes over the descriptor, which may be of anything. */
    public MemoryFile(int descriptor) {
        this.descriptor = descriptor;
    }

    /** Throws a {@link Problem} unless it is safe to map. */
    long sealedSizeBytes() {
        long seals = FCNTL.call(descriptor, F_GET_SEALS);
        if (seals < 0 || !isInSharedMemory()) {
            throw Problem.invalid("The descriptor must come from memfd_create, without MFD_HUGETLB.");
        }
        if ((seals & F_SEAL_SHRINK_AND_GROW) != F_SEAL_SHRINK_AND_GROW) {
            throw Problem.invalid(
                    "The memory must be sealed at its size. Create it with MFD_ALLOW_SEALING, and add F_SEAL_SHRINK and F_SEAL_GROW.");
        }
        // Seeking to its end would move the client's position too.
        long sizeBytes = new File("/proc/self/fd/" + descriptor).length();
        if (sizeBytes == 0) {
            throw Problem.invalid("The memory is empty. Give it a size with ftruncate before it is sealed.");
        }
        return sizeBytes;
    }

    /** The mapping outlives the descriptor. */
    MemorySegment map(long sizeBytes) {
        long address = MMAP.call(0L, sizeBytes, PROT_READ_AND_WRITE, MAP_SHARED, descriptor, 0L);
        if (address == MAP_FAILED) {
            throw Problem.invalid(
                    "The memory cannot be mapped. Its descriptor must be open for reading and writing, and not sealed against writing.");
        }
        return MemorySegment.ofAddress(address).reinterpret(sizeBytes);
    }

    static void unmap(MemorySegment mapping) {
        var _ = MUNMAP.call(mapping.address(), mapping.byteSize());
    }

    /** It may block, as a file of another kind may be flushed. */
    @Override
    public void close() {
        var _ = CLOSE.call(descriptor);
    }

    private boolean isInSharedMemory() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment statfs = arena.allocate(STATFS_BYTES, Long.BYTES);
            return FSTATFS.call(descriptor, statfs) == 0 && statfs.get(JAVA_LONG, 0) == TMPFS_MAGIC;
        }
    }
}
