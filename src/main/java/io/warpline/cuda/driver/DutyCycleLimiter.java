package io.warpline.cuda.driver;

import java.time.Duration;
import java.util.function.LongSupplier;

/** Holds a task that stalls others to a share of the time, once it has used up an allowance. For one thread. */
public final class DutyCycleLimiter {
    private final int timePerUse;
    private final long allowanceNanos;
    private final LongSupplier clock;

    /** When the time used so far will have been earned back. */
    private long earnedAt;

    /** The task may use one part in {@code timePerUse}, and save up to {@code allowance}. The clock counts nanoseconds. */
    public DutyCycleLimiter(int timePerUse, Duration allowance, LongSupplier clock) {
        this.timePerUse = timePerUse;
        this.allowanceNanos = allowance.toNanos();
        this.clock = clock;
        this.earnedAt = clock.getAsLong();
    }

    /** How long to wait before the next run. */
    public Duration delay() {
        return Duration.ofNanos(Math.max(0, earnedAt - clock.getAsLong() - allowanceNanos * timePerUse));
    }

    public void run(Runnable task) {
        long start = clock.getAsLong();
        try {
            task.run();
        } finally {
            earnedAt = start + Math.max(0, earnedAt - start) + (clock.getAsLong() - start) * timePerUse;
        }
    }
}
