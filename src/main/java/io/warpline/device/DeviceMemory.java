package io.warpline.device;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** A device's memory ceiling, and the pool under it. Lanes that want more than is left wait their turn. */
public final class DeviceMemory implements AutoCloseable {
    /** Every block size is a multiple of this, and terabytes of them fit a semaphore's {@code int}. */
    private static final long BYTES_PER_PERMIT = 8 << 10;

    private final BlockPool pool;
    private final long limitBytes;
    private final Semaphore room;
    private final AtomicLong keptBytes = new AtomicLong();

    public DeviceMemory(MemorySource source, long limitBytes) {
        this.pool = new BlockPool(source, limitBytes);
        this.limitBytes = limitBytes;
        this.room = new Semaphore(permits(limitBytes), true);
    }

    public long limitBytes() {
        return limitBytes;
    }

    /** Whether a launch of this size could run once all others had ended. */
    public boolean couldFit(long sizeBytes) {
        return BlockPool.blockSize(sizeBytes) <= capacityBytes();
    }

    /** The ceiling, less what lanes keep. */
    public long capacityBytes() {
        return limitBytes - keptBytes.get();
    }

    /** Memory for a launch that {@link #couldFit}. It waits, at most, for the launches that are ahead of it. */
    public Block take(long sizeBytes) {
        room.acquireUninterruptibly(permits(BlockPool.blockSize(sizeBytes)));
        return allocateReserved(sizeBytes, 0);
    }

    /** More memory for a launch that holds some already, and so must not wait. */
    public Block takeNow(long sizeBytes) {
        if (!room.tryAcquire(permits(BlockPool.blockSize(sizeBytes)))) {
            throw Problem.of(
                    Code.OVERLOADED,
                    "The device has no room for %s of scratch memory now. Try again.",
                    ByteSizes.describe(sizeBytes));
        }
        return allocateReserved(sizeBytes, 0);
    }

    /** Memory that a lane keeps while it is open. */
    public Block keep(long sizeBytes) {
        long size = BlockPool.blockSize(sizeBytes);
        if (!room.tryAcquire(permits(size))) {
            throw new StartupException("A device memory ceiling of " + ByteSizes.describe(limitBytes)
                    + " cannot hold the lanes, which keep " + ByteSizes.describe(size)
                    + " each. Raise WARPLINE_DEVICE_MEMORY.");
        }
        return allocateReserved(size, size);
    }

    /** What launches are using now, beyond what lanes keep. */
    public long busyBytes() {
        return Math.max(0, pool.busyBytes() - keptBytes.get());
    }

    /** Everything taken from the device: by launches, by lanes, and idle in the pool. */
    public long heldBytes() {
        return pool.heldBytes();
    }

    public void trim() {
        pool.trim();
    }

    @Override
    public void close() {
        pool.close();
    }

    private Block allocateReserved(long sizeBytes, long kept) {
        int permits = permits(BlockPool.blockSize(sizeBytes));
        Block block;
        try {
            block = pool.acquire(sizeBytes);
        } catch (RuntimeException e) {
            room.release(permits);
            throw e;
        }
        keptBytes.addAndGet(kept);
        return new Block(block.address(), block.sizeBytes(), () -> {
            keptBytes.addAndGet(-kept);
            block.close();
            room.release(permits);
        });
    }

    private static int permits(long sizeBytes) {
        return Math.clamp(sizeBytes / BYTES_PER_PERMIT, 0, Integer.MAX_VALUE);
    }
}
