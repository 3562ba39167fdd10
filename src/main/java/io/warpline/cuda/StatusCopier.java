package io.warpline.cuda;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.driver.PinnedRanges;
import io.warpline.device.Region;
import io.warpline.plan.ItemStatus;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.Future;

/**
 * Calls {@code statuses.cu}, which fetches a batch's statuses but leaves out the spans in which all are fine. For small matrices, fetching
 * and reading them all would take nearly as long as the solves.
 */
final class StatusCopier {
    static final KernelName KERNEL = KernelName.of("common/statuses.cu", "copy_statuses");

    private static final int THREADS = 512;

    private final Future<Kernel> kernel;
    private final PinnedRanges pinned;
    private final KernelCall call;

    /** Until {@code kernel} has been compiled, it copies nothing. */
    StatusCopier(Future<Kernel> kernel, PinnedRanges pinned, KernelCall call) {
        this.kernel = kernel;
        this.pinned = pinned;
        this.call = call;
    }

    /** Enqueues the copy of one job's statuses, if the kernel can reach their region. Returns whether it did. */
    boolean tryCopy(long address, Region target) {
        MemorySegment host = target.memory();
        if (target.runs() != 1
                || address % KernelCall.PACK_BYTES != 0
                || kernel.state() != Future.State.SUCCESS
                || !pinned.nearest(host).holds(host)) {
            return false;
        }
        long spans = Math.ceilDiv(target.runBytes(), ItemStatus.SPAN);
        call.with(address, host.address(), target.runBytes()).enqueue(kernel.resultNow(), spans * THREADS, THREADS);
        return true;
    }
}
