package io.warpline.engine.memory;

import io.warpline.device.BlockPool;
import io.warpline.device.MemorySource;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/** The back end's host memory: slabs for the small buffers, which are made at once and kept, a pool of blocks for the rest, and clients' regions. */
final class HostPools implements AutoCloseable {
    private static final long MAX_SLAB_BYTES = 2L << 20;

    /** Enough that few event loops share one. */
    private static final int SLABS = Math.min(64, 2 * Runtime.getRuntime().availableProcessors());

    final BlockPool blocks;
    final RegionMapper regions;

    private final MemorySource source;
    private final List<Slab> slabs;

    /** 0 if the slabs have no memory. */
    private long slabsAddress;

    HostPools(MemorySource source, long slabsLimitBytes, long blocksLimitBytes) {
        long wantedBytes = Math.min(MAX_SLAB_BYTES, slabsLimitBytes / SLABS / Slab.UNIT_BYTES * Slab.UNIT_BYTES);
        this.source = source;
        this.regions = new RegionMapper(source);
        this.blocks = new BlockPool(source, blocksLimitBytes);
        this.slabsAddress = wantedBytes == 0 ? 0 : source.allocate(SLABS * wantedBytes);
        long slabBytes = slabsAddress == 0 ? 0 : wantedBytes;
        MemorySegment memory = MemorySegment.ofAddress(slabsAddress).reinterpret(SLABS * slabBytes);
        this.slabs = IntStream.range(0, SLABS)
                .mapToObj(index -> new Slab(memory.asSlice(index * slabBytes, slabBytes)))
                .toList();
    }

    Slab slabOfThisThread() {
        return slabs.get(Math.floorMod(Thread.currentThread().threadId(), SLABS));
    }

    /** Memory that is in use stays valid, since a socket may still be reading it. */
    @Override
    public void close() {
        regions.close();
        blocks.close();
        if (slabsAddress != 0 && slabs.stream().filter(Slab::retire).count() == SLABS) {
            source.free(slabsAddress);
            slabsAddress = 0;
        }
    }
}
