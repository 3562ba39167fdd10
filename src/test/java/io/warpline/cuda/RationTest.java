package io.warpline.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class RationTest {
    private static final Duration CHORE = Duration.ofMillis(100);

    /** Near the point where {@link System#nanoTime} wraps. */
    private long now = Long.MAX_VALUE - 1;

    private final Ration ration = new Ration(10, Duration.ofSeconds(1), () -> now);

    @Test
    void theAllowanceIsUsedWithoutWaiting() {
        assertThat(timeFor(10)).isEqualTo(CHORE.multipliedBy(10));
    }

    @Test
    void anEndlessChoreGetsItsShare() {
        timeFor(20);
        assertThat(timeFor(100)).isEqualTo(CHORE.multipliedBy(100 * 10));
    }

    @Test
    void restingEarnsTheAllowanceBackAndNoMore() {
        Duration fresh = timeFor(20);
        now += Duration.ofDays(1).toNanos();
        assertThat(timeFor(20)).isEqualTo(fresh);
    }

    private Duration timeFor(int chores) {
        long start = now;
        for (int done = 0; done < chores; done++) {
            now += ration.delay().toNanos();
            ration.run(() -> now += CHORE.toNanos());
        }
        return Duration.ofNanos(now - start);
    }
}
