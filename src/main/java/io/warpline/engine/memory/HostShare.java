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
    private final Budget scratch;

    HostShare(HostPools pools, Budget jobs, Budget small, Budget pooled, Budget scratch, HeapBudget heap) {
        this.pools = pools;
        this.jobs = jobs;
        this.small = small;
        this.pooled = pooled;
        this.scratch = scratch;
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

    HostShare part(int percent) {
        return new HostShare(
                pools,
                jobs.part(percent),
                small.part(percent),
                pooled.part(percent),
                scratch.part(percent),
                heap.part(percent));
    }

    SharedTensor.Backing reserveScratch(long sizeBytes) {
        if (!scratch.tryTake(sizeBytes)) {
            throw Problem.of(
                    sizeBytes > scratch.limit() ? Code.TOO_LARGE : Code.OVERLOADED,
                    "Outputs that are stored may take %s, and this one needs %s beside the %s that others have. Delete some, let them expire, or raise %s.",
                    ByteSizes.describe(scratch.limit()),
                    ByteSizes.describe(sizeBytes),
                    ByteSizes.describe(scratch.used()),
                    setting());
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
}
