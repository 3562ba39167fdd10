package io.warpline.engine.memory;

import io.warpline.device.Budget;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;

/** The places and the host memory that one tenant's jobs may hold. */
public final class HostShare {
    final HostPools pools;
    final Budget jobs;
    final Budget small;
    final Budget pooled;
    final HeapBudget heap;
    private final Budget regions;

    /** The part of {@link #pooled} that may outlive its jobs. */
    private final Budget lasting;

    HostShare(
            HostPools pools,
            Budget jobs,
            Budget regions,
            Budget small,
            Budget pooled,
            Budget lasting,
            HeapBudget heap) {
        this.pools = pools;
        this.jobs = jobs;
        this.small = small;
        this.pooled = pooled;
        this.regions = regions;
        this.lasting = lasting;
        this.heap = heap;
    }

    /**
     * Admits one job. The caller owns the reservation.
     *
     * @throws Problem if too many jobs are in flight
     */
    public Reservation admit() {
        if (!jobs.tryTake(1)) {
            throw Problem.of(
                    Code.OVERLOADED,
                    "No more jobs may be in flight, where the limit is %d (%s). Try again shortly.",
                    jobs.limit(),
                    jobs.describe("WARPLINE_MAX_JOBS"));
        }
        return new Reservation(this);
    }

    /**
     * Maps and pins a client's memory, which takes a while. The caller holds the region.
     *
     * @throws Problem if the file is not safe to map, or there is no room for it
     */
    public SharedRegion map(MemoryFile file) {
        long sizeBytes = file.sealedSizeBytes();
        reserveLasting(sizeBytes);
        if (!regions.tryTake(1)) {
            giveBackLasting(sizeBytes);
            throw Problem.of(
                    Code.OVERLOADED,
                    "No more regions may be shared, where the limit is %d. Put many arrays in each region.",
                    regions.limit());
        }
        Runnable giveBack = () -> {
            regions.giveBack(1);
            giveBackLasting(sizeBytes);
        };
        try {
            return pools.regions.map(file, sizeBytes, giveBack);
        } catch (RuntimeException e) {
            giveBack.run();
            throw e;
        }
    }

    HostShare part(int percent) {
        return new HostShare(
                pools,
                jobs.part(percent),
                regions.part(percent),
                small.part(percent),
                pooled.part(percent),
                lasting.part(percent),
                heap.part(percent));
    }

    SharedTensor.Backing reserveScratch(long sizeBytes) {
        reserveLasting(sizeBytes);
        return new ScratchBuffer(sizeBytes, () -> giveBackLasting(sizeBytes));
    }

    Problem overloaded(long neededBytes) {
        return Problem.of(
                Code.OVERLOADED,
                "Other jobs hold the host memory (%s), and this one needs %s more. Try again shortly.",
                setting(),
                ByteSizes.describe(neededBytes));
    }

    String setting() {
        return pooled.describe("WARPLINE_HOST_MEMORY");
    }

    private void reserveLasting(long sizeBytes) {
        if (!lasting.tryTake(sizeBytes)) {
            throw Problem.of(
                    sizeBytes > lasting.limit() ? Code.TOO_LARGE : Code.OVERLOADED,
                    "Outputs that are stored may take %s together with shared regions, and this one needs %s beside the %s that others have. Delete some, let them expire, or raise %s.",
                    ByteSizes.describe(lasting.limit()),
                    ByteSizes.describe(sizeBytes),
                    ByteSizes.describe(lasting.used()),
                    setting());
        }
        if (!pooled.tryTake(sizeBytes)) {
            lasting.giveBack(sizeBytes);
            throw overloaded(sizeBytes);
        }
    }

    private void giveBackLasting(long sizeBytes) {
        pooled.giveBack(sizeBytes);
        lasting.giveBack(sizeBytes);
    }
}
