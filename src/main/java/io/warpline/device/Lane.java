package io.warpline.device;

import io.warpline.plan.Buffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thread's way onto a device: on a GPU, a stream with its own library handles. Only that thread may use it. */
public interface Lane extends AutoCloseable {
    /** How many parts {@link #runParts} has under way, each with memory of its own: one for each phase, and one to spare. */
    int PARTS_UNDER_WAY = 4;

    /** Which jobs a lane serves. Small jobs have lanes of their own so that they never wait behind large ones. */
    enum Kind {
        SMALL,
        LARGE
    }

    /**
     * One job's host memory. A tensor of more than {@link #MAX_HEAP_BYTES} lies outside the heap, and for full speed in the back
     * end's {@linkplain Backend#hostMemory host memory}. A shorter one may be anywhere.
     *
     * @param uploads one for each of the plan's uploads
     * @param downloads one for each of the plan's downloads, to be filled
     * @param rows how many jobs' tensors each region has, one after another. With several, it has its launch to itself.
     * @param profile null, or where a job that has its launch to itself wants each instruction's time
     */
    record Buffers(
            List<Region> uploads,
            List<Region> downloads,
            int rows,
            @Nullable Profile profile) {
        public static final int MAX_HEAP_BYTES = 64 << 10;

        public Buffers(List<Region> uploads, List<Region> downloads) {
            this(uploads, downloads, 1, null);
        }

        public static boolean isSmall(Buffer buffer) {
            return buffer.sizeBytes() <= MAX_HEAP_BYTES;
        }
    }

    /**
     * Merged jobs of one plan.
     *
     * @param program loaded by the lane's device, and ready
     * @param external the device address of each of the plan's external buffers
     */
    @SuppressWarnings("ArrayRecordComponent") // Batches are never compared.
    record Batch(Program program, long[] external, List<Buffers> jobs) {
        /** With every row of a stack. */
        public int count() {
            return jobs.size() * jobs.getFirst().rows();
        }

        public long footprintBytes() {
            return program.footprintBytes(count());
        }
    }

    /** How long the phases of a launch took. */
    record Timings(long uploadNanos, long computeNanos, long downloadNanos) {
        public Timings plus(Timings other) {
            return new Timings(
                    uploadNanos + other.uploadNanos,
                    computeNanos + other.computeNanos,
                    downloadNanos + other.downloadNanos);
        }
    }

    /**
     * Runs the batches as one launch. However it ends, the device has finished with their buffers by then.
     *
     * @param batches several only if their programs {@linkplain Program#canMix can mix}, and they fit the lane's arena together
     * @throws io.warpline.problem.Problem if the device has no memory for it now
     * @throws DeviceLostException if the device will never work again in this process
     */
    Timings run(List<Batch> batches);

    /** The same for the parts of one job, of which only the last may have another program. A GPU copies some while it computes others. */
    default Timings runParts(List<Batch> parts) {
        return parts.stream()
                .map(part -> run(List.of(part)))
                .reduce(Timings::plus)
                .orElseThrow();
    }

    @Override
    void close();
}
