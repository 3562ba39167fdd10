package io.warpline.service.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.device.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WorkersTest {
    private final Workers workers = new Workers("test");

    @Test
    void threadsAreBoundedAndTenantsTakeTurns() {
        Semaphore begun = new Semaphore(0);
        Semaphore mayEnd = new Semaphore(0);
        for (int thread = 0; thread < Workers.THREADS; thread++) {
            var _ = workers.submit("busy", () -> {
                begun.release();
                mayEnd.acquireUninterruptibly();
                return true;
            });
        }
        begun.acquireUninterruptibly(Workers.THREADS);

        List<String> order = new CopyOnWriteArrayList<>();
        List<CompletableFuture<Boolean>> waiting = Stream.of("busy", "busy", "busy", "other")
                .map(tenant -> workers.submit(tenant, () -> order.add(tenant)))
                .toList();
        mayEnd.release();
        waiting.forEach(Futures::join);
        mayEnd.release(Workers.THREADS);
        assertThat(order).containsExactly("busy", "other", "busy", "busy");
    }

    @Test
    void aWorkerNeverWaitsForAnother() {
        Workers others = new Workers("other");
        List<Thread> threads = workers.call(
                "tenant", () -> List.of(Thread.currentThread(), others.call("tenant", Thread::currentThread)));
        assertThat(threads).containsOnly(threads.getFirst()).doesNotContain(Thread.currentThread());
    }
}
