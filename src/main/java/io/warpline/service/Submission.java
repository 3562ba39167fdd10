package io.warpline.service;

import io.warpline.engine.Completion;
import io.warpline.engine.Lease;
import io.warpline.ops.JobOptions;
import io.warpline.ops.Plan;
import io.warpline.problem.Problem;
import io.warpline.tensor.Allocator;
import io.warpline.wire.Envelope;
import io.warpline.wire.Heading;
import io.warpline.wire.JobRequest;
import io.warpline.wire.JobStatus;
import io.warpline.wire.Target;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One job's ticket, which also reports its outcome. */
public final class Submission extends Ticket {

    /** A job that the engine has accepted. */
    public static final class Started {
        private final PlannedJob job;
        private final CompletableFuture<Completion> outcome;

        private Started(PlannedJob job, CompletableFuture<Completion> outcome) {
            this.job = job;
            this.outcome = outcome;
        }
    }

    private final JobTally tally;
    private @Nullable Started started;
    private boolean deferred;

    Submission(JobService service, JobTally tally) {
        super(service, tally.tenant.name);
        this.tally = tally;
    }

    public String id() {
        return tally.id;
    }

    /** It hears of this job alone. */
    public void addListener(JobListener listener) {
        tally.addListener(listener);
    }

    /** Finds the job's operation or pipeline, by which it is counted from now on. */
    public Target name(String operationName) {
        Target found = service.shelves.pipelinesOf(tenant).find(operationName);
        tally.label = found.label();
        return found;
    }

    /**
     * Reads the body, admits what its plan needs, and queues the job. It may block unless {@link Envelope#isQuickToRead}.
     *
     * @throws Problem if the job is refused
     */
    public Started start(Envelope envelope, MemorySegment body) {
        return start(_ -> JobRequest.read(envelope, body, service.shelves.pipelinesOf(tenant)));
    }

    /** The same for a body that the caller reads, with the job's memory at hand. */
    public Started start(Function<Allocator, JobRequest> reader) {
        Lease memory = lease();
        JobRequest request = reader.apply(memory);
        tally.label = request.target().label();
        TensorShelf shelf = service.shelves.tensorsOf(tenant);
        PlannedJob job = new PlannedJob(service, tenant, memory, request, name -> shelf.use(name, memory).tensor);
        job.options
                .keeping()
                .ifPresent(keeping -> shelf.requireRoomToKeep(
                        storedNames(job.plan, keeping),
                        job.plan.outputs().stream().map(Plan.Output::type).toList()));
        service.solitude.requireCompanyAllowed();
        tally.markQueued();
        return new Started(job, job.submit(Duration.ZERO));
    }

    /**
     * Makes the job asynchronous. The work returned checks it, and blocks until it is on disk. It is counted when it ends, and no longer
     * depends on its client.
     *
     * @param key the client's idempotency key, or empty
     */
    public Callable<JobStatus> defer(Heading heading, MemorySegment body, String key) {
        deferred = true;
        Lease memory = lease();
        return () -> new Acceptance(service, id(), tenant, memory, tally).accept(heading, body, key);
    }

    /** Calls one of the two on {@code home} when the job ends, unless the submission has been closed by then. */
    public void await(Started job, Executor home, Consumer<Answer> onAnswer, Consumer<Throwable> onFailure) {
        started = job;
        if (isClosed()) {
            job.outcome.cancel(false);
            return;
        }
        tally.accept();
        var _ = job.outcome.whenCompleteAsync(
                (completion, failure) -> {
                    if (isClosed()) {
                        return;
                    }
                    if (failure != null) {
                        onFailure.accept(failure);
                        return;
                    }
                    try {
                        onAnswer.accept(answer(job.job, completion));
                    } catch (RuntimeException e) {
                        onFailure.accept(e);
                    }
                },
                home);
    }

    @Override
    public Problem fail(Throwable failure) {
        Problem problem = service.engine.problemOf(failure);
        tally.fail(problem);
        return super.fail(problem);
    }

    /** Also cancels the job if it has not ended. */
    @Override
    public void close() {
        if (!deferred) {
            tally.cancel();
        }
        super.close();
        if (started != null && !started.outcome.isDone()) {
            started.outcome.cancel(false);
        }
    }

    private Answer answer(PlannedJob job, Completion completion) {
        List<StoredTensor> kept = job.options
                .keeping()
                .map(keeping -> service.shelves
                        .tensorsOf(tenant)
                        .keep(storedNames(job.plan, keeping), completion.kept(), keeping.ttl()))
                .orElse(List.of());
        tally.succeed(completion);
        return new Answer(
                job.resultOf(id(), completion), kept, completion, job.target().revision());
    }

    /** A lone output takes the name itself. Statuses do not count. */
    private static List<String> storedNames(Plan plan, JobOptions.Keeping keeping) {
        boolean isLone =
                plan.outputs().stream().filter(output -> !output.isStatus()).count() == 1;
        return plan.outputs().stream()
                .map(output -> isLone && !output.isStatus() ? keeping.name() : keeping.name() + "." + output.name())
                .toList();
    }
}
