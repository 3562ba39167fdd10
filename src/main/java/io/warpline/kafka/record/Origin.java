package io.warpline.kafka.record;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/**
 * The record in which a job was first sent.
 *
 * @param replays how often the job has been replayed since
 */
public record Origin(String topic, int partition, long offset, long timestamp, int replays) {
    static final String REPLAYS = "replays";

    private static final String TOPIC = "source-topic";
    public static final String PARTITION = "source-partition";
    public static final String OFFSET = "source-offset";
    private static final String TIMESTAMP = "source-timestamp";

    static final Set<String> HEADERS = Set.of(TOPIC, PARTITION, OFFSET, TIMESTAMP, REPLAYS);

    static Origin of(ConsumerRecord<?, ?> record) {
        return new Origin(record.topic(), record.partition(), record.offset(), record.timestamp(), 0);
    }

    /** Empty unless the headers are all there, and sound. */
    static Optional<Origin> read(UnaryOperator<String> header) {
        try {
            String replays = header.apply(REPLAYS);
            return Optional.of(new Origin(
                    header.apply(TOPIC),
                    Integer.parseInt(header.apply(PARTITION)),
                    Long.parseLong(header.apply(OFFSET)),
                    Long.parseLong(header.apply(TIMESTAMP)),
                    replays.isEmpty() ? 0 : Integer.parseInt(replays)));
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }

    /** The id of a job that names none. It is the same at every delivery of the record. */
    public static String defaultJobId(String topicId, int partition, long offset) {
        return topicId + "-" + partition + "-" + offset;
    }

    Origin replayed() {
        return new Origin(topic, partition, offset, timestamp, replays + 1);
    }

    public List<Header> headers() {
        List<Header> headers = new ArrayList<>(HEADERS.size());
        headers.add(Reply.header(TOPIC, topic));
        headers.add(Reply.header(PARTITION, Integer.toString(partition)));
        headers.add(Reply.header(OFFSET, Long.toString(offset)));
        headers.add(Reply.header(TIMESTAMP, Long.toString(timestamp)));
        if (replays > 0) {
            headers.add(Reply.header(REPLAYS, Integer.toString(replays)));
        }
        return headers;
    }
}
