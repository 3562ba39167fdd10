package io.warpline.engine;

import io.warpline.device.BlockPool;
import io.warpline.device.MemorySource;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;

/**
 * Admits jobs, by number and by the host bytes they hold.
 *
 * <p>Bytes are reserved before they are allocated. Small buffers are heap arrays, since a lane gathers them into its own
 * staging memory anyway; the rest are blocks of the back end's pinned pool. The two have separate shares of the limit,
 * so large bodies can never crowd out small jobs.
 */
public final class HostMemory implements AutoCloseable {
    private static final int SMALL_SHARE_OF_LIMIT = 16;
    private static final int SMALL_SHARE_OF_HEAP = 4;

    final Budget jobs;
    final Budget small;
    final Budget pooled;
    final BlockPool pool;

    public HostMemory(MemorySource source, long limitBytes, int maxJobs) {
        this.jobs = new Budget(maxJobs);
        this.small = new Budget(
                Math.min(limitBytes / SMALL_SHARE_OF_LIMIT, Runtime.getRuntime().maxMemory() / SMALL_SHARE_OF_HEAP));
        this.pooled = new Budget(limitBytes - small.limit());
        this.pool = new BlockPool(source, pooled.limit());
    }

    /**
     * Admits one job. The caller owns the lease.
     *
     * @throws Problem if too many jobs are in flight
     */
    public Lease admit() {
        if (!jobs.tryTake(1)) {
            throw Problem.of(
                    Code.OVERLOADED,
                    "%d jobs are in flight, which is the limit (WARPLINE_MAX_JOBS). Try again shortly.",
                    jobs.limit());
        }
        return new Lease(this);
    }

    public long jobsInFlight() {
        return jobs.used();
    }

    public long reservedBytes() {
        return small.used() + pooled.used();
    }

    @Override
    public void close() {
        pool.close();
    }
}
