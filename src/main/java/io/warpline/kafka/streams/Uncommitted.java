package io.warpline.kafka.streams;

import io.warpline.kafka.client.Sender;
import io.warpline.problem.Causes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTimestampException;

/** The batches that have run and are with the writer. If one is not committed, it and all later ones are undone. It belongs to the consumer's thread. */
final class Uncommitted {
    /** Hears whether records are getting through. */
    interface Listener {
        void committed();

        /** Its records are back in their partitions, and trying them again at once would not help. */
        void stalled(Throwable cause);
    }

    private final TransactionWriter writer;
    private final BatchSize size;
    private final Duration transactionTimeout;
    private final Listener listener;
    private final Deque<Delivery> deliveries = new ArrayDeque<>();
    private long recordCount;
    private long sizeBytes;

    Uncommitted(TransactionWriter writer, BatchSize size, Duration transactionTimeout, Listener listener) {
        this.writer = writer;
        this.size = size;
        this.transactionTimeout = transactionTimeout;
        this.listener = listener;
    }

    boolean isEmpty() {
        return deliveries.isEmpty();
    }

    boolean hasRoom(long maxBytes) {
        return size.hasRoomBeside(deliveries.size(), recordCount) && sizeBytes < maxBytes;
    }

    void add(Delivery delivery) {
        deliveries.add(delivery);
        recordCount += delivery.recordCount();
        sizeBytes += delivery.sizeBytes();
        writer.add(delivery);
    }

    /** Takes up the writer's outcomes, and waits so long for the first. Throws if the state in memory can no longer be trusted. */
    void settle(Duration patience) {
        for (var outcome = writer.nextOutcome(patience); outcome != null; outcome = writer.nextOutcome(Duration.ZERO)) {
            switch (outcome) {
                case TransactionWriter.Committed committed -> forget(committed);
                case TransactionWriter.Failed failed -> undo(failed);
            }
        }
    }

    /** Waits until none is left, and says whether that took no longer than a transaction may. */
    boolean drain() {
        long endNanos = System.nanoTime() + transactionTimeout.toNanos();
        while (!isEmpty() && endNanos - System.nanoTime() > 0) {
            settle(Duration.ofNanos(endNanos - System.nanoTime()));
        }
        return isEmpty();
    }

    private void forget(TransactionWriter.Committed committed) {
        int largest = 0;
        boolean isQuick = committed.took().compareTo(transactionTimeout.dividedBy(4)) < 0;
        for (int count = 0; count < committed.batches(); count++) {
            Delivery delivery = deliveries.remove();
            recordCount -= delivery.recordCount();
            sizeBytes -= delivery.sizeBytes();
            largest = Math.max(largest, delivery.recordCount());
            isQuick &= !delivery.wasSlow;
        }
        if (isQuick) {
            size.grow(largest);
        } else if (committed.took().compareTo(transactionTimeout.dividedBy(2)) > 0) {
            size.shrink(largest);
        }
        if (largest > 0) {
            listener.committed();
        }
    }

    private void undo(TransactionWriter.Failed failed) {
        List<Delivery> written = deliveries.stream().limit(failed.batches()).toList();
        int records = written.stream().mapToInt(Delivery::recordCount).sum();
        Throwable cause = failed.cause();
        // The group has rebalanced, which says nothing about the batch.
        boolean isOvertaken = ExceptionUtils.indexOfType(cause, CommitFailedException.class) >= 0;
        if (!isOvertaken) {
            size.shrink(records);
        }
        if (!failed.isAborted()) {
            throw new KafkaException(cause);
        }
        deliveries.reversed().forEach(Delivery::undo);
        deliveries.clear();
        recordCount = 0;
        sizeBytes = 0;
        writer.resume();
        if (isOvertaken || (isRefusal(cause) && records > 1)) {
            return;
        }
        boolean isTraced = isRefusal(cause) && written.size() == 1 && records == 1;
        if (!isTraced || !written.getFirst().askLess(Causes.reasonOf(cause))) {
            listener.stalled(cause);
        }
    }

    /** Whether a topic takes records, but not one of these. A result has its record's timestamp, so that can be at fault too. */
    private static boolean isRefusal(Throwable cause) {
        return ExceptionUtils.getThrowableList(cause).stream()
                .anyMatch(failure -> Sender.isAboutRecord(failure) || failure instanceof InvalidTimestampException);
    }
}
