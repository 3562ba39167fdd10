package io.warpline.cuda;

import java.time.Duration;
import java.util.function.LongSupplier;

/** Holds a chore that stalls others to a share of the time, once it has used up an allowance. For one thread. */
final class Ration {
    private final int timePerUse;
    private final long allowanceNanos;
    private final LongSupplier clock;

    /** When the time used so far will have been earned back. */
    private long earnedAt;

    /** The chore may use one part in {@code timePerUse}, and save up to {@code allowance}. The clock counts nanoseconds. */
    Ration(int timePerUse, Duration allowance, LongSupplier clock) {
        this.timePerUse = timePerUse;
        this.allowanceNanos = allowance.toNanos();
        this.clock = clock;
        this.earnedAt = clock.getAsLong();
    }

    /** How long to wait before the next run. */
    Duration delay() {
        return Duration.ofNanos(Math.max(0, earnedAt - clock.getAsLong() - allowanceNanos * timePerUse));
    }

    void run(Runnable chore) {
        long start = clock.getAsLong();
        try {
            chore.run();
        } finally {
            earnedAt = start + Math.max(0, earnedAt - start) + (clock.getAsLong() - start) * timePerUse;
        }
    }
}
