package io.warpline.engine.memory;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Pinned memory that a client has mapped too, and may write to at any moment. So nothing may rely on what it holds: its bytes are only
 * ever copied, and indices are checked on the device.
 *
 * <p>Its connection holds it, and so does each job that names it. Whichever lets go last frees it.
 */
public final class SharedRegion implements AutoCloseable {
    private final MemorySegment memory;
    private final Runnable free;
    private final AtomicInteger holders = new AtomicInteger(1);

    /** {@code free} must not block. */
    SharedRegion(MemorySegment memory, Runnable free) {
        this.memory = memory;
        this.free = free;
    }

    public long sizeBytes() {
        return memory.byteSize();
    }

    /** The memory, which lives as long as the reservation, or null if it has been freed. */
    public @Nullable MemorySegment lendTo(Reservation job) {
        if (holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            return null;
        }
        job.onClose(this::close);
        return memory;
    }

    @Override
    public void close() {
        int left = holders.decrementAndGet();
        if (left < 0) {
            throw new IllegalStateException("A region was closed too often");
        }
        if (left == 0) {
            free.run();
        }
    }
}
