package io.warpline.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** A {@link MergeQueue} that lanes can wait on. */
final class LaneQueue {
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();

    @GuardedBy("lock")
    private final MergeQueue<Job> waiting = new MergeQueue<>();

    @GuardedBy("lock")
    private boolean closed;

    /** Returns false if the queue has closed. */
    boolean offer(Job job) {
        lock.lock();
        try {
            if (closed) {
                return false;
            }
            // One lane is woken for a burst, and wakes the next if it leaves work behind.
            if (waiting.isEmpty()) {
                changed.signal();
            }
            waiting.add(
                    job,
                    job.loaded.program().plan(),
                    job.loaded.maxMergedJobs(),
                    job.options.priority(),
                    job.queuedAtNanos);
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether the job was still waiting. */
    boolean remove(Job job) {
        lock.lock();
        try {
            return waiting.remove(job, job.loaded.program().plan());
        } finally {
            lock.unlock();
        }
    }

    /** Waits for the next launch's jobs. It returns none only when the queue has closed and is empty. */
    List<Job> take() {
        lock.lock();
        try {
            while (waiting.isEmpty()) {
                if (closed) {
                    return List.of();
                }
                changed.awaitUninterruptibly();
            }
            List<Job> jobs = waiting.take();
            if (!waiting.isEmpty()) {
                changed.signal();
            }
            return jobs;
        } finally {
            lock.unlock();
        }
    }

    void close() {
        lock.lock();
        try {
            closed = true;
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }
}
