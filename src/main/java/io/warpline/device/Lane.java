package io.warpline.device;

import java.lang.foreign.MemorySegment;
import java.util.List;

/** One thread's way onto a device: on a GPU, a stream with its own library handles. Only that thread may use it. */
public interface Lane extends AutoCloseable {
    /** Jobs merge until their launch would take this much device memory, which a GPU lane keeps at hand. */
    long MERGE_BYTES = 16L << 20;

    /** Which jobs a lane serves. Small jobs have lanes of their own so that they never wait behind large ones. */
    enum Kind {
        SMALL,
        LARGE
    }

    /**
     * One job's host memory. A segment of more than {@link #MAX_HEAP_BYTES} lies in the back end's {@linkplain
     * Backend#hostMemory host memory}; a shorter one may be anywhere.
     *
     * @param inputs one for each of the plan's inputs
     * @param downloads one for each of the plan's downloads, to be filled
     */
    record Buffers(List<MemorySegment> inputs, List<MemorySegment> downloads) {
        public static final int MAX_HEAP_BYTES = 64 << 10;
    }

    /** How long the phases of a launch took. */
    record Timings(long uploadNanos, long computeNanos, long downloadNanos) {}

    /**
     * Runs the jobs as one launch. However it ends, the device has finished with their buffers by then.
     *
     * @param program loaded by this lane's device, and ready
     * @throws io.warpline.problem.Problem if the device has no memory for it now
     * @throws DeviceLostException if the device will never work again in this process
     */
    Timings run(Program program, List<Buffers> jobs);

    @Override
    void close();
}
