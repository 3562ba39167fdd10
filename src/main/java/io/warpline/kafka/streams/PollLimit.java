package io.warpline.kafka.streams;

import io.warpline.kafka.record.JobRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Ends a poll once its records have so many bytes. Kafka's client limits a poll by the number of records and a fetch by its compressed
 * size, so a few kilobytes could fill the heap. When a record is refused it returns those before it, and offers that one again next time.
 *
 * <p>One instance reads both keys and values. The client does not show it a record that has neither.
 */
final class PollLimit implements Deserializer<byte[]> {
    private long leftBytes;

    /** Of the record that was last let in. */
    private @Nullable Headers admitted;

    /** The first record always passes. */
    void beginPoll(long maxBytes) {
        leftBytes = maxBytes;
        admitted = null;
    }

    @Override
    public byte[] deserialize(String topic, byte[] data) {
        leftBytes -= data.length;
        return data;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A record's key and value come with the same object.
    public byte[] deserialize(String topic, Headers headers, byte[] data) {
        if (headers != admitted) {
            if (leftBytes < 0) {
                throw new SerializationException("The poll is full.");
            }
            admitted = headers;
            leftBytes -= JobRecord.sizeOf(headers);
        }
        return deserialize(topic, data);
    }
}
