package io.warpline.kafka.consumer;

import static java.util.Objects.requireNonNull;

import io.warpline.kafka.record.JobRecord;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Sees two things that Kafka's client does not tell. It limits a poll by the number of records, and a fetch by its compressed
 * size, so a few kilobytes can fill the heap. And it follows a topic's name to a new topic, without moving its offsets.
 */
public final class PollWatch {
    private static final String SETTING = "warpline.poll.watch";

    /** In place of a key or a value for which a poll had no room. */
    private static final byte[] DROPPED = new byte[0];

    private final long maxPollBytes;
    private final AtomicBoolean hasNewMetadata = new AtomicBoolean();
    private long pollBytes;

    PollWatch(long maxPollBytes) {
        this.maxPollBytes = maxPollBytes;
    }

    /** Returns a consumer's settings, with the hooks added. */
    Map<String, Object> installIn(Map<String, Object> settings) {
        settings.put(SETTING, this);
        settings.put("key.deserializer", Hook.class.getName());
        settings.put("value.deserializer", Hook.class.getName());
        settings.merge(
                "interceptor.classes",
                Hook.class.getName(),
                (given, own) -> given.toString().isBlank() ? own : given + "," + own);
        return settings;
    }

    void beginPoll() {
        pollBytes = 0;
    }

    boolean hasDropped() {
        return pollBytes > maxPollBytes;
    }

    @SuppressWarnings("ReferenceEquality") // An empty value that was sent is another array.
    static boolean isDropped(ConsumerRecord<byte[], byte[]> record) {
        return record.key() == DROPPED || record.value() == DROPPED;
    }

    /** Whether the topic may have changed since this was last asked. A client fetches from a new topic only after new metadata. */
    boolean takeDoubt() {
        return hasNewMetadata.getAndSet(false);
    }

    void raiseDoubt() {
        hasNewMetadata.set(true);
    }

    private byte[] admit(Headers headers, byte[] data, boolean isKey) {
        pollBytes += data.length;
        if (!isKey) {
            pollBytes += JobRecord.sizeOf(headers);
        }
        if (!hasDropped()) {
            return data;
        }
        for (Iterator<Header> all = headers.iterator(); all.hasNext(); all.remove()) {
            var _ = all.next();
        }
        return DROPPED;
    }

    /** Kafka makes these by their name. One is an interceptor because the connector hides deserializers from changes of metadata. */
    public static final class Hook
            implements Deserializer<byte[]>, ConsumerInterceptor<Object, Object>, ClusterResourceListener {
        private volatile @Nullable PollWatch watch;
        private boolean isKey;

        @Override
        public void configure(Map<String, ?> settings) {
            watch = (PollWatch) settings.get(SETTING);
        }

        @Override
        public void configure(Map<String, ?> settings, boolean forKeys) {
            configure(settings);
            isKey = forKeys;
        }

        @Override
        public byte[] deserialize(String topic, byte[] data) {
            return data;
        }

        @Override
        public byte[] deserialize(String topic, Headers headers, byte[] data) {
            return requireNonNull(watch).admit(headers, data, isKey);
        }

        @Override
        public void onUpdate(ClusterResource cluster) {
            requireNonNull(watch).raiseDoubt();
        }

        @Override
        public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
            return records;
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void close() {}
    }
}
