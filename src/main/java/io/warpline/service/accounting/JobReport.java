package io.warpline.service.accounting;

import io.warpline.engine.schedule.Completion;
import io.warpline.job.TraceContext;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import org.jspecify.annotations.Nullable;

/**
 * How a job ended.
 *
 * @param durationNanos since its first byte
 * @param admissionNanos the part of that before it was queued for a device
 * @param completion null unless it succeeded
 * @param problem null unless it failed or was rejected
 */
public record JobReport(
        String id,
        Ending ending,
        long durationNanos,
        long admissionNanos,
        @Nullable Completion completion,
        @Nullable Problem problem,
        @Nullable TraceContext trace) {
    public enum Outcome {
        SUCCEEDED,
        /** It was accepted, and has no result. */
        FAILED,
        /** Its client went away or cancelled it, or it is left to another process. */
        CANCELLED,
        /** It was never accepted. */
        REJECTED;

        public String label() {
            return Names.lower(name());
        }

        /** Whether it was accepted and answered, so that its duration means something. */
        public boolean isTimed() {
            return this == SUCCEEDED || this == FAILED;
        }
    }

    /** What jobs are counted by. The operation and the tenant are labels, of which there are few. */
    public record Ending(String operation, JobSource source, String tenant, Outcome outcome) {}
}
