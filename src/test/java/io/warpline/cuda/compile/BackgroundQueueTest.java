package io.warpline.cuda.compile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackgroundQueueTest {
    private final List<Runnable> threads = new ArrayList<>();
    private final List<String> done = new ArrayList<>();
    private final BackgroundQueue<String> queue = new BackgroundQueue<>(threads::add, 2, 3, done::add);

    @Test
    void tenantsTakeTurnsAndWhatTwoWantIsDoneOnce() {
        queue.request(List.of("a1", "a2", "shared"), "early");
        queue.request(List.of("shared", "b1"), "late");

        assertThat(threads).hasSize(2);
        assertThat(runAll()).containsExactly("a1", "shared", "a2", "b1");
    }

    @Test
    void theLatestRequestComesFirstAndTheOldestIsDropped() {
        Stream.of("again", "once1", "once2", "again", "once3").forEach(task -> queue.request(List.of(task), "tenant"));

        assertThat(runAll()).containsExactly("once3", "again", "once2");
    }

    @Test
    void whatALongRequestLostIsDoneWhenItIsAskedForAgain() {
        queue.request(List.of("1", "2", "3", "4"), "tenant");
        assertThat(runAll()).containsExactly("1", "2", "3");

        queue.request(List.of("4"), "tenant");

        assertThat(runAll()).endsWith("4");
    }

    @Test
    void theTenantsThatWaitAreBounded() {
        IntStream.range(0, 1000).forEach(number -> queue.request(List.of("task" + number), "tenant" + number));

        assertThat(runAll()).hasSize(BackgroundQueue.MAX_TENANTS).startsWith("task0");
    }

    @Test
    void nothingStartsAfterClosing() {
        queue.request(List.of("before"), "tenant");
        queue.close();
        queue.request(List.of("after"), "tenant");

        assertThat(runAll()).isEmpty();
    }

    private List<String> runAll() {
        threads.forEach(Runnable::run);
        threads.clear();
        return done;
    }
}
