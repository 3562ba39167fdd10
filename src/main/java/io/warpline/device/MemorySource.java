package io.warpline.device;

/** Where a pool gets its blocks. Both calls may be slow, and are safe from any thread. */
public interface MemorySource {
    /** Returns an address aligned to {@link Frame#ALIGNMENT}, or 0 if there is no such memory now. */
    long allocate(long sizeBytes);

    void free(long address);
}
