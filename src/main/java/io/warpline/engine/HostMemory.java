package io.warpline.engine;

import io.warpline.device.BlockPool;
import io.warpline.device.Budget;
import io.warpline.device.MemorySource;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;

/**
 * Admits jobs, by number and by the host bytes they hold.
 *
 * <p>Bytes are reserved before they are allocated. Small buffers are heap arrays, since a lane gathers them into its own
 * staging memory anyway; the rest are blocks of the back end's pinned pool. The two have separate shares of the limit,
 * so large bodies can never crowd out small jobs. Outputs that are stored may reserve up to half of the second share.
 */
public final class HostMemory implements AutoCloseable {
    private static final int SMALL_SHARE_OF_LIMIT = 16;
    private static final int SMALL_SHARE_OF_HEAP = 4;

    final Budget jobs;
    final Budget small;
    final Budget pooled;
    final BlockPool pool;
    private final Budget scratch;

    public HostMemory(MemorySource source, long limitBytes, int maxJobs) {
        this.jobs = new Budget(maxJobs);
        this.small = new Budget(
                Math.min(limitBytes / SMALL_SHARE_OF_LIMIT, Runtime.getRuntime().maxMemory() / SMALL_SHARE_OF_HEAP));
        this.pooled = new Budget(limitBytes - small.limit());
        this.pool = new BlockPool(source, pooled.limit());
        this.scratch = new Budget(pooled.limit() / 2);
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

    /**
     * Reserves room for a stored output, in case it has to leave its device.
     *
     * @throws Problem if there is none
     */
    SharedTensor.Backing reserveScratch(long sizeBytes) {
        if (!scratch.tryTake(sizeBytes)) {
            throw Problem.of(
                    sizeBytes > scratch.limit() ? Code.TOO_LARGE : Code.OVERLOADED,
                    "Outputs that are stored may take %s, and this one needs %s beside the %s that others have. Delete some, let them expire, or raise WARPLINE_HOST_MEMORY.",
                    ByteSizes.describe(scratch.limit()),
                    ByteSizes.describe(sizeBytes),
                    ByteSizes.describe(scratch.used()));
        }
        if (!pooled.tryTake(sizeBytes)) {
            scratch.giveBack(sizeBytes);
            throw overloaded(sizeBytes);
        }
        return new ScratchBuffer(sizeBytes, () -> {
            pooled.giveBack(sizeBytes);
            scratch.giveBack(sizeBytes);
        });
    }

    static Problem overloaded(long neededBytes) {
        return Problem.of(
                Code.OVERLOADED,
                "Other jobs hold the host memory (WARPLINE_HOST_MEMORY), and this one needs %s more. Try again shortly.",
                ByteSizes.describe(neededBytes));
    }

    public long maxJobs() {
        return jobs.limit();
    }

    public long limitBytes() {
        return small.limit() + pooled.limit();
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
