package io.warpline.engine;

import io.warpline.device.Lane;
import io.warpline.device.Program;

/**
 * A program, with what scheduling needs to know of it.
 *
 * @param footprintBytes the device memory of one job
 */
record Loaded(Program program, long footprintBytes, boolean isSlow) {
    /** Past this, merging saves nothing more and the first job waits for the rest to be gathered. */
    static final int MAX_MERGED_JOBS = 256;

    static final long MAX_SMALL_JOB_BYTES = 2L << 20;

    Loaded(Program program) {
        this(program, program.footprintBytes(1), program.isSlow());
    }

    Lane.Kind kind() {
        return footprintBytes <= MAX_SMALL_JOB_BYTES && !isSlow ? Lane.Kind.SMALL : Lane.Kind.LARGE;
    }

    int maxMergedJobs() {
        return Math.clamp(Lane.MERGE_BYTES / Math.max(footprintBytes, 1), 1, MAX_MERGED_JOBS);
    }
}
