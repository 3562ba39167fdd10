package io.warpline.service.background;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.device.Budget;
import io.warpline.engine.schedule.Failures;
import io.warpline.job.JobStatus;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The clients that wait for asynchronous jobs to end. */
final class JobWaits {
    @GuardedBy("this")
    private final Map<String, Set<CountDownLatch>> byJob = new HashMap<>();

    @GuardedBy("this")
    private boolean closed;

    /** Looks at a job, and if it has not ended, again when it has or the time is up. It blocks. */
    JobStatus await(String id, Budget places, Duration limit, Supplier<JobStatus> look) {
        if (!places.tryTake(1)) {
            throw Problem.of(
                    Code.OVERLOADED,
                    "No more clients may wait for jobs, where the limit is %d. Ask without 'wait', or try again shortly.",
                    places.limit());
        }
        CountDownLatch end = enter(id);
        try {
            JobStatus status = look.get();
            if (status.state().hasEnded()) {
                return status;
            }
            var _ = end.await(limit.toNanos(), TimeUnit.NANOSECONDS);
            return look.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failures.SHUTTING_DOWN;
        } finally {
            leave(id, end);
            places.giveBack(1);
        }
    }

    void ended(String id) {
        waitingFor(id).forEach(CountDownLatch::countDown);
    }

    synchronized List<String> ids() {
        return List.copyOf(byJob.keySet());
    }

    /** Ends every wait, now and from now on. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        ids().forEach(this::ended);
    }

    private synchronized List<CountDownLatch> waitingFor(String id) {
        return List.copyOf(byJob.getOrDefault(id, Set.of()));
    }

    private synchronized CountDownLatch enter(String id) {
        CountDownLatch end = new CountDownLatch(closed ? 0 : 1);
        byJob.computeIfAbsent(id, _ -> new HashSet<>()).add(end);
        return end;
    }

    private synchronized void leave(String id, CountDownLatch end) {
        byJob.computeIfPresent(id, (_, ends) -> ends.remove(end) && ends.isEmpty() ? null : ends);
    }
}
