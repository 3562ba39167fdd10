package io.warpline.device;

import java.lang.foreign.MemorySegment;

/** Where a pool gets its blocks. Every call may be slow, and is safe from any thread. */
public interface MemorySource {
    /** Returns an address aligned to {@link Frame#ALIGNMENT}, or 0 if there is no such memory now. */
    long allocate(long sizeBytes);

    void free(long address);

    /** Makes host memory that is mapped already as quick to copy as this source's own. Returns whether it could. */
    default boolean pin(MemorySegment memory) {
        return true;
    }

    default void unpin(MemorySegment memory) {}
}
