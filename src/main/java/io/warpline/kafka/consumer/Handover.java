package io.warpline.kafka.consumer;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.TopicPartition;

/** What a consumer has learnt that its successors in this process need. */
final class Handover {
    volatile boolean wasTopicRemade;

    /** Offsets that left the log before they were consumed. */
    final AtomicLong deletedRecords = new AtomicLong();

    private final Map<TopicPartition, Long> bulkyUntil = new ConcurrentHashMap<>();

    /** Notes that a poll of many records may not fit the heap, before this offset. */
    void markBulky(TopicPartition partition, long untilOffset) {
        bulkyUntil.merge(partition, untilOffset, Math::max);
    }

    /** Nothing is known of the records from the log's end on. */
    void limitTo(TopicPartition partition, long endOffset) {
        bulkyUntil.computeIfPresent(partition, (_, until) -> Math.min(until, endOffset));
    }

    boolean isBulky(PartitionState state) {
        Long until = bulkyUntil.get(state.partition);
        return until != null && state.next() < until;
    }
}
