package io.warpline.service;

import io.warpline.engine.Completion;
import io.warpline.wire.Target;
import org.jspecify.annotations.Nullable;

/** Hears how each job ends, once. A client that waits for the answer has it only afterwards. */
public interface JobListener {
    enum Outcome {
        SUCCEEDED,
        /** It was accepted, and has no result. */
        FAILED,
        /** Its client went away, or cancelled it. */
        CANCELLED,
        /** It was never accepted. */
        REJECTED
    }

    /**
     * What jobs are counted by.
     *
     * @param operation the {@linkplain Target#label label} of what it ran
     */
    record Ending(String operation, JobSource source, String tenant, Outcome outcome) {}

    /**
     * Called on any thread.
     *
     * @param durationNanos since the job's first byte
     * @param completion null unless the job succeeded
     */
    void jobEnded(Ending ending, long durationNanos, @Nullable Completion completion);
}
