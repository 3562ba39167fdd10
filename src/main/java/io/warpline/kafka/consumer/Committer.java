package io.warpline.kafka.consumer;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Commits one consumer's progress, every so often and on request. One commit is under way at a time. */
final class Committer {
    private static final Duration PERIOD = Duration.ofMillis(200);

    /** The polling thread takes longer over a request only when the broker is away. */
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);

    /** How far the commits of all partitions reach ahead. More means fewer waits for one, and more suspects after a crash. */
    private static final int LEAD_RECORDS = 2048;

    private static final int MIN_LEAD_RECORDS = 64;

    private final AtomicReference<@Nullable CompletableFuture<Boolean>> request = new AtomicReference<>();
    private boolean isUnderWay;
    private long lastNanos = System.nanoTime();
    private @Nullable RuntimeException refusal;

    /** For the dispatcher's thread. Returns whether the broker has the partitions' states as they are now. */
    boolean commit() {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        request.set(done);
        return done.completeOnTimeout(false, REQUEST_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    /** For the polling thread, which it does not block. Throws if the last commit failed for a reason that time does not mend. */
    void commitIfDue(Consumer<?, ?> consumer, Collection<PartitionState> states) {
        RuntimeException failure = refusal;
        if (failure != null) {
            refusal = null;
            throw failure;
        }
        if (isUnderWay || (request.get() == null && System.nanoTime() - lastNanos < PERIOD.toNanos())) {
            return;
        }
        lastNanos = System.nanoTime();
        CompletableFuture<Boolean> requested = request.getAndSet(null);
        CompletableFuture<Boolean> done = requested == null ? new CompletableFuture<>() : requested;
        long lead = Math.max(MIN_LEAD_RECORDS, LEAD_RECORDS / Math.max(1, states.size()));
        Map<PartitionState, OffsetAndMetadata> due = new HashMap<>();
        states.forEach(state -> state.progress(lead).ifPresent(commit -> due.put(state, commit)));
        if (due.isEmpty()) {
            done.complete(true);
            return;
        }
        consumer.commitAsync(
                due.entrySet().stream()
                        .collect(Collectors.toMap(entry -> entry.getKey().partition, Map.Entry::getValue)),
                (_, cause) -> {
                    if (cause == null) {
                        due.forEach(PartitionState::confirm);
                    } else if (cause instanceof RuntimeException refused && !isRetryable(refused)) {
                        refusal = refused;
                    }
                    isUnderWay = false;
                    done.complete(cause == null);
                });
        isUnderWay = true;
    }

    private static boolean isRetryable(RuntimeException failure) {
        return failure instanceof RetriableException
                || failure instanceof RebalanceInProgressException
                || failure instanceof CommitFailedException;
    }
}
