package io.warpline.service.admission;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.device.Futures;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * A bounded pool of threads for work that would hold up an event loop. Tenants take turns, a task each.
 *
 * <p>Each task belongs to a request in flight, so the limit on those bounds the queue.
 */
final class Workers {
    /** More than the cores, so that a few long tasks leave room for short ones. */
    static final int THREADS = Math.max(8, 2 * Runtime.getRuntime().availableProcessors());

    private static final Duration IDLE_TIME = Duration.ofMinutes(1);
    private static final ScopedValue<Boolean> IS_WORKER = ScopedValue.newInstance();

    private final ThreadPoolExecutor threads;

    /** The tenant whose turn it is comes first. No queue is empty. */
    @GuardedBy("this")
    private final SequencedMap<String, Queue<Runnable>> queues = new LinkedHashMap<>();

    /** Its threads begin when they are needed and end when they are idle, so it needs no closing. */
    Workers(String name) {
        threads = new ThreadPoolExecutor(
                THREADS,
                THREADS,
                IDLE_TIME.toSeconds(),
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Thread.ofPlatform().daemon().name(name + "-", 0).factory());
        threads.allowCoreThreadTimeOut(true);
    }

    <T> CompletableFuture<T> submit(String tenant, Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> {
            enqueue(tenant, task);
            threads.execute(() -> ScopedValue.where(IS_WORKER, true).run(takeNext()));
        });
    }

    /** Waits for the work. A worker of any pool does it itself, since workers that wait for workers could deadlock. */
    <T> T call(String tenant, Supplier<T> work) {
        return IS_WORKER.isBound() ? work.get() : Futures.join(submit(tenant, work));
    }

    private synchronized void enqueue(String tenant, Runnable task) {
        queues.computeIfAbsent(tenant, _ -> new ArrayDeque<>()).add(task);
    }

    private synchronized Runnable takeNext() {
        Map.Entry<String, Queue<Runnable>> turn = queues.pollFirstEntry();
        Runnable task = turn.getValue().remove();
        if (!turn.getValue().isEmpty()) {
            queues.putLast(turn.getKey(), turn.getValue());
        }
        return task;
    }
}
