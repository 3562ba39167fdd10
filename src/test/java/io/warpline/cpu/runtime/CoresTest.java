package io.warpline.cpu.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.warpline.work.Slice;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CoresTest {
    private static final int THREADS = 3;
    private static final double LONG_NANOS = 1e6;

    @AutoClose
    private final Cores cores = new Cores(THREADS);

    @ParameterizedTest
    @ValueSource(doubles = {0.1, 500, LONG_NANOS})
    void eachItemRunsOnce(double nanosEach) {
        AtomicIntegerArray runs = new AtomicIntegerArray(10_007);

        cores.run(
                7,
                runs.length(),
                nanosEach,
                () -> (from, to) -> LongStream.range(from, to).forEach(item -> runs.incrementAndGet((int) item)));

        assertThat(IntStream.range(0, runs.length())).allMatch(item -> runs.get(item) == (item < 7 ? 0 : 1));
    }

    @Test
    void aBodyGetsEachOfItsLinesFromStartToEnd() {
        int length = 13;
        AtomicInteger done = new AtomicInteger();
        Loop loop = cores.loopOverLines(10, length, LONG_NANOS, () -> {
            long[] expected = {0};
            return (from, to) -> LongStream.range(from, to).forEach(item -> {
                assertThat(item % length == 0 || item == expected[0]).isTrue();
                expected[0] = item + 1;
                done.incrementAndGet();
            });
        });

        for (int slices : new int[] {3, 40}) {
            done.set(0);
            IntStream.range(0, slices).forEach(index -> loop.run(new Slice(0, index, slices)));
            assertThat(done).hasValue(10 * length);
        }
    }

    @Test
    void shortWorkWakesNobody() {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();

        cores.run(0, 1000, 10, () -> (_, _) -> threads.add(Thread.currentThread()));

        assertThat(threads).containsExactly(Thread.currentThread());
    }

    @Test
    void aCallerDoesNotWaitForHelpersThatAnotherHolds() {
        AtomicInteger held = new AtomicInteger();
        CompletableFuture<Void> release = new CompletableFuture<>();
        CompletableFuture<Void> large = CompletableFuture.runAsync(
                () -> cores.run(0, THREADS, LONG_NANOS, () -> (_, _) -> {
                    held.incrementAndGet();
                    release.join();
                }),
                task -> new Thread(task).start());
        await().until(() -> held.get() == THREADS);
        AtomicInteger done = new AtomicInteger();

        cores.run(0, 100, LONG_NANOS, () -> (from, to) -> done.addAndGet((int) (to - from)));

        assertThat(done).hasValue(100);
        release.complete(null);
        large.join();
    }

    @Test
    void aHelpersFailureReachesTheCaller() {
        Thread caller = Thread.currentThread();
        CompletableFuture<Void> failing = new CompletableFuture<>();

        assertThatThrownBy(() -> cores.run(0, 100, LONG_NANOS, () -> (_, _) -> {
                    if (Thread.currentThread().equals(caller)) {
                        failing.join();
                        return;
                    }
                    failing.complete(null);
                    throw new IllegalStateException("broken");
                }))
                .hasMessage("broken");
    }
}
