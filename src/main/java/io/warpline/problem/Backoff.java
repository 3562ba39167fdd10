package io.warpline.problem;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The pauses between tries at something that will work again. They grow, and vary so that many waiters spread out. */
public final class Backoff {
    private static final Duration FIRST = Duration.ofMillis(10);
    private static final Duration LONGEST = Duration.ofSeconds(1);

    private long nextNanos = FIRST.toNanos();

    public void pause() {
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(nextNanos / 2, nextNanos));
        nextNanos = Math.min(2 * nextNanos, LONGEST.toNanos());
    }

    /** Whether it has paused so often that the trouble is not a passing one. */
    public boolean isLong() {
        return nextNanos == LONGEST.toNanos();
    }

    /** Waits until the condition holds or the time is up, and says which. */
    public static boolean await(Duration limit, BooleanSupplier condition) {
        long began = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - began > limit.toNanos()) {
                return false;
            }
            LockSupport.parkNanos(FIRST.toNanos());
        }
        return true;
    }
}
