package io.warpline.tensor;

import java.lang.foreign.MemorySegment;

/** A source of host memory for one job. The allocator's owner frees it all when the job is over. */
public interface Allocator {
    /** For tensors that are known to be small. The garbage collector frees them. */
    Allocator HEAP = sizeBytes -> MemorySegment.ofArray(new byte[Math.toIntExact(sizeBytes)]);

    /**
     * Returns {@code sizeBytes} of memory with arbitrary content. It may block while a pool grows.
     *
     * @throws io.warpline.problem.Problem if the job or the service has no room
     */
    MemorySegment allocate(long sizeBytes);
}
