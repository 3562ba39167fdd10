package io.warpline.service;

import static java.util.Objects.requireNonNull;

import io.warpline.engine.memory.Reservation;
import io.warpline.engine.schedule.Completion;
import io.warpline.job.JobRequest;
import io.warpline.job.JobStatus;
import io.warpline.job.LinkedRoutine;
import io.warpline.job.Regions;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.JobListener;
import io.warpline.service.accounting.JobTracker;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.Answer;
import io.warpline.service.admission.Lifecycle;
import io.warpline.service.admission.PlannedJob;
import io.warpline.service.background.BackgroundJobs;
import io.warpline.service.registry.Registries;
import io.warpline.service.registry.TensorTable;
import io.warpline.wire.JobHeaders;
import io.warpline.wire.JobReader;
import io.warpline.wire.ResolvedHeaders;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One job's request, which also reports its outcome. */
public final class Submission extends RequestScope {
    private record PlainJob(PlannedJob job, CompletableFuture<Completion> outcome) implements StartedJob {
        @Override
        public Answer answer(String id, Completion completion) {
            return job.answer(id, completion, List.of());
        }

        @Override
        public void abandon() {
            if (!outcome.isDone()) {
                outcome.cancel(false);
            }
        }
    }

    private final Registries registries;
    private final BackgroundJobs background;
    private final JobTracker tracker;
    private @Nullable StartedJob started;
    private boolean deferred;

    Submission(
            Admission admission,
            Lifecycle lifecycle,
            Registries registries,
            BackgroundJobs background,
            JobTracker tracker) {
        super(admission, lifecycle, tracker.tenant());
        this.registries = registries;
        this.background = background;
        this.tracker = tracker;
    }

    public String id() {
        return tracker.id();
    }

    /** It hears of this job alone. */
    public void addListener(JobListener listener) {
        tracker.addListener(listener);
    }

    /** Finds the job's operation or pipeline, by which it is counted from now on. */
    public LinkedRoutine name(String operationName) {
        LinkedRoutine found = registries.pipelinesOf(tenant.name()).find(operationName);
        tracker.setLabel(found.label());
        return found;
    }

    /** What {@link #run} needs to read a body in one of the usual formats. */
    public Supplier<JobRequest> readerOf(ResolvedHeaders headers, MemorySegment body) {
        return () -> JobReader.read(headers, body, registries.pipelinesOf(tenant.name()));
    }

    /** The same for a client on the Unix socket, whose job may name its tenant's regions. */
    public Supplier<JobRequest> localReaderOf(ResolvedHeaders headers, MemorySegment body) {
        Regions regions = registries.regions().forJob(tenant.name(), memory());
        return () -> JobReader.read(headers, body, registries.pipelinesOf(tenant.name()), regions);
    }

    /**
     * Reads the job, plans it and queues it, and never blocks: a worker does whatever takes long. One of the two consumers is called on
     * {@code home} when the job ends, unless the submission has been closed by then.
     *
     * @param isQuickToRead whether {@code reader} may run on the caller's thread
     * @throws Problem if the job is refused at once
     */
    public void run(
            Supplier<JobRequest> reader,
            boolean isQuickToRead,
            Executor home,
            Consumer<Answer> onAnswer,
            Consumer<Throwable> onFailure) {
        Reservation memory = memory();
        JobRequest request = isQuickToRead ? reader.get() : null;
        StartedJob quick = request == null ? null : start(request, memory, false);
        if (quick != null) {
            await(quick, home, onAnswer, onFailure);
            return;
        }
        Reservation held = hold();
        var _ = admission
                .onWorker(tenant.name(), isQuickToRead, () -> {
                    if (isClosed()) {
                        throw new CancellationException();
                    }
                    return requireNonNull(start(request == null ? reader.get() : request, held, true));
                })
                .whenCompleteAsync(
                        (job, failure) -> {
                            try (held) {
                                if (failure == null) {
                                    await(job, home, onAnswer, onFailure);
                                } else if (!isClosed()) {
                                    onFailure.accept(failure);
                                }
                            }
                        },
                        home);
    }

    /**
     * Makes the job asynchronous. The work returned checks it, and blocks until it is on disk. It is counted when it ends, and no longer
     * depends on its client.
     *
     * @param key the client's idempotency key, or empty
     */
    public Callable<JobStatus> defer(JobHeaders headers, MemorySegment body, String key) {
        deferred = true;
        Reservation memory = memory();
        return () -> background.accept(headers, body, key, tracker, memory);
    }

    @Override
    public Problem fail(Throwable failure) {
        Problem problem = admission.problemOf(failure);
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

    /** Null if that would take long, unless it {@code mayBlock}. */
    private @Nullable StartedJob start(JobRequest request, Reservation memory, boolean mayBlock) {
        tracker.setLabel(request.linked().label());
        TensorTable tensors = registries.tensorsOf(tenant.name()).table();
        if (request.options().keeping().isPresent()) {
            StoringJob storing = new StoringJob(admission, lifecycle.isolation(), tracker, memory, request, tensors);
            return storing.start(mayBlock) ? storing : null;
        }
        PlannedJob job = admission.plan(
                request,
                tenant.name(),
                memory,
                name -> tensors.use(name, memory).tensor(),
                mayBlock);
        if (job == null) {
            return null;
        }
        lifecycle.isolation().requireNotIsolating();
        tracker.markQueued();
        CompletableFuture<Completion> outcome = mayBlock ? job.submit(Duration.ZERO) : job.submitIfLoaded();
        return outcome == null ? null : new PlainJob(job, outcome);
    }

    private void await(StartedJob job, Executor home, Consumer<Answer> onAnswer, Consumer<Throwable> onFailure) {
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
}
