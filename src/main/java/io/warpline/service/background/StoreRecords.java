package io.warpline.service.background;

import io.warpline.device.Lane;
import io.warpline.engine.schedule.Completion;
import io.warpline.job.JobResult;
import io.warpline.job.TraceContext;
import io.warpline.service.admission.Answer;
import io.warpline.service.registry.NameScope;
import io.warpline.store.Claim;
import io.warpline.store.JobOrder;
import io.warpline.store.Outcome;
import io.warpline.tensor.Tensor;
import io.warpline.wire.Format;
import io.warpline.wire.JobHeaders;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns jobs and answers into the store's records, whose names are fixed, and back. */
final class StoreRecords {
    private StoreRecords() {}

    static JobOrder orderOf(JobHeaders headers, NameScope.Present scope, @Nullable TraceContext trace) {
        return new JobOrder(
                new JobOrder.Headers(
                        headers.operation(),
                        headers.arguments(),
                        headers.contentType(),
                        headers.accept(),
                        headers.waitsForKernels()),
                scope.pipelineVersions(),
                scope.tensorVersions(),
                trace == null ? null : new JobOrder.Trace(trace.traceparent(), trace.tracestate()));
    }

    static JobHeaders headersOf(Claim claim) {
        JobOrder.Headers stored = claim.order().headers();
        return new JobHeaders(
                stored.operation(),
                stored.arguments(),
                stored.contentType(),
                stored.accept(),
                stored.waitsForKernels());
    }

    static @Nullable TraceContext traceOf(Claim claim) {
        JobOrder.Trace stored = claim.trace();
        return stored == null ? null : new TraceContext(stored.traceparent(), stored.tracestate());
    }

    /** All but the outputs. */
    static Outcome outcomeOf(BackgroundJob.Succeeded end) {
        Completion completion = end.answer().completion();
        Lane.Timings timings = completion.timings();
        Outcome.Format format = switch (end.format()) {
            case NPY, MULTIPART -> Outcome.Format.NPY;
            case NPZ -> Outcome.Format.NPZ;
            case JSON -> Outcome.Format.JSON;
        };
        return new Outcome(
                new Outcome.Success(
                        end.answer().result().names(),
                        format,
                        completion.deviceId(),
                        completion.batchJobs(),
                        end.answer().revision(),
                        completion.queueNanos(),
                        timings.uploadNanos(),
                        timings.computeNanos(),
                        timings.downloadNanos()),
                null);
    }

    static BackgroundJob.Succeeded endOf(String id, Outcome.Success success, List<Tensor> outputs) {
        Completion completion = new Completion(
                outputs,
                List.of(),
                success.device(),
                success.batchJobs(),
                success.queueNanos(),
                new Lane.Timings(success.uploadNanos(), success.computeNanos(), success.downloadNanos()),
                null);
        Format format = switch (success.format()) {
            case NPY -> Format.NPY;
            case NPZ -> Format.NPZ;
            case JSON -> Format.JSON;
        };
        JobResult result = new JobResult(id, success.device(), success.outputs(), outputs);
        return new BackgroundJob.Succeeded(
                new Answer(result, List.of(), List.of(), completion, success.revision(), null), format);
    }
}
