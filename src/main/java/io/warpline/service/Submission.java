package io.warpline.service;

import io.warpline.engine.memory.Reservation;
import io.warpline.engine.schedule.Completion;
import io.warpline.job.JobRequest;
import io.warpline.job.JobStatus;
import io.warpline.job.LinkedRoutine;
import io.warpline.problem.Problem;
import io.warpline.wire.JobHeaders;
import io.warpline.wire.JobReader;
import io.warpline.wire.ResolvedHeaders;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One job's request, which also reports its outcome. */
public final class Submission extends RequestScope {

    /** A job that is on its way to the engine. */
    public sealed interface Started permits PlainJob, StoringJob {
        CompletableFuture<Completion> outcome();

        Answer answer(String id, Completion completion);

        /** Cancels it if it has not ended. No answer is asked for afterwards. */
        void abandon();
    }

    private record PlainJob(PlannedJob job, CompletableFuture<Completion> outcome) implements Started {
        @Override
        public Answer answer(String id, Completion completion) {
            return new Answer(
                    job.resultOf(id, completion),
                    List.of(),
                    completion,
                    job.linked().revision());
        }

        @Override
        public void abandon() {
            if (!outcome.isDone()) {
                outcome.cancel(false);
            }
        }
    }

    private final JobTracker tracker;
    private @Nullable Started started;
    private boolean deferred;

    Submission(JobService service, JobTracker tracker) {
        super(service, tracker.tenant.name);
        this.tracker = tracker;
    }

    public String id() {
        return tracker.id;
    }

    /** It hears of this job alone. */
    public void addListener(JobListener listener) {
        tracker.addListener(listener);
    }

    /** Finds the job's operation or pipeline, by which it is counted from now on. */
    public LinkedRoutine name(String operationName) {
        LinkedRoutine found = service.registries.pipelinesOf(tenant).find(operationName);
        tracker.label = found.label();
        return found;
    }

    /**
     * Reads the body, admits what its plan needs, and queues the job. It may block unless {@link ResolvedHeaders#isQuickToRead}.
     *
     * @throws Problem if the job is refused
     */
    public Started start(ResolvedHeaders resolved, MemorySegment body) {
        return start(() -> JobReader.read(resolved, body, service.registries.pipelinesOf(tenant)));
    }

    /** The same for a body that the caller reads. */
    public Started start(Supplier<JobRequest> reader) {
        Reservation memory = lease();
        JobRequest request = reader.get();
        tracker.label = request.linked().label();
        if (request.options().keeping().isPresent()) {
            return new StoringJob(service, tracker, memory, request);
        }
        TensorRegistry registry = service.registries.tensorsOf(tenant);
        PlannedJob job = new PlannedJob(service, tenant, memory, request, name -> registry.use(name, memory).tensor);
        service.isolation.requireNotIsolating();
        tracker.markQueued();
        return new PlainJob(job, job.submit(Duration.ZERO));
    }

    /**
     * Makes the job asynchronous. The work returned checks it, and blocks until it is on disk. It is counted when it ends, and no longer
     * depends on its client.
     *
     * @param key the client's idempotency key, or empty
     */
    public Callable<JobStatus> defer(JobHeaders headers, MemorySegment body, String key) {
        deferred = true;
        Reservation memory = lease();
        return () -> new AsyncIntake(service, id(), tenant, memory, tracker).accept(headers, body, key);
    }

    /** Calls one of the two on {@code home} when the job ends, unless the submission has been closed by then. */
    public void await(Started job, Executor home, Consumer<Answer> onAnswer, Consumer<Throwable> onFailure) {
        started = job;
        if (isClosed()) {
            job.abandon();
            return;
        }
        tracker.accept();
        var _ = job.outcome()
                .whenCompleteAsync(
                        (completion, failure) -> {
                            if (isClosed()) {
                                return;
                            }
                            if (failure != null) {
                                onFailure.accept(failure);
                                return;
                            }
                            try {
                                Answer answer = job.answer(id(), completion);
                                tracker.succeed(completion);
                                onAnswer.accept(answer);
                            } catch (RuntimeException e) {
                                onFailure.accept(e);
                            }
                        },
                        home);
    }

    @Override
    public Problem fail(Throwable failure) {
        Problem problem = service.engine.problemOf(failure);
        tracker.fail(problem);
        return super.fail(problem);
    }

    /** Also cancels the job if it has not ended. */
    @Override
    public void close() {
        if (!deferred) {
            tracker.cancel();
        }
        super.close();
        if (started != null) {
            started.abandon();
        }
    }
}
