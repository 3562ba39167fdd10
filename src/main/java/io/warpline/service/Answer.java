package io.warpline.service;

import io.warpline.device.Lane;
import io.warpline.engine.schedule.Completion;
import io.warpline.job.JobResult;
import io.warpline.store.Outcome;
import io.warpline.tensor.Tensor;
import io.warpline.wire.Format;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job's result, and how it came about.
 *
 * @param kept what became of each output, if the job stores them
 * @param revision of the saved pipeline that it ran
 */
public record Answer(
        JobResult result,
        List<StoredTensor> kept,
        Completion completion,
        @Nullable String revision) {
    /** Puts together again what {@link #toOutcome} took apart. */
    static Answer of(String id, Outcome.Success success, List<Tensor> outputs) {
        return new Answer(
                new JobResult(id, success.device(), success.outputs(), outputs),
                List.of(),
                new Completion(
                        outputs,
                        List.of(),
                        success.device(),
                        success.batchJobs(),
                        success.queueNanos(),
                        new Lane.Timings(success.uploadNanos(), success.computeNanos(), success.downloadNanos())),
                success.revision());
    }

    /** All but the outputs, as the store keeps it. */
    Outcome toOutcome(Format format) {
        Lane.Timings timings = completion.timings();
        return new Outcome(
                new Outcome.Success(
                        result.names(),
                        format,
                        completion.deviceId(),
                        completion.batchJobs(),
                        revision,
                        completion.queueNanos(),
                        timings.uploadNanos(),
                        timings.computeNanos(),
                        timings.downloadNanos()),
                null);
    }
}
