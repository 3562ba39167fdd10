package io.warpline.service;

import io.warpline.engine.Completion;
import io.warpline.engine.Job;
import io.warpline.engine.Lease;
import io.warpline.engine.SharedTensor;
import io.warpline.ops.InputType;
import io.warpline.ops.JobOptions;
import io.warpline.ops.Plan;
import io.warpline.ops.Value;
import io.warpline.problem.Problem;
import io.warpline.wire.Envelope;
import io.warpline.wire.JobRequest;
import io.warpline.wire.JobResult;
import io.warpline.wire.Target;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One job's ticket, which also reports its outcome. */
public final class Submission extends Ticket {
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
            @Nullable String revision) {}

    /** A job that the engine has accepted. */
    public record Started(Target target, Plan plan, JobOptions options, CompletableFuture<Completion> outcome) {}

    private final String id;
    private final JobSource source;
    private final long openedNanos = System.nanoTime();
    private volatile String label = Target.UNLABELLED;
    private @Nullable Started started;
    private boolean reported;

    Submission(JobService service, String id, JobSource source, String tenant) {
        super(service, tenant);
        this.id = id;
        this.source = source;
    }

    public String id() {
        return id;
    }

    /** Finds the job's operation or pipeline, by which it is counted from now on. */
    public Target name(String operationName) {
        Target found = service.shelves.pipelinesOf(tenant).find(operationName);
        label = found.label();
        return found;
    }

    /**
     * Reads the body, admits what its plan needs, and queues the job. It may block unless {@link Envelope#isQuickToRead}.
     *
     * @throws Problem if the job is refused
     */
    public Started start(Envelope envelope, MemorySegment body) {
        JobRequest request = JobRequest.read(envelope, body, service.shelves.pipelinesOf(tenant));
        label = request.target().label();
        JobOptions options = JobOptions.from(request.arguments());
        Lease memory = lease();
        List<SharedTensor> stored = new ArrayList<>();
        Map<String, SharedTensor> byName = new HashMap<>();
        List<InputType> inputs = request.inputTypes(name -> {
            // A name that the job uses twice is one version, even if it is replaced in between.
            stored.add(byName.computeIfAbsent(
                    name, _ -> service.shelves.tensorsOf(tenant).use(name, memory).tensor));
            return stored.getLast().type();
        });
        Plan plan = service.planner.plan(request.target().routine(), request.arguments(), inputs);
        requireBodyWithin("Decoded, the inputs have", Value.totalBytes(plan.uploads()));
        requireRoomForOutputs(plan, options);
        Job job = service.engine.admit(plan, memory, tenant, options);
        return new Started(
                request.target(),
                plan,
                options,
                job.submit(request.load(position -> plan.inputs().get(position).dtype(), memory), stored));
    }

    /** Calls one of the two on {@code home} when the job ends, unless the submission has been closed by then. */
    public void await(Started job, Executor home, Consumer<Answer> onAnswer, Consumer<Throwable> onFailure) {
        started = job;
        if (isClosed()) {
            job.outcome().cancel(false);
            return;
        }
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
                                onAnswer.accept(answer(job, completion));
                            } catch (RuntimeException e) {
                                onFailure.accept(e);
                            }
                        },
                        home);
    }

    @Override
    public Problem fail(Throwable failure) {
        report(started == null ? JobListener.Outcome.REJECTED : JobListener.Outcome.FAILED, null);
        return super.fail(failure);
    }

    /** Also cancels the job if it has not ended. */
    @Override
    public void close() {
        report(JobListener.Outcome.CANCELLED, null);
        super.close();
        if (started != null && !started.outcome().isDone()) {
            started.outcome().cancel(false);
        }
    }

    private void requireRoomForOutputs(Plan plan, JobOptions options) {
        if (options.keeping().isPresent()) {
            service.shelves
                    .tensorsOf(tenant)
                    .requireRoomToKeep(
                            storedNames(plan, options.keeping().get()),
                            plan.outputs().stream().map(Plan.Output::type).toList());
            return;
        }
        long resultBytes = 0;
        for (Plan.Output output : plan.outputs()) {
            resultBytes += output.type().sizeBytes();
        }
        requireWithin(
                "The result would have", resultBytes, service.limits.maxResultBytes(), "WARPLINE_MAX_RESULT_SIZE");
    }

    private Answer answer(Started job, Completion completion) {
        List<StoredTensor> kept = job.options()
                .keeping()
                .map(keeping -> service.shelves
                        .tensorsOf(tenant)
                        .keep(storedNames(job.plan(), keeping), completion.kept(), keeping.ttl()))
                .orElse(List.of());
        report(JobListener.Outcome.SUCCEEDED, completion);
        return new Answer(
                new JobResult(id, completion.deviceId(), job.plan().outputNames(), completion.outputs()),
                kept,
                completion,
                job.target().revision());
    }

    /** A lone output takes the name itself. Statuses do not count. */
    private static List<String> storedNames(Plan plan, JobOptions.Keeping keeping) {
        boolean isLone =
                plan.outputs().stream().filter(output -> !output.isStatus()).count() == 1;
        return plan.outputs().stream()
                .map(output -> isLone && !output.isStatus() ? keeping.name() : keeping.name() + "." + output.name())
                .toList();
    }

    private void report(JobListener.Outcome outcome, @Nullable Completion completion) {
        if (!reported) {
            reported = true;
            service.listener.jobEnded(
                    new JobListener.Ending(label, source, tenant, outcome),
                    System.nanoTime() - openedNanos,
                    completion);
        }
    }
}
