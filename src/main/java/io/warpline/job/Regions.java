package io.warpline.job;

import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;

/** The shared memory that a job may name. */
public interface Regions {
    Regions NONE = _ -> {
        throw Problem.invalid(
                "It names a region, which only a synchronous job on the Unix socket (WARPLINE_SOCKET) may, in its own inputs and in 'into'.");
    };

    /**
     * The whole of a region, which lives as long as the job's memory.
     *
     * @throws Problem if the job may name no such region
     */
    MemorySegment find(String id);
}
