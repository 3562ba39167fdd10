package io.warpline.service;

import static java.util.Objects.requireNonNull;

import io.warpline.device.Futures;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.engine.schedule.Completion;
import io.warpline.job.JobRequest;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.JobTracker;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.Answer;
import io.warpline.service.admission.CrashIsolation;
import io.warpline.service.admission.PlannedJob;
import io.warpline.service.registry.StoredTensor;
import io.warpline.service.registry.TensorLocks;
import io.warpline.service.registry.TensorTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A job with the option {@code store}. It locks the names of its outputs before it reads any stored tensor, and until it has kept them.
 * The lock is exclusive if it reads one of those names, so no update is lost. Jobs that only overwrite a name share it.
 */
final class StoringJob implements StartedJob {
    /** How long a job without a timeout may wait for its lock. The waiters' number is bounded as that of all jobs is. */
    private static final Duration MAX_WAIT = Duration.ofMinutes(10);

    private final Admission admission;
    private final CrashIsolation isolation;
    private final JobTracker tracker;
    private final Reservation memory;
    private final JobRequest request;
    private final TensorTable tensors;
    private final CompletableFuture<Completion> outcome = new CompletableFuture<>();

    /** What it has read under the names that it replaces. This and the fields below are set before the engine gets the job. */
    private final List<StoredTensor> updated = new ArrayList<>();

    private TensorLocks.@Nullable Lock lock;
    private @Nullable PlannedJob planned;

    StoringJob(
            Admission admission,
            CrashIsolation isolation,
            JobTracker tracker,
            Reservation memory,
            JobRequest request,
            TensorTable tensors) {
        this.admission = admission;
        this.isolation = isolation;
        this.tracker = tracker;
        this.memory = memory;
        this.request = request;
        this.tensors = tensors;
    }

    /**
     * Checks the job, and queues it as soon as it has its lock. It never waits for that. Call it once.
     *
     * @return false, with no lock held, if planning would take long, unless it {@code mayBlock}
     */
    boolean start(boolean mayBlock) {
        // Only a plan names the outputs. This one holds no tensor, or each waiter would keep an old version alive.
        Set<String> reads = new HashSet<>();
        PlannedJob draft = plan(mayBlock, name -> {
            reads.add(name);
            return tensors.touch(name).tensor();
        });
        if (draft == null) {
            return false;
        }
        Set<String> names = new LinkedHashSet<>(draft.kept().names());
        TensorLocks.Lock turn = tensors.locks().request(names, !Collections.disjoint(reads, names));
        lock = turn;
        boolean isStarted = false;
        try {
            if (turn.granted().isDone()) {
                isStarted = submit(names, Duration.ZERO, mayBlock);
            } else {
                submitWhenGranted(turn, names);
                isStarted = true;
            }
            return isStarted;
        } finally {
            if (!isStarted) {
                turn.close();
            }
        }
    }

    @Override
    public CompletableFuture<Completion> outcome() {
        return outcome;
    }

    @Override
    public Answer answer(String id, Completion completion) {
        try (var _ = requireNonNull(lock)) {
            PlannedJob job = requireNonNull(planned);
            Duration ttl = request.options().keeping().orElseThrow().ttl();
            return job.answer(id, completion, tensors.keep(id, job.kept().names(), completion.kept(), ttl, updated));
        }
    }

    @Override
    public void abandon() {
        outcome.cancel(false);
        requireNonNull(lock).close();
    }

    private void submitWhenGranted(TensorLocks.Lock turn, Set<String> names) {
        long beganNanos = System.nanoTime();
        Duration patience = request.options().timeout().orElse(MAX_WAIT);
        var granted = turn.granted().orTimeout(patience.toNanos(), TimeUnit.NANOSECONDS);
        memory.retain();
        // Decoding the inputs may take long, and the lock is granted on another job's event loop.
        var _ = granted.whenCompleteAsync(
                (_, failure) -> {
                    try (memory) {
                        if (failure == null) {
                            var _ = submit(names, Duration.ofNanos(System.nanoTime() - beganNanos), true);
                        } else if (Futures.unwrap(failure) instanceof TimeoutException) {
                            throw waitedTooLong(names);
                        }
                    } catch (RuntimeException | OutOfMemoryError e) {
                        outcome.completeExceptionally(e);
                    }
                },
                Thread::startVirtualThread);
    }

    /** Plans it for the tensors that it finds at its turn. Returns whether it was queued. */
    private boolean submit(Set<String> names, Duration waited, boolean mayBlock) {
        PlannedJob job = plan(mayBlock, name -> {
            StoredTensor entry = tensors.use(name, memory);
            if (names.contains(name)) {
                updated.add(entry);
            }
            return entry.tensor();
        });
        if (job == null) {
            return false;
        }
        planned = job;
        isolation.requireNotIsolating();
        tracker.markQueued();
        CompletableFuture<Completion> running = mayBlock ? job.submit(waited) : job.submitIfLoaded();
        if (running == null) {
            return false;
        }
        var _ = running.whenComplete((completion, failure) -> {
            if (failure == null) {
                outcome.complete(completion);
            } else {
                outcome.completeExceptionally(failure);
            }
        });
        var _ = outcome.whenComplete((_, _) -> running.cancel(false));
        return true;
    }

    private @Nullable PlannedJob plan(boolean mayBlock, Function<String, SharedTensor> stored) {
        PlannedJob job = admission.plan(request, tracker.tenant().name(), memory, stored, mayBlock);
        if (job != null) {
            tensors.requireRoomToKeep(job.kept().names(), job.kept().types());
        }
        return job;
    }

    private Problem waitedTooLong(Set<String> names) {
        String replaced = "'" + names.iterator().next() + (names.size() > 1 ? "' or its other outputs" : "'");
        return request.options().timeout().isPresent()
                ? Problem.of(
                        Code.DEADLINE_EXCEEDED,
                        "The job's timeout passed while it waited for earlier jobs that replace %s. Nothing was changed.",
                        replaced)
                : Problem.of(
                        Code.OVERLOADED,
                        "The job waited %d minutes for earlier jobs that replace %s. Nothing was changed. Send it again, or give it a longer timeout.",
                        MAX_WAIT.toMinutes(),
                        replaced);
    }
}
