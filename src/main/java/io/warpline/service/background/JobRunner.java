package io.warpline.service.background;

import io.warpline.problem.Backoff;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.JobTracker;
import io.warpline.service.accounting.JobTrackers;
import io.warpline.service.accounting.Tenant;
import io.warpline.service.admission.CrashIsolation;
import io.warpline.service.admission.Lifecycle;
import io.warpline.service.registry.NameScope;
import io.warpline.service.registry.Registries;
import io.warpline.store.Claim;
import io.warpline.store.JobQueue;
import io.warpline.store.Outcome;
import io.warpline.store.Store;
import io.warpline.wire.JobHeaders;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * Claims asynchronous jobs from the store, and runs each on a virtual thread.
 *
 * <p>It holds about as many as it has finished lately. So quick jobs come in thousands and merge, while slow ones stay in the store, in
 * order of priority and within reach of other replicas. A free place goes to the tenant that has the fewest, and
 * one that has none need not wait for a place.
 */
final class JobRunner {
    private static final Logger LOG = Logger.getLogger(JobRunner.class);
    private static final int MIN_JOBS = 32;

    /** Their bodies are on the heap. */
    private static final int MAX_JOBS = 2048;

    /** The first jobs of tenants may pass the usual bytes by one part in this many, and the usual number by {@link #MIN_JOBS}. */
    private static final int NEWCOMER_SHARE = 4;

    private static final Duration PACE_PERIOD = Duration.ofMillis(500);

    private final Store store;
    private final Registries registries;
    private final JobTrackers trackers;
    private final JobWaits waits;
    private final Lifecycle lifecycle;
    private final BackgroundJobs.Capacity capacity;
    private final JobQueue queue;
    private final SourceContext source;
    private final Map<String, BackgroundJob> running = new ConcurrentHashMap<>();
    private final AtomicLong runningBytes = new AtomicLong();
    private final AtomicInteger finished = new AtomicInteger();
    private final Thread thread =
            Thread.ofPlatform().daemon().name("job-runner").unstarted(this::work);

    /** Keeps {@link #running} in step with the claims in the store. */
    private final ReentrantLock claiming = new ReentrantLock();

    private volatile boolean mayHaveJobs;
    private volatile boolean mayHaveNewcomers;
    private boolean hasSuspects;
    private int finishedBefore;
    private long paceBeganNanos;

    JobRunner(
            Store store,
            Registries registries,
            JobTrackers trackers,
            JobWaits waits,
            SourceContext source,
            BackgroundJobs.Capacity capacity) {
        this.store = store;
        this.queue = store.queue();
        this.registries = registries;
        this.trackers = trackers;
        this.waits = waits;
        this.source = source;
        this.lifecycle = source.lifecycle();
        this.capacity = capacity;
    }

    void start() {
        thread.start();
    }

    /** Says that a job has been queued. */
    void wake(Tenant tenant) {
        boolean isNewcomer = tenant.claims().get() == 0;
        if (!mayHaveJobs || (isNewcomer && !mayHaveNewcomers)) {
            mayHaveJobs = true;
            if (isNewcomer) {
                mayHaveNewcomers = true;
            }
            LockSupport.unpark(thread);
        }
    }

    /** Stops a job that has been cancelled in the store, if it runs here. */
    void cancel(String id) {
        BackgroundJob job = running.get(id);
        if (job != null) {
            job.cancel();
        }
    }

    /** Waits for the outcomes that are being stored, and gives back the jobs that have none. Returns whether it could. */
    boolean stop(Duration patience) {
        Backoff.await(patience, running::isEmpty);
        claiming.lock();
        try {
            queue.giveBack(queue.claimed());
            return true;
        } catch (Problem storeIsDown) {
            return false;
        } finally {
            claiming.unlock();
        }
    }

    private void work() {
        long periodNanos = StoreMaintenance.pollPeriod(store).toNanos();
        long nextReview = System.nanoTime();
        while (!lifecycle.isEnding()) {
            try {
                if (System.nanoTime() - nextReview >= 0) {
                    nextReview = System.nanoTime() + periodNanos;
                    review();
                }
                if (hasSuspects ? startSuspect() : startJobs()) {
                    continue;
                }
            } catch (Problem problem) {
                store.reportStall(problem);
                mayHaveJobs = false;
            } catch (RuntimeException | OutOfMemoryError e) {
                mayHaveJobs = false;
                LOG.error("Jobs could not be claimed", e);
            }
            LockSupport.parkNanos(nextReview - System.nanoTime());
        }
    }

    /** Stops what was cancelled or taken over elsewhere, and gives back claims that were made as a connection broke. */
    private void review() {
        Set<String> started = Set.copyOf(running.keySet());
        Set<String> claimed = queue.claimed();
        started.stream().filter(id -> !claimed.contains(id)).forEach(this::cancel);
        queue.giveBack(claimed.stream().filter(id -> !started.contains(id)).toList());
        hasSuspects = queue.hasSuspects();
        mayHaveJobs = true;
        mayHaveNewcomers = true;
    }

