package io.warpline.service;

import static java.util.Objects.requireNonNull;

import io.warpline.engine.Completion;
import io.warpline.engine.Failures;
import io.warpline.engine.HostBuffer;
import io.warpline.engine.Job;
import io.warpline.engine.Lease;
import io.warpline.ops.Catalogue;
import io.warpline.ops.JobOptions;
import io.warpline.ops.Operation;
import io.warpline.ops.Plan;
import io.warpline.ops.Value;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import io.warpline.wire.Envelope;
import io.warpline.wire.JobRequest;
import io.warpline.wire.JobResult;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One job, from its first byte until its answer has left. It owns the job's memory and reports its outcome.
 *
 * <p>It belongs to its front door's thread. Only {@link #start} may run elsewhere, under a {@link #hold}.
 */
public final class Submission implements AutoCloseable {
    /** A job's result, and how it came about. */
    public record Answer(JobResult result, Completion completion) {}

    /** A job that the engine has accepted. */
    public record Started(Plan plan, CompletableFuture<Completion> outcome) {}

    private final JobService service;
    private final String id;
    private final JobSource source;
    private final String tenant;
    private final long openedNanos = System.nanoTime();

    private volatile @Nullable Operation operation;
    private @Nullable Lease lease;
    private @Nullable Started started;
    private boolean reported;
    private boolean closed;

    Submission(JobService service, String id, JobSource source, String tenant) {
        this.service = service;
        this.id = id;
        this.source = source;
        this.tenant = tenant;
    }

    public String id() {
        return id;
    }

    /** Finds the job's operation, by which it is counted from now on. */
    public Operation name(String operationName) {
        Operation found = Catalogue.find(operationName);
        operation = found;
        return found;
    }

    /**
     * The first stage of admission: a place among the jobs in flight, and room for the body. It never blocks.
     *
     * @throws Problem if the body is too large, or the service is full
     */
    public HostBuffer reserveBody(long sizeBytes) {
        requireWithin("The body has", sizeBytes, service.limits.maxRequestBytes(), "WARPLINE_MAX_REQUEST_SIZE");
        if (lease == null) {
            lease = service.engine.hostMemory().admit();
        }
        return lease.reserve(sizeBytes);
    }

    /** Frees a buffer that the body has outgrown. */
    public void free(HostBuffer buffer) {
        requireNonNull(lease).free(buffer);
    }

    /** Keeps the memory for another thread, even past {@link #close}, until the returned lease is closed. */
    public Lease hold() {
        Lease held = requireNonNull(lease);
        held.retain();
        return held;
    }

    /**
     * Reads the body, admits what its plan needs, and queues the job. It may block unless {@link Envelope#isQuickToRead}.
     *
     * @throws Problem if the job is refused
     */
    public Started start(Envelope envelope, MemorySegment body) {
        JobRequest request = JobRequest.read(envelope, body);
        operation = request.operation();
        JobOptions options = JobOptions.from(request.arguments());
        Plan plan = service.planner.plan(request.operation(), request.arguments(), request.inputTypes());
        long resultBytes = 0;
        for (Plan.Output output : plan.outputs()) {
            resultBytes += output.type().sizeBytes();
        }
        requireWithin(
                "Decoded, the inputs have",
                Value.totalBytes(plan.inputs()),
                service.limits.maxRequestBytes(),
                "WARPLINE_MAX_REQUEST_SIZE");
        requireWithin(
                "The result would have", resultBytes, service.limits.maxResultBytes(), "WARPLINE_MAX_RESULT_SIZE");
        Lease memory = requireNonNull(lease);
        Job job = service.engine.admit(plan, memory, tenant, options);
        return new Started(plan, job.submit(request.load(memory)));
    }

    /** Calls one of the two on {@code home} when the job ends, unless the submission has been closed by then. */
    public void await(Started job, Executor home, Consumer<Answer> onAnswer, Consumer<Throwable> onFailure) {
        started = job;
        if (closed) {
            job.outcome().cancel(false);
            return;
        }
        var _ = job.outcome()
                .whenCompleteAsync(
                        (completion, failure) -> {
                            if (closed) {
                                return;
                            }
                            if (failure != null) {
                                onFailure.accept(failure);
                                return;
                            }
                            report(JobListener.Outcome.SUCCEEDED, completion);
                            onAnswer.accept(new Answer(
                                    new JobResult(
                                            id,
                                            completion.deviceId(),
                                            job.plan().outputNames(),
                                            completion.outputs()),
                                    completion));
                        },
                        home);
    }

    /** Ends the job without a result, closes the submission, and returns what to tell the client. */
    public Problem fail(Throwable failure) {
        report(started == null ? JobListener.Outcome.REJECTED : JobListener.Outcome.FAILED, null);
        close();
        return Failures.problemOf(failure);
    }

    public boolean isClosed() {
        return closed;
    }

    /** Cancels the job if it has not ended, and lets go of its memory. Closing again does nothing. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        report(JobListener.Outcome.CANCELLED, null);
        if (started != null && !started.outcome().isDone()) {
            started.outcome().cancel(false);
        }
        if (lease != null) {
            lease.close();
        }
    }

    private void report(JobListener.Outcome outcome, @Nullable Completion completion) {
        if (!reported) {
            reported = true;
            service.listener.jobEnded(
                    new JobListener.Ending(operation, source, tenant, outcome),
                    System.nanoTime() - openedNanos,
                    completion);
        }
    }

    private static void requireWithin(String subject, long sizeBytes, long limitBytes, String setting) {
        if (sizeBytes > limitBytes) {
            throw Problem.tooLarge(
                    "%s %d bytes or more, and the limit is %d (%s). Send a smaller batch, or raise %s.",
                    subject, sizeBytes, limitBytes, ByteSizes.describe(limitBytes), setting);
        }
    }
}
