package io.warpline.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.driver.PinnedRanges;
import io.warpline.device.Lane;
import io.warpline.device.Region;
import io.warpline.plan.Buffer;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.Future;

/**
 * Calls {@code regions.cu}, which moves the small tensors of merged jobs from where they lie. Gathering them on the host would
 * take the lane longer than all else that it does, because they are in other cores' caches.
 */
final class RegionCopier {
    static final KernelName KERNEL = KernelName.of("common/regions.cu", "copy_regions");

    /** Less than this is soon gathered, and a plain copy need not wait for a multiprocessor. */
    private static final long MIN_BYTES = 64 << 10;

    /** Of the kernel's {@code Region}. */
    private static final long ENTRY_BYTES = 32;

    private static final long SPAN_BYTES = SharedConstant.REGION_SPAN_BYTES.value();
    private static final int THREADS = 256;

    /** Some region is not one run of pinned memory. */
    private static final long OUT_OF_REACH = -1;

    private final Future<Kernel> kernel;
    private final PinnedRanges pinned;
    private final KernelCall call;

    /** Until {@code kernel} has been compiled, it copies nothing. */
    RegionCopier(Future<Kernel> kernel, PinnedRanges pinned, KernelCall call) {
        this.kernel = kernel;
        this.pinned = pinned;
        this.call = call;
    }

    /**
     * Enqueues the copy of every small buffer, if that pays and all their regions are pinned. Returns whether it did.
     *
     * @param table pinned memory, which is the kernel's until the stream is past it
     */
    boolean tryCopy(List<LaneContext> contexts, Transfers.Direction direction, MemorySegment table) {
        long totalBytes = 0;
        long longestBytes = 0;
        long regions = 0;
        for (LaneContext context : contexts) {
            int jobs = context.batch().jobs().size();
            for (Buffer buffer : direction.buffersOf(context)) {
                long sizeBytes = Lane.Buffers.isSmall(buffer) ? buffer.sizeBytes() : 0;
                totalBytes += sizeBytes * jobs;
                longestBytes = Math.max(longestBytes, sizeBytes);
                regions += jobs;
            }
        }
        // Staged, each batch takes a copy of its own.
        boolean pays = totalBytes >= MIN_BYTES || contexts.size() > 1;
        if (!pays || ENTRY_BYTES * regions > table.byteSize() || kernel.state() != Future.State.SUCCESS) {
            return false;
        }
        long entries = 0;
        for (int index = 0; index < contexts.size() && entries != OUT_OF_REACH; index++) {
            entries = fill(table, entries, contexts.get(index), direction);
        }
        if (entries > 0) {
            long spans = Math.ceilDiv(longestBytes, SPAN_BYTES);
            call.with(table.address(), spans).enqueue(kernel.resultNow(), entries * spans * THREADS, THREADS);
        }
        return entries > 0;
    }

    /** Adds a batch's entries after the {@code earlier} ones. Returns the number of all, or {@link #OUT_OF_REACH}. */
    private long fill(MemorySegment table, long earlier, LaneContext context, Transfers.Direction direction) {
        List<Buffer> buffers = direction.buffersOf(context);
        List<Lane.Buffers> jobs = context.batch().jobs();
        boolean isUp = direction == Transfers.Direction.UP;
        PinnedRanges.Range range = PinnedRanges.Range.NONE;
        long entries = earlier;
        for (int index = 0; index < buffers.size(); index++) {
            Buffer buffer = buffers.get(index);
            long sizeBytes = buffer.sizeBytes();
            for (int job = 0; job < jobs.size() && sizeBytes > 0 && Lane.Buffers.isSmall(buffer); job++) {
                Region region = direction.regionsOf(jobs.get(job)).get(index);
                range = range.holds(region.memory()) ? range : pinned.nearest(region.memory());
                if (region.runs() != 1 || region.runBytes() != sizeBytes || !range.holds(region.memory())) {
                    return OUT_OF_REACH;
                }
                long host = region.memory().address();
                long device = context.frame().address(buffer, job * buffer.jobStride());
                long entry = entries++ * ENTRY_BYTES;
                table.set(JAVA_LONG, entry, isUp ? host : device);
                table.set(JAVA_LONG, entry + Long.BYTES, isUp ? device : host);
                table.set(JAVA_LONG, entry + 2L * Long.BYTES, sizeBytes);
            }
        }
        return entries;
    }
}
