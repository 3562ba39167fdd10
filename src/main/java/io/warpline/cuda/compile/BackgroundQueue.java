package io.warpline.cuda.compile;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Work that is wanted and that nobody waits for. Tenants take turns. A tenant's latest request comes first, and its oldest is dropped
 * when it has too many. So what is asked for again and again is done soon, and what was wanted once may never be.
 *
 * @param <K> names a task
 */
final class BackgroundQueue<K> {
    /** With more, the tenant that is furthest from its turn loses its requests. */
    static final int MAX_TENANTS = 64;

    private final Executor threads;
    private final int maxRunning;
    private final int maxWaiting;
    private final Consumer<K> work;

    /** The tenant whose turn it is comes first. No queue is empty. */
    @GuardedBy("this")
    private final SequencedMap<String, SequencedSet<K>> queues = new LinkedHashMap<>();

    @GuardedBy("this")
    private final Set<K> running = new HashSet<>();

    @GuardedBy("this")
    private int workers;

    @GuardedBy("this")
    private boolean isClosed;

    /** {@code maxWaiting} is for each tenant. {@code work} must not throw. */
    BackgroundQueue(Executor threads, int maxRunning, int maxWaiting, Consumer<K> work) {
        this.threads = threads;
        this.maxRunning = maxRunning;
        this.maxWaiting = maxWaiting;
        this.work = work;
    }

    /** Puts these ahead of the tenant's others, in their order. */
    synchronized void request(List<K> tasks, String tenant) {
        for (K task : tasks.subList(0, Math.min(tasks.size(), maxWaiting)).reversed()) {
            if (isClosed || running.contains(task)) {
                continue;
            }
            if (queues.size() == MAX_TENANTS && !queues.containsKey(tenant)) {
                queues.pollLastEntry();
            }
            SequencedSet<K> queue = queues.computeIfAbsent(tenant, _ -> new LinkedHashSet<>());
            queue.addFirst(task);
            if (queue.size() > maxWaiting) {
                queue.removeLast();
            }
            if (workers < maxRunning) {
                workers++;
                threads.execute(this::drain);
            }
        }
    }

    /** Starts nothing more. */
    synchronized void close() {
        isClosed = true;
        queues.clear();
    }

    private void drain() {
        for (K task = next(null); task != null; task = next(task)) {
            work.accept(task);
        }
    }

    private synchronized @Nullable K next(@Nullable K done) {
        running.remove(done);
        Map.Entry<String, SequencedSet<K>> turn = queues.pollFirstEntry();
        if (turn == null) {
            workers--;
            return null;
        }
        K task = turn.getValue().getFirst();
        queues.putLast(turn.getKey(), turn.getValue());
        queues.values().removeIf(queue -> queue.remove(task) && queue.isEmpty());
        running.add(task);
        return task;
    }
}
