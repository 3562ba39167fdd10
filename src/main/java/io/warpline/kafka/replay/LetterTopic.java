package io.warpline.kafka.replay;

import static java.util.Objects.requireNonNull;

import io.warpline.kafka.client.Cluster;
import io.warpline.kafka.record.DeadLetter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** One request's view of the dead-letter topic. Letters that arrive after it was opened are not in it. */
final class LetterTopic implements AutoCloseable {
    /** After this a request answers with what it has, and says where to go on. */
    private static final Duration MAX_SCAN_TIME = Duration.ofSeconds(10);

    private static final Duration POLL_TIMEOUT = Duration.ofMillis(200);
    private static final Duration MAX_SILENCE = Duration.ofSeconds(10);

    private final Cluster cluster;
    private final String group;
    private final TopicDescription description;
    private final Map<TopicPartition, Cluster.Extent> extents;
    private final Consumer<byte[], byte[]> reader;
    private final long openedNanos;

    private TopicPartition current;
    private long position;

    LetterTopic(Cluster cluster, String group, TopicDescription description, Map<String, Object> readerSettings) {
        this.cluster = cluster;
        this.group = group;
        this.description = description;
        this.extents = cluster.extents(Cluster.partitionsOf(description));
        this.current = partition(0);
        this.reader = new KafkaConsumer<>(readerSettings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        this.openedNanos = System.nanoTime();
    }

    int partitionCount() {
        return extents.size();
    }

    Cluster.Extent extentOf(int partition) {
        return requireNonNull(extents.get(partition(partition)));
    }

    boolean isOutOfTime() {
        return System.nanoTime() - openedNanos > MAX_SCAN_TIME.toNanos();
    }

    /** As the broker has it now. */
    ReplayLog logOf(int partition) {
        return new ReplayLog(
                cluster.commits(group).get(partition(partition)), Cluster.idOf(description), extentOf(partition));
    }

    void save(int partition, ReplayLog log) {
        cluster.commit(group, partition(partition), log.toCommit());
    }

    void seek(int partition, long offset) {
        current = partition(partition);
        position = Math.max(offset, extentOf(partition).start());
        reader.assign(List.of(current));
        reader.seek(current, position);
    }

    /** The first offset that has not been read. */
    long position() {
        return position;
    }

    /** Empty, with the position at {@code end}, if there is no more below that. */
    Optional<DeadLetter> next(long end) {
        for (long began = System.nanoTime(); position < end; ) {
            ConsumerRecords<byte[], byte[]> poll = reader.poll(POLL_TIMEOUT);
            var next = poll.nextOffsets().get(current);
            if (next != null) {
                position = Math.min(next.offset(), end);
            }
            if (!poll.isEmpty()) {
                return Optional.of(poll.iterator().next())
                        .filter(record -> record.offset() < end)
                        .map(DeadLetter::new);
            }
            if (System.nanoTime() - began > MAX_SILENCE.toNanos()) {
                throw new TimeoutException("No record of " + current + " has arrived.");
            }
        }
        return Optional.empty();
    }

    /** Empty if the topic does not hold it. */
    Optional<DeadLetter> read(LetterId id) {
        if (id.partition() >= partitionCount()
                || id.offset() >= extentOf(id.partition()).end()) {
            return Optional.empty();
        }
        seek(id.partition(), id.offset());
        return next(id.offset() + 1);
    }

    @Override
    public void close() {
        reader.close(CloseOptions.timeout(Duration.ZERO));
    }

    private TopicPartition partition(int index) {
        return new TopicPartition(description.name(), index);
    }
}
