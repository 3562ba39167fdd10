package io.warpline.cpu.runtime;

import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs independent items on the caller's thread and on whichever helper threads are free.
 *
 * <p>The caller starts at once, and threads claim ranges as they go. So it never waits for a helper that is busy with another job: at
 * worst it does all the work itself. Short work wakes nobody.
 *
 * <p>Until the JVM has optimised a loop, it counts the loop's turns in words that all threads share, and two threads are then many times
 * slower than one. So a helper that is far slower than the caller was alone leaves, which also frees its core for the compiler. The caller
 * invites it again a little later.
 */
public final class Cores implements AutoCloseable {
    /** Each thread should get work that outweighs waking it. */
    private static final double MIN_NANOS_PER_THREAD = 60_000;

    /** Ranges shrink towards the end, down to this, so that the threads finish together. */
    private static final double MIN_NANOS_PER_RANGE = 10_000;

    private static final double MAX_NANOS_PER_RANGE = 100_000;

    /** A helper leaves after two ranges in a row that took this many times as long as the caller's did alone. */
    private static final double MAX_SLOWDOWN = 2;

    /** It stays away this many times as long as the second of them took. */
    private static final int ABSENCE = 16;

    /** An invitation past this many is dropped, and its caller goes on alone. */
    private static final int MAX_INVITATIONS = 1024;

    /** The last ranges are short, so sleeping for them would take longer than they do. */
    private static final Duration MAX_SPIN = Duration.ofNanos(50_000);

    private static final Duration MAX_IDLE = Duration.ofMinutes(1);

    /** LAPACK keeps its scratch for small matrices on the stack. */
    private static final long STACK_BYTES = 16 << 20;

    private final int count;
    private final ThreadPoolExecutor helpers;

    public Cores(int count) {
        int threads = Math.max(1, count - 1);
        this.count = count;
        this.helpers = new ThreadPoolExecutor(
                threads,
                threads,
                MAX_IDLE.toSeconds(),
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(MAX_INVITATIONS),
                Thread.ofPlatform()
                        .name("cpu-helper-", 0)
                        .daemon()
                        .stackSize(STACK_BYTES)
                        .factory(),
                new ThreadPoolExecutor.DiscardPolicy());
        helpers.allowCoreThreadTimeOut(true);
    }

    /** A loop whose items are all independent. */
    public Loop loop(long items, double nanosEach, Supplier<Loop.Body> bodies) {
        return new Loop(items, (from, to) -> run(from, to, nanosEach, bodies));
    }

    /** A loop over independent lines of {@code length} items. A body gets each of its lines from start to end, in any number of ranges. */
    public Loop loopOverLines(long lines, long length, double nanosEach, Supplier<Loop.Body> bodies) {
        Loop.Body unfinished = bodies.get();
        return new Loop(Math.multiplyExact(lines, length), (from, to) -> {
            long firstWhole = Math.ceilDiv(from, length);
            long endOfWhole = Math.max(firstWhole, to / length);
            unfinished.run(from, Math.min(to, firstWhole * length));
            run(firstWhole, endOfWhole, nanosEach * (double) length, () -> {
                Loop.Body body = bodies.get();
                return (first, end) -> body.run(first * length, end * length);
            });
            unfinished.run(endOfWhole * length, to);
        });
    }

    /**
     * Returns, or throws what a body threw, once no thread is at work on these items.
     *
     * @param nanosEach roughly what an item takes
     * @param bodies makes one for each thread that takes part
     */
    public void run(long from, long to, double nanosEach, Supplier<Loop.Body> bodies) {
        long items = to - from;
        int threads =
                (int) Math.min(Math.min(count, items), (long) ((double) items * nanosEach / MIN_NANOS_PER_THREAD));
        if (threads > 1) {
            new Team(from, to, threads, nanosEach, bodies).lead();
        } else if (items > 0) {
            bodies.get().run(from, to);
        }
    }

    @Override
    public void close() {
        helpers.shutdown();
    }

    private final class Team {
        private final AtomicLong next;
        private final long end;
        private final int threads;
        private final long minRange;
        private final long maxRange;
        private final Supplier<Loop.Body> bodies;
        private final Thread caller = Thread.currentThread();

        /** A helper is counted before it claims a range, so one that comes too late to be waited for finds none. */
        private final AtomicInteger working = new AtomicInteger();

        private final AtomicInteger absent = new AtomicInteger();
        private volatile long returnTime = System.nanoTime();

        /** What an item last took the caller while it had no help. */
        private volatile double nanosAlone = Double.POSITIVE_INFINITY;

        private volatile @Nullable Throwable failure;

        Team(long from, long to, int threads, double nanosEach, Supplier<Loop.Body> bodies) {
            this.next = new AtomicLong(from);
            this.end = to;
            this.threads = threads;
            this.minRange = (long) Math.ceil(MIN_NANOS_PER_RANGE / nanosEach);
            this.maxRange = (long) Math.ceil(MAX_NANOS_PER_RANGE / nanosEach);
            this.bodies = bodies;
        }

        void lead() {
            try {
                // Short items are first timed alone.
                absent.set(minRange < maxRange ? threads - 1 : 0);
                invite(threads - 1 - absent.get());
                work(true);
            } finally {
                next.set(end);
                awaitHelpers();
            }
            switch (failure) {
                case null -> {}
                case Error error -> throw error;
                case Throwable unchecked -> throw (RuntimeException) unchecked;
            }
        }

        private void help() {
            working.incrementAndGet();
            try {
                work(false);
            } catch (RuntimeException | Error e) {
                failure = e;
                next.set(end);
            } finally {
                if (working.decrementAndGet() == 0) {
                    LockSupport.unpark(caller);
                }
            }
        }

        private void invite(int helperCount) {
            for (int helper = 0; helper < helperCount; helper++) {
                helpers.execute(this::help);
            }
        }

        private void work(boolean isCaller) {
            Loop.Body body = null;
            boolean wasSlow = false;
            for (long from = next.get(); from < end; from = next.get()) {
                long share = body == null ? minRange : (end - from) / (2L * threads);
                long to = Math.min(end, from + Math.clamp(share, minRange, maxRange));
                if (!next.compareAndSet(from, to)) {
                    continue;
                }
                boolean isAlone = working.get() == 0;
                body = body == null ? bodies.get() : body;
                long started = System.nanoTime();
                body.run(from, to);
                long ended = System.nanoTime();
                double nanosEach = (double) (ended - started) / (double) (to - from);
                if (isCaller) {
                    nanosAlone = isAlone ? nanosEach : nanosAlone;
                    invite(absent.get() > 0 && ended - returnTime > 0 ? absent.getAndSet(0) : 0);
                    continue;
                }
                boolean isSlow = nanosEach > MAX_SLOWDOWN * nanosAlone;
                if (isSlow && wasSlow) {
                    returnTime = ended + ABSENCE * (ended - started);
                    absent.incrementAndGet();
                    return;
                }
                wasSlow = isSlow;
            }
        }

        private void awaitHelpers() {
            long started = System.nanoTime();
            while (working.get() > 0) {
                if (System.nanoTime() - started < MAX_SPIN.toNanos()) {
                    Thread.onSpinWait();
                } else {
                    LockSupport.park(this);
                }
            }
        }
    }
}
