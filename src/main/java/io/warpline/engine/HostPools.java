package io.warpline.engine;

import io.warpline.device.BlockPool;
import io.warpline.device.Lane;
import io.warpline.device.MemorySource;
import java.util.List;
import java.util.stream.Stream;

/** Where host buffers come from: arrays for the small ones, and the back end's blocks for the rest. */
final class HostPools implements AutoCloseable {
    private static final int MAX_ARRAY_POOLS = 64;

    final BlockPool blocks;

    /** Enough that few event loops share one. */
    private final List<ArrayPool> arrays = Stream.generate(() -> new ArrayPool(Lane.Buffers.MAX_HEAP_BYTES))
            .limit(Math.min(MAX_ARRAY_POOLS, 2L * Runtime.getRuntime().availableProcessors()))
            .toList();

    HostPools(MemorySource source, long blockLimitBytes) {
        this.blocks = new BlockPool(source, blockLimitBytes);
    }

    ArrayPool arraysOfThisThread() {
        return arrays.get(Math.floorMod(Thread.currentThread().threadId(), arrays.size()));
    }

    void trim() {
        arrays.forEach(ArrayPool::clear);
        blocks.trim();
    }

    @Override
    public void close() {
        blocks.close();
    }
}
