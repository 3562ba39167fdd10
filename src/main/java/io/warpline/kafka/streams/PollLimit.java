package io.warpline.kafka.streams;

import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;

/**
 * Ends a poll once its values have so many bytes. Kafka's client limits a poll by the number of records and a fetch by its compressed
 * size, so a few kilobytes could fill the heap. When a value is refused it returns those before it, and offers that one again next time.
 */
final class PollLimit implements Deserializer<byte[]> {
    private long leftBytes;

    /** The first value always passes. */
    void beginPoll(long maxBytes) {
        leftBytes = maxBytes;
    }

    @Override
    public byte[] deserialize(String topic, byte[] value) {
        if (leftBytes < 0) {
            throw new SerializationException("The poll is full.");
        }
        leftBytes -= value.length;
        return value;
    }
}
