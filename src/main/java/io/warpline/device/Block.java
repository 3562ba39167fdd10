package io.warpline.device;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;

/** Memory on loan from a pool. Closing it gives it back; closing it twice is a bug. */
public final class Block implements AutoCloseable {
    private final long address;
    private final long sizeBytes;
    private final Runnable release;
    private final AtomicBoolean closed = new AtomicBoolean();

    Block(long address, long sizeBytes, Runnable release) {
        this.address = address;
        this.sizeBytes = sizeBytes;
        this.release = release;
    }

    public long address() {
        return address;
    }

    public long sizeBytes() {
        return sizeBytes;
    }

    /** The block's bytes, which only a block of host memory has. */
    public MemorySegment segment() {
        return MemorySegment.ofAddress(address).reinterpret(sizeBytes);
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            throw new IllegalStateException("A block of " + sizeBytes + " bytes was closed twice");
        }
        release.run();
    }
}
