package io.warpline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.wire.Heading;
import io.warpline.wire.Query;
import io.warpline.wire.TraceContext;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A consumed record, read as a job. Anything in it may be missing or broken. */
final class JobRecord {
    /** Stands for what a record costs besides its bytes. */
    private static final int OVERHEAD_BYTES = 512;

    /** SmallRye's names, then Spring's. */
    private static final List<String> REPLY_TOPIC = List.of("reply_topic", "kafka_replytopic");

    private static final List<String> REPLY_PARTITION = List.of("reply_partition", "kafka_replypartition");
    private static final Set<String> PASSED_ON =
            Set.of("reply_correlation_id", "kafka_correlationid", "traceparent", "tracestate");

    /** @param partition null for any */
    record Address(String topic, @Nullable Integer partition) {}

    final ConsumerRecord<byte[], byte[]> record;

    /** Derived from where the record lies. */
    final String id;

    /** The last value of each, by its name in lower case. */
    private final Map<String, byte[]> headers = new HashMap<>();

    private final List<Header> passedOn = new ArrayList<>();

    JobRecord(ConsumerRecord<byte[], byte[]> record, String id) {
        this.record = record;
        this.id = id;
        for (Header header : record.headers()) {
            String name = Names.lower(header.key());
            headers.put(name, Objects.requireNonNullElseGet(header.value(), () -> new byte[0]));
            if (name.startsWith("x-") || PASSED_ON.contains(name)) {
                passedOn.add(header);
            }
        }
    }

    static long sizeOf(ConsumerRecord<byte[], byte[]> record) {
        long sizeBytes = (long) OVERHEAD_BYTES + record.serializedKeySize() + record.serializedValueSize();
        for (Header header : record.headers()) {
            sizeBytes += header.key().length() + (header.value() == null ? 0 : header.value().length);
        }
        return sizeBytes;
    }

    /** What its client knows it by. */
    String label() {
        String given = text("job-id");
        return given.isEmpty() ? id : given;
    }

    byte[] body() {
        return Objects.requireNonNullElseGet(record.value(), () -> new byte[0]);
    }

    String encoding() {
        return text("content-encoding");
    }

    /** Throws a {@link Problem} if the query cannot be read. */
    Heading heading() {
        String[] op = text("op").strip().split("\\?", 2);
        return new Heading(
                op.length == 1 && op[0].isEmpty() ? null : op[0],
                Query.parse(op.length == 1 ? null : op[1]),
                text("content-type"),
                text("accept"));
    }

    @Nullable
    TraceContext trace() {
        return TraceContext.from(this::text);
    }

    /** The headers that its result has too. */
    List<Header> passedOn() {
        return passedOn;
    }

    /** Where it asks to be answered. Throws a {@link Problem} if that is broken or not allowed. */
    Optional<Address> replyAddress(KafkaOptions options) {
        return anyOf(REPLY_TOPIC).map(name -> {
            String topic = new String(name, UTF_8);
            if (!options.allowsRepliesOn(topic)) {
                throw Problem.invalid(
                        "The reply topic %s is not among those allowed (WARPLINE_KAFKA_REPLY_TOPICS).",
                        Problem.quote(topic));
            }
            return new Address(
                    topic, anyOf(REPLY_PARTITION).map(JobRecord::partitionIn).orElse(null));
        });
    }

    private static int partitionIn(byte[] value) {
        if (value.length != Integer.BYTES || value[0] < 0) {
            throw Problem.invalid("The reply partition must be a number from 0, as four bytes with the highest first.");
        }
        return ByteBuffer.wrap(value).getInt();
    }

    private Optional<byte[]> anyOf(List<String> names) {
        for (String name : names) {
            if (headers.containsKey(name)) {
                return Optional.of(headers.get(name));
            }
        }
        return Optional.empty();
    }

    private String text(String name) {
        byte[] value = headers.get(name);
        return value == null ? "" : new String(value, UTF_8);
    }
}
