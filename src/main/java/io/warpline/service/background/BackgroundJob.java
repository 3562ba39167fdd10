package io.warpline.service.background;

import io.warpline.device.Futures;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.schedule.Completion;
import io.warpline.job.JobOptions;
import io.warpline.job.JobStatus;
import io.warpline.job.LinkedRoutine;
import io.warpline.problem.Backoff;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.JobTracker;
import io.warpline.service.admission.Answer;
import io.warpline.service.admission.CrashIsolation;
import io.warpline.service.admission.PlannedJob;
import io.warpline.service.registry.NameScope;
import io.warpline.wire.Format;
import io.warpline.wire.JobHeaders;
import io.warpline.wire.ResolvedHeaders;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A job whose client does not wait: an asynchronous one, or a Kafka record's. A retryable condition never ends it. It lets go of its
 * memory, pauses, and starts again from its body.
 *
 * <p>It belongs to one thread, on which it blocks. Only {@link #cancel} is for others.
 */
public final class BackgroundJob implements AutoCloseable {
    public sealed interface End {}

    /** The outputs live until the job is closed. */
    public record Succeeded(Answer answer, Format format) implements End {}

    public record Failed(Problem problem) implements End {}

    /** It was cancelled, or the service is stopping. Nobody is to be told. */
    public record Abandoned() implements End {}

    /** Where each try finds the job. Any of these may block, or throw a {@link Problem}. */
    interface Origin {
        JobHeaders headers();

        long bodyBytes();

        void copyBody(MemorySegment target);

        NameScope scope();
    }

    private final SourceContext source;
    private final JobTracker tracker;
    private final String tenant;
    private final Instant acceptedAt;
    private final Origin origin;

    private @Nullable Reservation reservation;
    private ByteSemaphore.@Nullable Permit permit;
    private JobOptions options = JobOptions.DEFAULT;
    private volatile boolean cancelled;

    /** What the job waits for. */
    private volatile @Nullable CompletableFuture<?> awaited;

    BackgroundJob(SourceContext source, JobTracker tracker, Instant acceptedAt, Origin origin) {
        this.source = source;
        this.tracker = tracker;
        this.tenant = tracker.tenant().name();
        this.acceptedAt = acceptedAt;
        this.origin = origin;
    }

    /** Runs it among other jobs. */
    public End run() {
        return retryToEnd(() -> source.lifecycle().isolation().runShared(this::attempt));
    }

    /** Runs a suspect, or fails it if it has been alone at too many {@code crashes}. It closes the turn. */
    public End runAlone(CrashIsolation.Turn turn, int crashes) {
        if (crashes > 0) {
            tracker.accept();
        }
        try (turn) {
            return retryToEnd(() -> {
                turn.begin(crashes);
                return attempt();
            });
        }
    }

    /** Stores a result that cannot be delivered, as an asynchronous job's. Empty if the service stops before the store is back. */
    public Optional<JobStatus> keep(String storedId, Succeeded end) {
        return retry(() -> source.records()
                .addEnded(
                        storedId,
                        tenant,
                        tracker.label(),
                        StoreRecords.outcomeOf(end),
                        end.answer().result().outputs()));
    }

    /** Call it once the end has been delivered. */
    public void count(End end) {
        switch (end) {
            case Succeeded succeeded -> tracker.succeed(succeeded.answer().completion());
            case Failed(Problem problem) -> tracker.fail(problem);
            case Abandoned() -> tracker.abandon();
        }
    }

    /** Frees its memory. */
    @Override
    public void close() {
        if (!source.lifecycle().isEnding()) {
            tracker.abandon();
        }
        freeMemory();
    }

    void cancel() {
        cancelled = true;
        CompletableFuture<?> pending = awaited;
        if (pending != null) {
            pending.cancel(false);
        }
    }

    /** Tries the work until no retryable condition stops it. Empty if the job is given up first. */
    <T> Optional<T> retry(Supplier<T> work) {
        Backoff backoff = new Backoff();
        while (true) {
            try {
                return Optional.of(work.get());
            } catch (Problem problem) {
                if (!isRetryable(problem)) {
                    throw problem;
                }
            }
            if (cancelled || source.lifecycle().isDraining()) {
                return Optional.empty();
            }
            backoff.pause();
        }
    }

    /** Tries to store the result. If that must be tried again, and the job's timeout has passed, it throws that problem instead. */
    <T> T unlessLate(Supplier<T> storing) {
        try {
            return storing.get();
        } catch (Problem problem) {
            if (isRetryable(problem)
                    && options.timeout()
                            .filter(timeout -> waited().compareTo(timeout) >= 0)
                            .isPresent()) {
                throw Problem.of(
                        Code.DEADLINE_EXCEEDED,
                        "The job's timeout passed while its result waited for the store. %s",
                        problem.detail());
            }
            throw problem;
        }
    }

    private static boolean isRetryable(Problem problem) {
        return problem.code().isRetryable() || problem.code() == Code.INSUFFICIENT_STORAGE;
    }

    private End retryToEnd(Supplier<End> attempt) {
        try {
            return retry(attempt).orElseGet(Abandoned::new);
        } catch (Problem problem) {
            return new Failed(problem);
        }
    }

    private End attempt() {
        try {
            Reservation memory = source.lifecycle().enter(tracker.tenant());
            reservation = memory;
            NameScope scope = origin.scope();
            ResolvedHeaders resolved = origin.headers().resolveIn(name -> {
                LinkedRoutine linked = scope.find(name);
                tracker.setLabel(linked.label());
                return linked;
            });
            long bodyBytes = origin.bodyBytes();
            source.admission().limits().requireRequestWithin("The body has", bodyBytes);
            MemorySegment body = memory.allocate(bodyBytes);
            origin.copyBody(body);
            Format format = resolved.replyFormat(body);
            PlannedJob job = source.admission().planBackground(resolved, body, scope, tracker, memory);
            options = job.options();
            awaitPermit(job);
            return new Succeeded(job.answer(tracker.id(), complete(job), List.of()), format);
        } catch (CancellationException e) {
            return new Abandoned();
        } catch (RuntimeException | OutOfMemoryError e) {
            freeMemory();
            throw source.admission().problemOf(e);
        }
    }

    /** Throws a {@link Problem} if the job's timeout passes first. */
    private void awaitPermit(PlannedJob job) {
        permit = source.semaphore().acquire(tenant, job.sizeBytes());
        CompletableFuture<Boolean> granted = permit.granted;
        while (!granted.isDone()) {
            CompletableFuture<Boolean> wait = granted.copy();
            options.after(waited()).timeout().ifPresent(left -> {
                var _ = wait.completeOnTimeout(false, left.toNanos(), TimeUnit.NANOSECONDS);
            });
            var _ = await(wait);
        }
    }

    private Completion complete(PlannedJob job) {
        tracker.markQueued();
        CompletableFuture<Completion> pending = job.submit(waited());
        tracker.accept();
        return await(pending);
    }

    private <T> T await(CompletableFuture<T> pending) {
        awaited = pending;
        if (cancelled) {
            pending.cancel(false);
        }
        return Futures.join(pending);
    }

    private void freeMemory() {
        if (reservation != null) {
            reservation.close();
            reservation = null;
        }
        if (permit != null) {
            permit.close();
            permit = null;
        }
    }

    private Duration waited() {
        return Duration.between(acceptedAt, Instant.now());
    }
}
