package io.warpline.engine.schedule;

import io.warpline.device.Lane;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Where the jobs for one kind of lane arrive, and where those lanes wait when they are idle. Admission bounds its size.
 *
 * <p>Jobs arrive from every event loop at once. Behind the scheduler's lock those would put each other to sleep, and waking takes
 * longer than all else that a small job needs. So they arrive without a lock, and whoever takes it empties the inbox first. One
 * idle lane is the waiter: the first arrival of a burst wakes it, and it wakes the lanes that then have work.
 */
final class Inbox {
    /** How long the waiter stays awake before it sleeps. A loop in Python sends its next job within this time. */
    private static final Duration LINGER = Duration.ofNanos(600_000);

    /** A lane's thread. */
    record Worker(DeviceQueues queues, Lane.Kind kind, Semaphore wakeup) {}

    private final Queue<Job> jobs = new ConcurrentLinkedQueue<>();
    private final AtomicReference<@Nullable Worker> waiter = new AtomicReference<>();

    /** Under the scheduler's lock: the idle lanes, the latest first, and the devices of which one is waking. */
    private final Deque<Worker> idle = new ArrayDeque<>();

    private final BitSet waking = new BitSet();

    void add(Job job) {
        jobs.add(job);
        wakeWaiter();
    }

    @Nullable
    Job poll() {
        return jobs.poll();
    }

    /** Under the lock. */
    void markAwake(Worker worker) {
        idle.remove(worker);
        waking.clear(worker.queues().index);
    }

    /** Under the lock. */
    void markIdle(Worker worker) {
        idle.addFirst(worker);
    }

    /** Under the lock, wakes one lane of each device that has work, which will wake the next if it leaves some. */
    void wake(boolean all) {
        for (Iterator<Worker> workers = idle.iterator(); workers.hasNext(); ) {
            Worker worker = workers.next();
            if (all || (!waking.get(worker.queues().index) && worker.queues().canStart(worker.kind()))) {
                workers.remove();
                waking.set(worker.queues().index);
                worker.wakeup().release();
            }
        }
        waiter.set(idle.peekFirst());
        // A job that came after the inbox was emptied may have found no waiter.
        if (!jobs.isEmpty()) {
            wakeWaiter();
        }
    }

    /** Returns when the idle lane has been woken. */
    void sleep(Worker worker) {
        linger(worker);
        worker.wakeup().acquireUninterruptibly();
    }

    /**
     * A client that sends one job after another is soon back, and then finds the waiter awake. It yields, so it takes no core that
     * another thread wants.
     */
    @SuppressWarnings("ThreadPriorityCheck") // Nothing but latency depends on the yield.
    private void linger(Worker worker) {
        long until = System.nanoTime() + LINGER.toNanos();
        while (worker.wakeup().availablePermits() == 0 && System.nanoTime() - until < 0) {
            Worker present = waiter.get();
            if (present != null && !present.equals(worker)) {
                return;
            }
            Thread.yield();
        }
    }

    private void wakeWaiter() {
        Worker woken = waiter.get() == null ? null : waiter.getAndSet(null);
        if (woken != null) {
            woken.wakeup().release();
        }
    }
}
