package io.warpline.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MergeQueueTest {
    private final MergeQueue<String> queue = new MergeQueue<>();

    @Test
    void takesTheOldestJobWithItsLikeUpToTheCap() {
        add(5, 0, "a1", "b1", "a2", "a3", "b2", "a4");
        assertThat(launches()).containsExactly("a1 a2 a3", "b1 b2", "a4");
    }

    @Test
    void aHigherPriorityGoesFirstAndTakesItsLikeAlong() {
        add(5, 0, "a1", "b1");
        add(6, 1, "b2");
        assertThat(launches()).containsExactly("b2 b1", "a1");
    }

    @Test
    void aJobThatHasWaitedLongEnoughOutranksNewcomers() {
        add(0, 0, "a1");
        add(9, 9 * MergeQueue.PRIORITY_STEP.toNanos() + 1, "b1");
        assertThat(launches()).containsExactly("a1", "b1");
    }

    @Test
    void aRemovedJobNeverRuns() {
        add(5, 0, "a1", "a2");
        assertThat(queue.remove("a1", 'a')).isTrue();
        assertThat(queue.remove("a1", 'a')).isFalse();
        assertThat(launches()).containsExactly("a2");
    }

    /** A job's letter is its signature. */
    private void add(int priority, long arrivalNanos, String... jobs) {
        for (String job : jobs) {
            queue.add(job, job.charAt(0), 3, priority, arrivalNanos);
        }
    }

    private List<String> launches() {
        List<String> launches = new ArrayList<>();
        while (!queue.isEmpty()) {
            launches.add(String.join(" ", queue.take()));
        }
        return launches;
    }
}