    private boolean startJobs() {
        int room = window() - running.size();
        long roomBytes = capacity.maxBytes() - runningBytes.get();
        if (room <= 0 || roomBytes <= 0) {
            return startNewcomers(room + MIN_JOBS, roomBytes + capacity.maxBytes() / NEWCOMER_SHARE);
        }
        if (!mayHaveJobs) {
            return false;
        }
        mayHaveJobs = false;
        if (start(() -> queue.claim(room, roomBytes, this::claimsOf), (job, _) -> job.run())) {
            mayHaveJobs = true;
        }
        return mayHaveJobs;
    }

    private boolean startNewcomers(int room, long roomBytes) {
        if (!mayHaveNewcomers || room <= 0 || roomBytes <= 0) {
            return false;
        }
        mayHaveNewcomers = false;
        return start(() -> queue.claimForNewcomers(room, roomBytes, this::claimsOf), (job, _) -> job.run());
    }

    private int claimsOf(String tenant) {
        return trackers.tenants().of(tenant).claims().get();
    }

    private boolean startSuspect() {
        CrashIsolation.Turn turn =
                running.isEmpty() ? lifecycle.isolation().awaitTurn().orElse(null) : null;
        if (turn == null) {
            return false;
        }
        hasSuspects = false;
        try {
            hasSuspects = start(queue::claimSuspect, (job, claim) -> job.runAlone(turn, claim.crashes()));
        } finally {
            if (!hasSuspects) {
                turn.close();
            }
        }
        return true;
    }

    /** Returns whether there were any. */
    private boolean start(Supplier<List<Claim>> claims, BiFunction<BackgroundJob, Claim, BackgroundJob.End> run) {
        claiming.lock();
        try {
            List<Claim> claimed = lifecycle.isEnding() ? List.of() : claims.get();
            for (Claim claim : claimed) {
                JobTracker tracker = trackers.ofStored(
                        claim.id(), claim.tenant(), claim.operation(), claim.acceptedAt(), StoreRecords.traceOf(claim));
                BackgroundJob job =
                        new BackgroundJob(source, tracker, claim.acceptedAt(), new Stored(queue, registries, claim));
                cancel(claim.id());
                running.put(claim.id(), job);
                tracker.tenant().claims().incrementAndGet();
                runningBytes.addAndGet(claim.body().sizeBytes());
                Thread.startVirtualThread(() -> runToEnd(claim, job, () -> run.apply(job, claim)));
            }
            return !claimed.isEmpty();
        } finally {
            claiming.unlock();
        }
    }

    /** Runs a job, and stores its outcome. One that is left without an outcome is given back by the next review. */
    private void runToEnd(Claim claim, BackgroundJob job, Supplier<BackgroundJob.End> run) {
        try (job) {
            BackgroundJob.End end = run.get();
            try {
                finish(claim, job, end);
            } catch (Problem unstorable) {
                finish(claim, job, new BackgroundJob.Failed(unstorable));
            }
        } finally {
            running.remove(claim.id(), job);
            if (trackers.tenants().of(claim.tenant()).claims().decrementAndGet() == 0) {
                mayHaveNewcomers = true;
            }
            runningBytes.addAndGet(-claim.body().sizeBytes());
            finished.incrementAndGet();
            LockSupport.unpark(thread);
        }
    }

    private void finish(Claim claim, BackgroundJob job, BackgroundJob.End end) {
        Supplier<Boolean> commit = switch (end) {
            case BackgroundJob.Succeeded succeeded ->
                () -> job.unlessLate(() -> queue.finish(
                        claim,
                        StoreRecords.outcomeOf(succeeded),
                        succeeded.answer().result().outputs()));
            case BackgroundJob.Failed(Problem problem) -> () -> queue.finish(claim, Outcome.of(problem), List.of());
            case BackgroundJob.Abandoned() -> () -> false;
        };
        if (job.retry(commit).orElse(false)) {
            job.count(end);
            waits.ended(claim.id());
        }
    }

    private int window() {
        long ageNanos = System.nanoTime() - paceBeganNanos;
        if (ageNanos > PACE_PERIOD.toNanos()) {
            int count = finished.getAndSet(0);
            finishedBefore = ageNanos > 2 * PACE_PERIOD.toNanos() ? 0 : count;
            paceBeganNanos += ageNanos;
        }
        return Math.min(MIN_JOBS + finishedBefore + finished.get(), Math.min(MAX_JOBS, capacity.maxJobs()));
    }

    private record Stored(JobQueue queue, Registries registries, Claim claim) implements BackgroundJob.Origin {
        @Override
        public JobHeaders headers() {
            return StoreRecords.headersOf(claim);
        }

        @Override
        public long bodyBytes() {
            return claim.body().sizeBytes();
        }

        @Override
        public void copyBody(MemorySegment target) {
            queue.readBody(claim, target);
        }

        @Override
        public NameScope scope() {
            return new NameScope.Accepted(registries, claim.tenant(), claim.order());
        }
    }
}
