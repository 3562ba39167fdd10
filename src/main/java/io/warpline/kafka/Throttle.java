package io.warpline.kafka;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.smallrye.reactive.messaging.kafka.KafkaConsumer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Pauses the consumer while too many bytes of records are unanswered, or while it is told to. A paused consumer stays in its group. */
final class Throttle {
    private final KafkaConsumer<?, ?> consumer;
    private final long limitBytes;
    private final AtomicLong heldBytes = new AtomicLong();
    private volatile boolean isFull;

    @GuardedBy("this")
    private boolean isHalted;

    @GuardedBy("this")
    private boolean isPaused;

    /** The connector loses a pause that overtakes a resumption, so each waits for the one before. */
    @GuardedBy("this")
    private CompletableFuture<?> lastOrder = CompletableFuture.completedFuture(true);

    Throttle(KafkaConsumer<?, ?> consumer, long limitBytes) {
        this.consumer = consumer;
        this.limitBytes = limitBytes;
    }

    /** Takes a negative number for records that are done with. */
    void add(long sizeBytes) {
        heldBytes.addAndGet(sizeBytes);
        while (shouldBeFull() != isFull) {
            adjust();
        }
    }

    synchronized void halt(boolean halted) {
        isHalted = halted;
        adjust();
    }

    long heldBytes() {
        return heldBytes.get();
    }

    private boolean shouldBeFull() {
        return heldBytes.get() > (isFull ? limitBytes / 2 : limitBytes);
    }

    private synchronized void adjust() {
        isFull = shouldBeFull();
        boolean pause = isFull || isHalted;
        if (pause != isPaused) {
            isPaused = pause;
            lastOrder = lastOrder.thenCompose(_ -> (pause ? consumer.pause().replaceWithVoid() : consumer.resume())
                    .onFailure()
                    .recoverWithNull()
                    .subscribeAsCompletionStage());
        }
    }
}
