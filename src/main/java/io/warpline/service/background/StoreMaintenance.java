package io.warpline.service.background;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.problem.Problem;
import io.warpline.service.registry.Registries;
import io.warpline.store.JobRecords;
import io.warpline.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** The store's periodic work: tidying, taking over from the dead and, among replicas, keeping the lease and following the others. */
final class StoreMaintenance implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(StoreMaintenance.class);
    private static final Duration TIDY_PERIOD = Duration.ofSeconds(1);
    private static final Duration SHARED_POLL_PERIOD = Duration.ofMillis(200);
    private static final int RENEWALS_IN_A_LEASE = 5;

    private final Registries registries;
    private final JobWaits waits;
    private final Store store;
    private final Duration lease;

    /** A thread for each task, so that a slow bucket can neither cost the lease nor delay a take-over. */
    private final ScheduledExecutorService tasks = Executors.newScheduledThreadPool(
            5, Thread.ofPlatform().daemon().name("store-maintenance-", 0).factory());

    private volatile long seenRevision = -1;
    private volatile long renewedAtNanos;
    private volatile long steadySinceNanos;
    private volatile long followedAtNanos;
    private volatile JobRecords.Totals totals = new JobRecords.Totals(0, 0, 0);

    /** An embedded store has only those of the process before. */
    private volatile boolean mayHaveOrphans = true;

    @GuardedBy("this")
    private boolean hasLeft;

    StoreMaintenance(Store store, Registries registries, JobWaits waits, Duration lease) {
        this.registries = registries;
        this.waits = waits;
        this.store = store;
        this.lease = lease;
    }

    /** How often to look for what this process has not done itself. */
    static Duration pollPeriod(Store store) {
        return store.isShared() ? SHARED_POLL_PERIOD : TIDY_PERIOD;
    }

    void start() {
        if (store.isShared()) {
            // Once it has a lease, changes wait for it. Those that came before are read next.
            renew();
            followRegistries();
            every(lease.dividedBy(RENEWALS_IN_A_LEASE), this::renew);
            every(SHARED_POLL_PERIOD, this::followRegistries);
            every(SHARED_POLL_PERIOD, this::followJobs);
        }
        attempt(this::takeOver);
        every(TIDY_PERIOD, () -> {
            totals = store.records().totals();
            takeOver();
        });
        every(TIDY_PERIOD, store::tidy);
    }

    JobRecords.Totals totals() {
        return totals;
    }

    /** Gives up the lease. Call it only when this replica has no claims, or they would become suspects. */
    synchronized void leave() {
        hasLeft = true;
        if (store.isShared()) {
            attempt(store.replicas()::leave);
        }
    }

    @Override
    public void close() {
        tasks.shutdown();
    }

    private synchronized void renew() {
        if (hasLeft) {
            return;
        }
        store.replicas().renew(lease, seenRevision);
        long now = System.nanoTime();
        if (renewedAtNanos == 0 || !isFresh(now)) {
            steadySinceNanos = now;
        }
        renewedAtNanos = now;
    }

    private boolean isFresh(long nowNanos) {
        return nowNanos - renewedAtNanos < lease.toNanos() / 2;
    }

    /** After an outage every lease has lapsed. So only a replica that has reached the database for a whole lease judges the others. */
    private void takeOver() {
        long now = System.nanoTime();
        if (!mayHaveOrphans) {
            return;
        }
        if (store.isShared() && (!isFresh(now) || now - steadySinceNanos < lease.toNanos())) {
            return;
        }
        int jobs = store.replicas().takeOver();
        mayHaveOrphans = store.isShared();
        if (jobs > 0) {
            LOG.warnf("%d jobs were in flight in a process that died. They run again, one at a time.", jobs);
        }
    }

    private void followRegistries() {
        long began = System.nanoTime();
        long revision = store.versions().revision();
        if (revision != seenRevision) {
            // Changes do not wait for a replica whose lease has lapsed.
            registries.follow(
                    seenRevision < 0 || (isFresh(System.nanoTime()) && followedAtNanos - steadySinceNanos >= 0));
            seenRevision = revision;
            renew();
        }
        followedAtNanos = began;
    }

    private void followJobs() {
        List<String> awaited = waits.ids();
        Set<String> unfinished = store.records()
                .unfinishedAmong(awaited.stream().filter(AsyncJobs::couldBeId).toList());
        awaited.stream().filter(id -> !unfinished.contains(id)).forEach(waits::ended);
    }

    private void every(Duration period, Runnable task) {
        var _ = tasks.scheduleWithFixedDelay(
                () -> attempt(task), period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void attempt(Runnable task) {
        try {
            task.run();
        } catch (Problem problem) {
            store.reportStall(problem);
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.error("The store's maintenance failed", e);
        }
    }
}
