package io.warpline.engine.memory;

import io.warpline.device.Budget;
import io.warpline.device.MemorySource;

/**
 * Admits jobs, by number and by the host bytes they hold.
 *
 * <p>Bytes are reserved before they are allocated. Small buffers are cells of pinned slabs, or heap arrays when those are full; the
 * rest are blocks of the back end's pinned pool. The two have separate shares of the limit, so large bodies can never crowd out
 * small jobs. Outputs that are stored and regions that clients share, which both outlive their jobs, may reserve up to half of the second share.
 */
public final class HostMemory implements AutoCloseable {
    private static final int SMALL_SHARE_OF_LIMIT = 16;
    private static final int SMALL_SHARE_OF_HEAP = 4;
    private static final int PLANS_SHARE_OF_HEAP = 4;

    /** Each has a mapping, and keeps its connection open. */
    private static final int MAX_REGIONS = 4096;

    private final HostShare whole;

    /** It has no slabs. */
    public HostMemory(MemorySource source, long limitBytes, int maxJobs) {
        this(source, limitBytes, maxJobs, false);
    }

    private HostMemory(MemorySource source, long limitBytes, int maxJobs, boolean hasSlabs) {
        Budget small = new Budget(
                Math.min(limitBytes / SMALL_SHARE_OF_LIMIT, Runtime.getRuntime().maxMemory() / SMALL_SHARE_OF_HEAP));
        Budget pooled = new Budget(limitBytes - small.limit());
        this.whole = new HostShare(
                new HostPools(source, hasSlabs ? small.limit() : 0, pooled.limit()),
                new Budget(maxJobs),
                new Budget(MAX_REGIONS),
                small,
                pooled,
                new Budget(pooled.limit() / 2),
                new HeapBudget(Runtime.getRuntime().maxMemory() / PLANS_SHARE_OF_HEAP, maxJobs));
    }

    /** It takes their memory from the source at once. */
    public static HostMemory withSlabs(MemorySource source, long limitBytes, int maxJobs) {
        return new HostMemory(source, limitBytes, maxJobs, true);
    }

    /** A new share, which may hold this much of each limit. */
    public HostShare share(int percent) {
        return whole.part(percent);
    }

    public long maxJobs() {
        return whole.jobs.limit();
    }

    public long limitBytes() {
        return whole.small.limit() + whole.pooled.limit();
    }

    public long jobsInFlight() {
        return whole.jobs.used();
    }

    public long reservedBytes() {
        return whole.small.used() + whole.pooled.used();
    }

    /** Of the regions that clients share. It is part of what is reserved. */
    public long sharedBytes() {
        return whole.pools.regions.mappedBytes();
    }

    public void trim() {
        whole.pools.blocks.trim();
    }

    @Override
    public void close() {
        whole.pools.close();
    }
}
