package io.warpline.service;

import static java.util.Objects.requireNonNull;

import io.warpline.device.Futures;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.schedule.Completion;
import io.warpline.job.JobOptions;
import io.warpline.job.JobRequest;
import io.warpline.plan.Plan;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A job with the option {@code store}. It locks the names of its outputs before it reads any stored tensor, and until it has kept them.
 * The lock is exclusive if it reads one of those names, so no update is lost. Jobs that only overwrite a name share it.
 */
final class StoringJob implements Submission.Started {
    /** How long a job without a timeout may wait for its lock. The waiters' number is bounded as that of all jobs is. */
    private static final Duration MAX_WAIT = Duration.ofMinutes(10);

    private final JobService service;
    private final JobTracker tracker;
    private final Reservation memory;
    private final JobRequest request;
    private final TensorRegistry registry;
    private final JobOptions.KeepAll keeping;
    private final List<String> names;
    private final TensorLocks.Lock lock;
    private final CompletableFuture<Completion> outcome = new CompletableFuture<>();

    /** What it has read under the names that it replaces. Both are set before the engine gets the job. */
    private final List<StoredTensor> updated = new ArrayList<>();

    private @Nullable PlannedJob planned;

    /** Checks the job, and queues it as soon as it has its lock. It never waits for that. */
    StoringJob(JobService service, JobTracker tracker, Reservation memory, JobRequest request) {
        this.service = service;
        this.tracker = tracker;
        this.memory = memory;
        this.request = request;
        this.registry = service.registries.tensorsOf(tracker.tenant.name);
        // Only a plan names the outputs. This one holds no tensor, or each waiter would keep an old version alive.
        Set<String> reads = new HashSet<>();
        PlannedJob draft = new PlannedJob(service, tracker.tenant.name, memory, request, name -> {
            reads.add(name);
            return registry.touch(name).tensor;
        });
        this.keeping = (JobOptions.KeepAll) draft.options.keeping().orElseThrow();
        this.names = storedNames(draft.plan, keeping);
        requireRoomFor(draft.plan);
        this.lock = registry.locks.request(Set.copyOf(names), !Collections.disjoint(reads, names));
        try {
            if (lock.granted.isDone()) {
                submit(Duration.ZERO);
            } else {
                submitWhenGranted(draft.options.timeout());
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            lock.close();
            throw e;
        }
    }

    @Override
    public CompletableFuture<Completion> outcome() {
        return outcome;
    }

    @Override
    public Answer answer(String id, Completion completion) {
        try (lock) {
            PlannedJob job = requireNonNull(planned);
            List<StoredTensor> kept = registry.keep(id, names, completion.kept(), keeping.ttl(), updated);
            return new Answer(
                    job.resultOf(id, completion), kept, completion, job.linked().revision());
        }
    }

    @Override
    public void abandon() {
        outcome.cancel(false);
        lock.close();
    }

    private void submitWhenGranted(Optional<Duration> timeout) {
        long beganNanos = System.nanoTime();
        var granted = lock.granted.orTimeout(timeout.orElse(MAX_WAIT).toNanos(), TimeUnit.NANOSECONDS);
        memory.retain();
        // Decoding the inputs may take long, and the lock is granted on another job's event loop.
        var _ = granted.whenCompleteAsync(
                (_, failure) -> {
                    try (memory) {
                        if (failure == null) {
                            submit(Duration.ofNanos(System.nanoTime() - beganNanos));
                        } else if (Futures.unwrap(failure) instanceof TimeoutException) {
                            throw waitedTooLong(timeout.isPresent());
                        }
                    } catch (RuntimeException | OutOfMemoryError e) {
                        outcome.completeExceptionally(e);
                    }
                },
                Thread::startVirtualThread);
    }

    private void submit(Duration waited) {
        PlannedJob job = new PlannedJob(service, tracker.tenant.name, memory, request, name -> {
            StoredTensor entry = registry.use(name, memory);
            if (names.contains(name)) {
                updated.add(entry);
            }
            return entry.tensor;
        });
        planned = job;
        requireRoomFor(job.plan);
        service.isolation.requireNotIsolating();
        tracker.markQueued();
        CompletableFuture<Completion> running = job.submit(waited);
        var _ = running.whenComplete((completion, failure) -> {
            if (failure == null) {
                outcome.complete(completion);
            } else {
                outcome.completeExceptionally(failure);
            }
        });
        var _ = outcome.whenComplete((_, _) -> running.cancel(false));
    }

    private void requireRoomFor(Plan plan) {
        registry.requireRoomToKeep(
                names, plan.outputs().stream().map(Plan.Output::type).toList());
    }

    private Problem waitedTooLong(boolean hasTimeout) {
        return hasTimeout
                ? Problem.of(
                        Code.DEADLINE_EXCEEDED,
                        "The job's timeout passed while it waited for earlier jobs that replace '%s'. Nothing was changed.",
                        keeping.name())
                : Problem.of(
                        Code.OVERLOADED,
                        "The job waited %d minutes for earlier jobs that replace '%s'. Nothing was changed. Send it again, or give it a longer timeout.",
                        MAX_WAIT.toMinutes(),
                        keeping.name());
    }

    /** A lone output takes the name itself. Statuses do not count. */
    private static List<String> storedNames(Plan plan, JobOptions.KeepAll keeping) {
        boolean isLone =
                plan.outputs().stream().filter(output -> !output.isStatus()).count() == 1;
        return plan.outputs().stream()
                .map(output -> isLone && !output.isStatus() ? keeping.name() : keeping.name() + "." + output.name())
                .toList();
    }
}
