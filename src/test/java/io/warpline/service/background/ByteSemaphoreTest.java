package io.warpline.service.background;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.testing.Server;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ByteSemaphoreTest {
    private final ByteSemaphore semaphore = new ByteSemaphore(1600);

    @Test
    void jobsOnManyThreadsAllGetTheirTurnWithinTheLimit() {
        ByteSemaphore shared = new ByteSemaphore(1000);
        AtomicInteger holders = new AtomicInteger();
        List<Callable<Integer>> threads = Stream.of("a", "a", "a", "b", "b", "c")
                .<Callable<Integer>>map(tenant -> () -> {
                    int most = 0;
                    for (int job = 0; job < 1000; job++) {
                        try (ByteSemaphore.Permit permit = shared.acquire(tenant, 400)) {
                            permit.granted.get(Server.PATIENCE.toSeconds(), TimeUnit.SECONDS);
                            most = Math.max(most, holders.incrementAndGet());
                            LockSupport.parkNanos(1);
                            holders.decrementAndGet();
                        }
                    }
                    return most;
                })
                .toList();
        try (ExecutorService pool = Executors.newCachedThreadPool()) {
            assertThat(threads.stream().map(pool::submit).toList())
                    .allSatisfy(most -> assertThat(most.get()).isBetween(1, 2));
        }
        assertThat(List.of(shared.acquire("a", 500), shared.acquire("b", 500)))
                .allMatch(permit -> permit.granted.isDone());
    }

    @Test
    void aTinyJobDoesNotWaitBehindAnotherTenantsBacklog() {
        List<ByteSemaphore.Permit> backlog = acquire("heavy", 800, 10);

        assertThat(granted(backlog)).isEqualTo(2);
        assertThat(semaphore.acquire("light", 1).granted).isDone();
    }

    @Test
    void roomGoesToTheTenantThatHoldsLeast() {
        List<ByteSemaphore.Permit> backlog = acquire("early", 800, 10);
        List<ByteSemaphore.Permit> later = acquire("late", 800, 2);

        backlog.get(0).close();
        assertThat(List.of(granted(backlog), granted(later))).containsExactly(2L, 1L);
        backlog.get(1).close();
        assertThat(List.of(granted(backlog), granted(later))).containsExactly(3L, 1L);
    }

    @Test
    void aLargeJobIsNotOvertakenForEver() {
        List<ByteSemaphore.Permit> running = acquire("busy", 400, 4);
        ByteSemaphore.Permit large = semaphore.acquire("patient", 5000);
        List<ByteSemaphore.Permit> following = acquire("busy", 400, 4);

        running.subList(0, 3).forEach(ByteSemaphore.Permit::close);

        assertThat(large.granted).isDone();
        assertThat(granted(following)).isZero();
    }

    @Test
    void aJobThatLeavesTheQueueHoldsUpNoOther() {
        acquire("tenant", 1000, 1);
        ByteSemaphore.Permit leaving = semaphore.acquire("tenant", 1000);
        ByteSemaphore.Permit behind = semaphore.acquire("tenant", 500);
        assertThat(behind.granted).isNotDone();

        leaving.close();

        assertThat(behind.granted).isDone();
    }

    @Test
    void theReserveHasALimitToo() {
        acquire("heavy", 800, 3);

        assertThat(granted(Stream.of("a", "b", "c", "d", "e")
                        .map(tenant -> semaphore.acquire(tenant, 100))
                        .toList()))
                .isEqualTo(4);
    }

    private List<ByteSemaphore.Permit> acquire(String tenant, long sizeBytes, int jobs) {
        return Stream.generate(() -> semaphore.acquire(tenant, sizeBytes))
                .limit(jobs)
                .toList();
    }

    private static long granted(List<ByteSemaphore.Permit> permits) {
        return permits.stream().filter(permit -> permit.granted.isDone()).count();
    }
}
