package io.warpline.store;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.warpline.job.JobStatus;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a job ended. A cancelled one has neither part. It is stored as JSON, so its names are part of the store's format. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Outcome(@Nullable Success success, @Nullable Failure failure) {
    static final Outcome CANCELLED = new Outcome(null, null);

    public enum Format {
        NPY,
        NPZ,
        JSON
    }

    /** All of a result but its tensors. It has {@code format} unless a client asks for another. */
    public record Success(
            List<String> outputs,
            Format format,
            String device,
            int batchJobs,
            @Nullable String revision,
            long queueNanos,
            long uploadNanos,
            long computeNanos,
            long downloadNanos) {}

    public record Failure(
            Code code,
            String detail,
            List<Long> items,
            @Nullable String step) {
        public Problem problem() {
            return new Problem(code, detail, items, step);
        }
    }

    public static Outcome of(Problem problem) {
        return new Outcome(null, new Failure(problem.code(), problem.detail(), problem.items(), problem.step()));
    }

    JobStatus.State state() {
        if (success != null) {
            return JobStatus.State.SUCCEEDED;
        }
        return failure != null ? JobStatus.State.FAILED : JobStatus.State.CANCELLED;
    }
}
