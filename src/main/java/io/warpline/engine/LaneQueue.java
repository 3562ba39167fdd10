package io.warpline.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A {@link MergeQueue} that lanes can wait on.
 *
 * <p>Jobs arrive from every event loop at once. Behind a lock those would put each other to sleep, and waking takes
 * longer than all else that a small job needs. So arrivals go into a lock-free inbox, and lanes sort them.
 */
final class LaneQueue {
    /** Admission bounds its size. */
    private final Queue<Job> inbox = new ConcurrentLinkedQueue<>();

    @GuardedBy("this")
    private final MergeQueue<Job> waiting = new MergeQueue<>();

    private final Semaphore wakeUps = new Semaphore(0);

    /** Set while a wake-up is on its way. One lane is woken for a burst, and wakes the next if it leaves work behind. */
    private final AtomicBoolean waking = new AtomicBoolean();

    private volatile boolean closed;

    /** Returns false if the queue has closed. It never blocks. */
    boolean offer(Job job) {
        inbox.add(job);
        // A lane looks once more after it has seen the queue closed, so the job is either found there or refused here.
        if (closed && inbox.remove(job)) {
            return false;
        }
        wakeOne();
        return true;
    }

    /** Returns whether the job was still waiting. */
    synchronized boolean remove(Job job) {
        return waiting.remove(job, job.loaded.program().plan()) || inbox.remove(job);
    }

    /** Waits for the next launch's jobs. It returns none only when the queue has closed and is empty. */
    List<Job> take() {
        while (true) {
            boolean wasClosed = closed;
            List<Job> jobs = poll();
            if (wasClosed) {
                wakeOne();
            }
            if (wasClosed || !jobs.isEmpty()) {
                return jobs;
            }
            wakeUps.acquireUninterruptibly();
            waking.set(false);
        }
    }

    void close() {
        closed = true;
        wakeOne();
    }

    private synchronized List<Job> poll() {
        sortInbox();
        if (waiting.isEmpty()) {
            return List.of();
        }
        List<Job> jobs = waiting.take();
        if (!waiting.isEmpty()) {
            wakeOne();
        }
        return jobs;
    }

    @GuardedBy("this")
    private void sortInbox() {
        for (Job job = inbox.poll(); job != null; job = inbox.poll()) {
            waiting.add(
                    job,
                    job.loaded.program().plan(),
                    job.loaded.maxMergedJobs(),
                    job.options.priority(),
                    job.queuedAtNanos);
        }
    }

    private void wakeOne() {
        if (!waking.get() && !waking.getAndSet(true)) {
            wakeUps.release();
        }
    }
}
