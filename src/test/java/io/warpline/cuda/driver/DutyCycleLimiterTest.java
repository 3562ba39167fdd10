package io.warpline.cuda.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class DutyCycleLimiterTest {
    private static final Duration TASK = Duration.ofMillis(100);

    /** Near the point where {@link System#nanoTime} wraps. */
    private long now = Long.MAX_VALUE - 1;

    private final DutyCycleLimiter dutyCycle = new DutyCycleLimiter(10, Duration.ofSeconds(1), () -> now);

    @Test
    void theAllowanceIsUsedWithoutWaiting() {
        assertThat(timeFor(10)).isEqualTo(TASK.multipliedBy(10));
    }

    @Test
    void anEndlessTaskGetsItsShare() {
        timeFor(20);
        assertThat(timeFor(100)).isEqualTo(TASK.multipliedBy(100 * 10));
    }

    @Test
    void restingEarnsTheAllowanceBackAndNoMore() {
        Duration fresh = timeFor(20);
        now += Duration.ofDays(1).toNanos();
        assertThat(timeFor(20)).isEqualTo(fresh);
    }

    private Duration timeFor(int tasks) {
        long start = now;
        for (int done = 0; done < tasks; done++) {
            now += dutyCycle.delay().toNanos();
            dutyCycle.run(() -> now += TASK.toNanos());
        }
        return Duration.ofNanos(now - start);
    }
}
