package io.warpline.cuda.driver;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.problem.Problem;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Slow tasks that jobs wait for, such as compiling. Tenants take turns, a task each. One that several tenants want is done once, in
 * the first turn that any of them gets.
 *
 * @param <K> names a task
 * @param <V> what it makes
 */
public final class FairExecutor<K, V> {

    /** This many tenants may each have their most waiting. */
    private static final int MAX_FULL_TENANTS = 16;

    private final Executor threads;
    private final int maxWaiting;
    private final Supplier<Problem> refusal;
    private final Function<K, V> work;

    /** Those that wait or run. */
    @GuardedBy("this")
    private final Map<K, CompletableFuture<V>> open = new HashMap<>();

    @GuardedBy("this")
    private final Set<K> waiting = new HashSet<>();

    /** The tenant whose turn it is comes first. No queue is empty. */
    @GuardedBy("this")
    private final SequencedMap<String, SequencedSet<K>> queues = new LinkedHashMap<>();

    /** A tenant that has {@code maxWaiting} tasks waiting gets the refusal. */
    public FairExecutor(Executor threads, int maxWaiting, Supplier<Problem> refusal, Function<K, V> work) {
        this.threads = threads;
        this.maxWaiting = maxWaiting;
        this.refusal = refusal;
        this.work = work;
    }

    public CompletableFuture<V> submit(K task, String tenant) {
        CompletableFuture<V> result = new CompletableFuture<>();
        synchronized (this) {
            CompletableFuture<V> known = open.get(task);
            if (known != null) {
                if (waiting.contains(task)) {
                    queueOf(tenant).add(task);
                }
                return known;
            }
            SequencedSet<K> own = queues.get(tenant);
            if ((own != null && own.size() >= maxWaiting) || waiting.size() >= MAX_FULL_TENANTS * maxWaiting) {
                return CompletableFuture.failedFuture(refusal.get());
            }
            open.put(task, result);
            waiting.add(task);
            queueOf(tenant).add(task);
        }
        threads.execute(this::runNext);
        return result;
    }

    @GuardedBy("this")
    private SequencedSet<K> queueOf(String tenant) {
        return queues.computeIfAbsent(tenant, _ -> new LinkedHashSet<>());
    }

    private void runNext() {
        K task = takeNext();
        try {
            V made = work.apply(task);
            close(task).complete(made);
        } catch (RuntimeException | Error e) {
            close(task).completeExceptionally(e);
        }
    }

    private synchronized K takeNext() {
        Map.Entry<String, SequencedSet<K>> turn = queues.pollFirstEntry();
        K task = turn.getValue().getFirst();
        queues.putLast(turn.getKey(), turn.getValue());
        queues.values().removeIf(queue -> queue.remove(task) && queue.isEmpty());
        waiting.remove(task);
        return task;
    }

    private synchronized CompletableFuture<V> close(K task) {
        return requireNonNull(open.remove(task));
    }
}
