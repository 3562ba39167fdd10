package io.warpline.kafka.consumer;

import io.warpline.kafka.record.JobRecord;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Reads records one at a time, where a poll of many would not fit the heap. It has a client of its own, outside the group. */
final class BulkyReader implements AutoCloseable {
    /** A record is held as it is read, as its job's body, and as its dead letter, beside the buffer of other records. */
    static final long MAX_RECORD_BYTES = Runtime.getRuntime().maxMemory() / 8;

    private static final Duration POLL_TIMEOUT = Duration.ofMillis(50);

    /** A partition that brings nothing for so long gives way to the next. */
    private static final Duration MAX_SILENCE = Duration.ofSeconds(5);

    private final Map<String, Object> settings;
    private @Nullable Consumer<ByteBuffer, ByteBuffer> client;
    private @Nullable PartitionState current;
    private long position = -1;
    private long heardNanos;

    BulkyReader(Map<String, Object> readerSettings) {
        settings = new HashMap<>(readerSettings);
        // The broker then sends one batch, so a failure to decompress is known to be that batch's.
        settings.put("max.partition.fetch.bytes", "1");
        settings.put("auto.offset.reset", "none");
    }

    /** Returns what comes next in one of these partitions, if it arrives soon. */
    Optional<Fetched> read(List<PartitionState> bulky) {
        PartitionState state = choose(bulky);
        Consumer<ByteBuffer, ByteBuffer> reader = placedAt(state);
        ConsumerRecords<ByteBuffer, ByteBuffer> poll;
        try {
            poll = reader.poll(POLL_TIMEOUT);
        } catch (OutOfMemoryError e) {
            close();
            return Optional.of(unreadable(state));
        }
        OffsetAndMetadata next = poll.nextOffsets().get(state.partition);
        if (next == null) {
            return Optional.empty();
        }
        position = next.offset();
        heardNanos = System.nanoTime();
        return Optional.of(
                poll.isEmpty()
                        ? new Fetched(state, List.of(), position, null)
                        : withinLimit(state, poll.iterator().next()));
    }

    /** The next read opens another client. */
    @Override
    public void close() {
        if (client != null) {
            client.close(CloseOptions.timeout(Duration.ZERO));
            client = null;
            current = null;
        }
    }

    private PartitionState choose(List<PartitionState> bulky) {
        int index = current == null ? -1 : bulky.indexOf(current);
        boolean staysOn = index >= 0 && System.nanoTime() - heardNanos < MAX_SILENCE.toNanos();
        return bulky.get(staysOn ? index : (index + 1) % bulky.size());
    }

    private Consumer<ByteBuffer, ByteBuffer> placedAt(PartitionState state) {
        if (client == null) {
            client = new KafkaConsumer<>(settings, new ByteBufferDeserializer(), new ByteBufferDeserializer());
        }
        if (!state.equals(current) || position != state.next()) {
            current = state;
            position = state.next();
            heardNanos = System.nanoTime();
            client.assign(List.of(state.partition));
            client.seek(state.partition, position);
        }
        return client;
    }

    private Fetched withinLimit(PartitionState state, ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        long sizeBytes = JobRecord.sizeOf(record);
        if (sizeBytes <= MAX_RECORD_BYTES) {
            return new Fetched(
                    state, List.of(copyOf(record, record.key(), record.value(), record.headers())), position, null);
        }
        boolean isRestSmall = sizeBytes - record.serializedValueSize() <= MAX_RECORD_BYTES;
        return new Fetched(
                state,
                List.of(
                        isRestSmall
                                ? copyOf(record, record.key(), null, record.headers())
                                : copyOf(record, null, null, new RecordHeaders())),
                position,
                tooLarge("The record has " + ByteSizes.describe(sizeBytes) + " once it is decompressed."));
    }

    /** Nothing is known of the record but its place. */
    private static Fetched unreadable(PartitionState state) {
        Runtime jvm = Runtime.getRuntime();
        if (jvm.maxMemory() - jvm.totalMemory() + jvm.freeMemory() < 2 * MAX_RECORD_BYTES) {
            throw new KafkaException("The Java heap is too full to read the next record of " + state.partition + ".");
        }
        long offset = state.next();
        return new Fetched(
                state,
                List.of(new ConsumerRecord<>(state.partition.topic(), state.partition.partition(), offset, null, null)),
                offset + 1,
                tooLarge("The record, or one before it in its compressed batch, is too large to be read."));
    }

    private static Problem tooLarge(String what) {
        return Problem.tooLarge(
                "%s The limit is %s, an eighth of the Java heap (-Xmx). Send large inputs over HTTP, as stored tensors.",
                what, ByteSizes.describe(MAX_RECORD_BYTES));
    }

    private static ConsumerRecord<byte[], byte[]> copyOf(
            ConsumerRecord<?, ?> record, @Nullable ByteBuffer key, @Nullable ByteBuffer value, Headers headers) {
        return new ConsumerRecord<>(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                key == null ? ConsumerRecord.NULL_SIZE : key.remaining(),
                value == null ? ConsumerRecord.NULL_SIZE : value.remaining(),
                Utils.toNullableArray(key),
                Utils.toNullableArray(value),
                headers,
                record.leaderEpoch());
    }
}
