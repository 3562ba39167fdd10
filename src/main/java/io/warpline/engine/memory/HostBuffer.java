package io.warpline.engine.memory;

import io.warpline.device.Block;
import io.warpline.device.BlockPool;
import io.warpline.device.Budget;
import io.warpline.device.Lane;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Reserved host memory, allocated on first use. Its reservation owns it, and one thread at a time uses it. */
public final class HostBuffer {
    final Budget budget;
    final long costBytes;

    private final BlockPool pool;
    private final Slab slab;
    private final long sizeBytes;
    private @Nullable Block block;
    private @Nullable MemorySegment segment;

    HostBuffer(HostShare memory, long sizeBytes) {
        this.pool = memory.pools.blocks;
        this.slab = memory.pools.slabOfThisThread();
        this.sizeBytes = sizeBytes;
        this.budget = isSmall() ? memory.small : memory.pooled;
        this.costBytes = isSmall() ? sizeBytes : BlockPool.blockSize(sizeBytes);
    }

    /** Allocates the memory if that takes no time, and says whether {@link #segment} will now return at once. */
    public boolean tryAllocate() {
        if (!isSmall() && block == null) {
            block = pool.poll(sizeBytes);
        }
        return isSmall() || block != null;
    }

    /** The memory. The first call blocks if the pool has to grow. */
    public MemorySegment segment() {
        if (segment == null) {
            segment = isSmall() ? cellOrArray() : block().segment().asSlice(0, sizeBytes);
        }
        return segment;
    }

    public boolean isSmall() {
        return sizeBytes <= Lane.Buffers.MAX_HEAP_BYTES;
    }

    void free() {
        if (block != null) {
            block.close();
        } else if (segment != null && segment.isNative()) {
            slab.giveBack(segment);
        }
        budget.giveBack(costBytes);
    }

    private MemorySegment cellOrArray() {
        MemorySegment cell = slab.poll(sizeBytes);
        return cell != null ? cell : MemorySegment.ofArray(new byte[(int) sizeBytes]);
    }

    private Block block() {
        if (block == null) {
            block = pool.acquire(sizeBytes);
        }
        return block;
    }
}
