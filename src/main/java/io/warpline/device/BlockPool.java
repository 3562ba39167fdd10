package io.warpline.device;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps freed blocks for the next job, because pinning host memory and allocating on a GPU take milliseconds and stall
 * other streams.
 *
 * <p>Sizes are rounded up to one of eight steps between powers of two, and a block serves only its own size. That
 * wastes at most an eighth, and in return there is no fragmentation: whatever fits the limit can be had by releasing
 * idle blocks. The pool keeps idle blocks within the limit; keeping the busy ones within it is the owner's job.
 */
public final class BlockPool implements AutoCloseable {
    private static final long MIN_BLOCK_BYTES = 64 << 10;
    private static final int STEPS_PER_DOUBLING = 8;

    private record Idle(long address, long sizeBytes, long period) {}

    private final MemorySource source;
    private final long limitBytes;

    /** By size; the most recently used is last. */
    @GuardedBy("this")
    private final Map<Long, Deque<Idle>> idleBySize = new HashMap<>();

    @GuardedBy("this")
    private long idleBytes;

    @GuardedBy("this")
    private long busyBytes;

    /** Counts the calls of {@link #trim}. */
    @GuardedBy("this")
    private long period;

    public BlockPool(MemorySource source, long limitBytes) {
        this.source = source;
        this.limitBytes = limitBytes;
    }

    /** The size of the block that serves a request. */
    public static long blockSize(long sizeBytes) {
        long size = Math.max(sizeBytes, MIN_BLOCK_BYTES);
        long step = Long.highestOneBit(size) / STEPS_PER_DOUBLING;
        return Math.ceilDiv(size, step) * step;
    }

    /** An idle block, or null if the pool would have to grow. It never blocks. */
    public synchronized @Nullable Block poll(long sizeBytes) {
        long size = blockSize(sizeBytes);
        Deque<Idle> idle = idleBySize.get(size);
        if (idle == null || idle.isEmpty()) {
            return null;
        }
        idleBytes -= size;
        busyBytes += size;
        return lend(idle.removeLast().address(), size);
    }

    /** A block, from the source if need be. */
    public Block acquire(long sizeBytes) {
        Block block = poll(sizeBytes);
        if (block != null) {
            return block;
        }
        long size = blockSize(sizeBytes);
        addBusy(size);
        long address = 0;
        try {
            evictWhile(_ -> heldBytes() > limitBytes);
            address = source.allocate(size);
            if (address == 0) {
                evictWhile(_ -> true);
                address = source.allocate(size);
            }
        } finally {
            if (address == 0) {
                addBusy(-size);
            }
        }
        if (address == 0) {
            throw Problem.of(
                    Code.OVERLOADED,
                    "The system has no room for %s now; another process may be using the memory. Try again, or send a smaller batch.",
                    ByteSizes.describe(size));
        }
        return lend(address, size);
    }

    /** Gives the source the blocks that have been idle since before the previous call. */
    public void trim() {
        long ended = endPeriod();
        evictWhile(idle -> idle.period() < ended);
    }

    public synchronized long busyBytes() {
        return busyBytes;
    }

    /** Everything taken from the source, busy or idle. */
    public synchronized long heldBytes() {
        return busyBytes + idleBytes;
    }

    /** Frees the idle blocks. Busy ones stay valid, since a socket may still be reading them. */
    @Override
    public void close() {
        evictWhile(_ -> true);
    }

    private Block lend(long address, long size) {
        return new Block(address, size, () -> takeBack(address, size));
    }

    private synchronized void takeBack(long address, long size) {
        idleBySize.computeIfAbsent(size, _ -> new ArrayDeque<>()).addLast(new Idle(address, size, period));
        busyBytes -= size;
        idleBytes += size;
    }

    private synchronized void addBusy(long size) {
        busyBytes += size;
    }

    private synchronized long endPeriod() {
        return period++;
    }

    /** The source is called outside the lock, which event loops take too. */
    private void evictWhile(Predicate<Idle> wanted) {
        for (Idle idle = removeOldest(wanted); idle != null; idle = removeOldest(wanted)) {
            source.free(idle.address());
        }
    }

    private synchronized @Nullable Idle removeOldest(Predicate<Idle> wanted) {
        Deque<Idle> oldest = idleBySize.values().stream()
                .filter(idle -> !idle.isEmpty())
                .min(Comparator.comparingLong(idle -> idle.getFirst().period()))
                .orElse(null);
        if (oldest == null || !wanted.test(oldest.getFirst())) {
            return null;
        }
        idleBytes -= oldest.getFirst().sizeBytes();
        return oldest.removeFirst();
    }
}
