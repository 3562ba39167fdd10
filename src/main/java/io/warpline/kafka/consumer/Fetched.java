package io.warpline.kafka.consumer;

import io.warpline.problem.Problem;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * What one poll brought of one partition.
 *
 * @param position where the next poll begins
 * @param refusal why the records came without their values, if they did
 */
record Fetched(
        PartitionState state,
        List<ConsumerRecord<byte[], byte[]>> records,
        long position,
        @Nullable Problem refusal,
        Instant consumedAt) {
    Fetched(
            PartitionState state,
            List<ConsumerRecord<byte[], byte[]>> records,
            long position,
            @Nullable Problem refusal) {
        this(state, records, position, refusal, Instant.now());
    }

    boolean beginsWithSuspect() {
        return state.isSuspect(records.getFirst().offset());
    }
}
