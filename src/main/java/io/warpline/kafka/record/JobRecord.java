package io.warpline.kafka.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.job.TraceContext;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.wire.JobHeaders;
import io.warpline.wire.Query;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** A consumed record, read as a job. Anything in it may be missing or broken. */
public final class JobRecord {
    /** Stands for what a record costs besides its bytes. */
    private static final int OVERHEAD_BYTES = 512;

    /** SmallRye's names, then Spring's. */
    private static final List<String> REPLY_TOPIC = List.of("reply_topic", "kafka_replytopic");

    private static final List<String> REPLY_PARTITION = List.of("reply_partition", "kafka_replypartition");
    private static final Set<String> PASSED_ON =
            Set.of("reply_correlation_id", "kafka_correlationid", "traceparent", "tracestate");

    /** Where a job asks to be answered. A null partition stands for any. */
    public record Address(String topic, @Nullable Integer partition) {}

    public final ConsumerRecord<byte[], byte[]> record;

    /** Derived from where the record lies. */
    public final String id;

    /** Why it was read without its value, if it was. */
    private final @Nullable Problem refusal;

    /** The last value of each, by its name in lower case. */
    private final Map<String, byte[]> headers = new HashMap<>();

    private final List<Header> passedOn = new ArrayList<>();

    public JobRecord(ConsumerRecord<byte[], byte[]> record, String id, @Nullable Problem refusal) {
        this.record = record;
        this.id = id;
        this.refusal = refusal;
        for (Header header : record.headers()) {
            String name = Names.lower(header.key());
            headers.put(name, Objects.requireNonNullElseGet(header.value(), () -> new byte[0]));
            if (name.startsWith("x-") || PASSED_ON.contains(name)) {
                passedOn.add(header);
            }
        }
    }

    public static long sizeOf(ConsumerRecord<?, ?> record) {
        return sizeOf(record.headers()) + OVERHEAD_BYTES + record.serializedKeySize() + record.serializedValueSize();
    }

    public static long sizeOf(Headers headers) {
        long sizeBytes = 0;
        for (Header header : headers) {
            sizeBytes += header.key().length() + (header.value() == null ? 0 : header.value().length);
        }
        return sizeBytes;
    }

    /** What its client knows it by. */
    public String label() {
        String given = text("job-id");
        return given.isEmpty() ? id : given;
    }

    public byte[] body() {
        return Objects.requireNonNullElseGet(record.value(), () -> new byte[0]);
    }

    public String encoding() {
        return text("content-encoding");
    }

    /** Throws a {@link Problem} if the record or its query cannot be read. */
    public JobHeaders jobHeaders() {
        if (refusal != null) {
            throw refusal;
        }
        String[] op = text("op").strip().split("\\?", 2);
        return new JobHeaders(
                op.length == 1 && op[0].isEmpty() ? null : op[0],
                Query.parse(op.length == 1 ? null : op[1]),
                text("content-type"),
                text("accept"),
                false);
    }

    public @Nullable TraceContext trace() {
        return TraceContext.from(this::text);
    }

    /** Whether it has the value that it was sent with. */
    public boolean isWhole() {
        return refusal == null;
    }

    /** Where the job was first sent, which for a replay is not this record. */
    public Origin origin() {
        return text(Origin.REPLAYS).isEmpty()
                ? Origin.of(record)
                : Origin.read(this::text).orElseGet(() -> Origin.of(record));
    }

    /** The headers that its result has too. */
    public List<Header> passedOn() {
        return passedOn;
    }

    /** Where it asks to be answered. Throws a {@link Problem} if that is broken or not allowed. */
    public Optional<Address> replyAddress(Predicate<String> isAllowed) {
        return anyOf(REPLY_TOPIC).map(name -> {
            String topic = new String(name, UTF_8);
            if (!isAllowed.test(topic)) {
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

    /** Empty if there is no such header. */
    String text(String name) {
        byte[] value = headers.get(name);
        return value == null ? "" : new String(value, UTF_8);
    }
}
