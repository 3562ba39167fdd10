package io.warpline.device;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.util.concurrent.atomic.AtomicLong;

/** A device's memory ceiling, and the pool under it. Nothing waits here: the engine starts a launch only when it has room. */
public final class DeviceMemory implements AutoCloseable {
    public static final long MAX_ARENA_BYTES = 16L << 20;

    /** Leaves most of a low ceiling to the pool. */
    private static final int ARENAS_PER_CEILING = 64;

    private final BlockPool pool;
    private final Budget budget;
    private final AtomicLong keptBytes = new AtomicLong();

    public DeviceMemory(MemorySource source, long limitBytes) {
        this.pool = new BlockPool(source, limitBytes);
        this.budget = new Budget(limitBytes);
    }

    public long limitBytes() {
        return budget.limit();
    }

    /** What each lane keeps at hand for its launches. Jobs merge until they fill it, and a larger launch takes a block. */
    public long arenaBytes() {
        return BlockPool.blockSize(Math.min(MAX_ARENA_BYTES, limitBytes() / ARENAS_PER_CEILING));
    }

    /** The ceiling, less what lanes keep. */
    public long capacityBytes() {
        return limitBytes() - keptBytes.get();
    }

    /** Throws a {@link Problem} if there is no room under the ceiling, or on the device. */
    public Block take(long sizeBytes) {
        if (!budget.tryTake(BlockPool.blockSize(sizeBytes))) {
            throw Problem.of(
                    Code.OVERLOADED,
                    "The device has no room for %s more. Try again, send a smaller job, or raise WARPLINE_DEVICE_MEMORY.",
                    ByteSizes.describe(sizeBytes));
        }
        return allocateReserved(sizeBytes, 0);
    }

    /**
     * The same, for scratch memory that a library asks for in the middle of a job that holds {@code heldBytes}. If the two would not
     * fit an empty device, no retry can help, and the problem says so.
     */
    public Block takeScratch(long sizeBytes, long heldBytes) {
        if (BlockPool.blockSize(sizeBytes) > capacityBytes() - heldBytes) {
            throw Problem.tooLarge(
                    "The job needs %s of scratch memory for NVIDIA's libraries beside the %s of its tensors, and a device has %s for it. Send smaller matrices or fewer, or raise WARPLINE_DEVICE_MEMORY.",
                    ByteSizes.describe(sizeBytes), ByteSizes.describe(heldBytes), ByteSizes.describe(capacityBytes()));
        }
        return take(sizeBytes);
    }

    /** Memory that a lane keeps while it is open. */
    public Block keep(long sizeBytes) {
        long size = BlockPool.blockSize(sizeBytes);
        if (!budget.tryTake(size)) {
            throw new StartupException("A device memory ceiling of " + ByteSizes.describe(limitBytes())
                    + " cannot hold the lanes. Raise WARPLINE_DEVICE_MEMORY.");
        }
        return allocateReserved(size, size);
    }

    /** What launches and stored tensors are using now, beyond what lanes keep. */
    public long busyBytes() {
        return Math.max(0, pool.busyBytes() - keptBytes.get());
    }

    /** Everything taken from the device: in use, kept by lanes, and idle in the pool. */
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
        Block block;
        try {
            block = pool.acquire(sizeBytes);
        } catch (RuntimeException e) {
            budget.giveBack(BlockPool.blockSize(sizeBytes));
            throw e;
        }
        keptBytes.addAndGet(kept);
        return new Block(block.address(), block.sizeBytes(), () -> {
            keptBytes.addAndGet(-kept);
            block.close();
            budget.giveBack(block.sizeBytes());
        });
    }
}
