package io.warpline.kafka.replay;

import static java.util.Objects.requireNonNull;

import io.warpline.kafka.client.Cluster;
import io.warpline.kafka.record.DeadLetter;
import java.time.Duration;
import java.util.HashMap;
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

/**
 * One request's view of the dead-letter topic. Letters that arrive after it was opened are not in it, nor are those of other tenants'
 * streams. Streams write in transactions, so some offsets hold no letter, and a partition ends where its first open transaction begins.
 */
final class LetterTopic implements AutoCloseable {
    /** After this a request answers with what it has, and says where to go on. */
    private static final Duration MAX_SCAN_TIME = Duration.ofSeconds(10);

    private static final Duration POLL_TIMEOUT = Duration.ofMillis(200);
    private static final Duration MAX_SILENCE = Duration.ofSeconds(10);

    private final Cluster cluster;
    private final String group;
    private final TopicDescription description;
    private final String tenant;
    private final Map<TopicPartition, Cluster.Extent> extents;
    private final Map<TopicPartition, Long> settledEnds;
    private final Consumer<byte[], byte[]> reader;
    private final long openedNanos;

    private TopicPartition current;
    private long position;

    LetterTopic(
            Cluster cluster,
            String group,
            TopicDescription description,
            String tenant,
            Map<String, Object> readerSettings) {
        this.cluster = cluster;
        this.group = group;
        this.description = description;
        this.tenant = tenant;
        this.extents = cluster.extents(Cluster.partitionsOf(description));
        this.current = partition(0);
        Map<String, Object> settings = new HashMap<>(readerSettings);
        // The operator's choice is about the jobs. A letter of an aborted transaction is written again.
        settings.put("isolation.level", "read_committed");
        this.reader = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        try {
            this.settledEnds = reader.endOffsets(extents.keySet(), MAX_SILENCE);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        this.openedNanos = System.nanoTime();
    }

    int partitionCount() {
        return extents.size();
    }

    /** What lies below it can be read without waiting for a transaction. */
    long endOf(int partition) {
        return Math.min(extentOf(partition).end(), requireNonNull(settledEnds.get(partition(partition))));
    }

    /** Whether the topic has this offset, but cannot say yet whether a letter is there. */
    boolean isUnsettled(LetterId id) {
        return id.partition() < partitionCount()
                && id.offset() >= endOf(id.partition())
                && id.offset() < extentOf(id.partition()).end();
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

    /** Moves the position on, up to {@code end}. Empty if what it passes holds no letter of this view. */
    Optional<DeadLetter> next(long end) {
        long from = position;
        for (long began = System.nanoTime(); position == from && position < end; ) {
            ConsumerRecords<byte[], byte[]> poll = reader.poll(POLL_TIMEOUT);
            var next = poll.nextOffsets().get(current);
            if (next != null) {
                position = Math.min(next.offset(), end);
            }
            if (!poll.isEmpty()) {
                return Optional.of(poll.iterator().next())
                        .filter(record -> record.offset() < end)
                        .map(DeadLetter::new)
                        .filter(letter -> letter.isVisibleTo(tenant));
            }
            if (position == from && System.nanoTime() - began > MAX_SILENCE.toNanos()) {
                throw new TimeoutException("No record of " + current + " has arrived.");
            }
        }
        return Optional.empty();
    }

    /** Empty if the view does not hold it. */
    Optional<DeadLetter> read(LetterId id) {
        if (id.partition() >= partitionCount() || id.offset() >= endOf(id.partition())) {
            return Optional.empty();
        }
        seek(id.partition(), id.offset());
        return next(id.offset() + 1);
    }

    @Override
    public void close() {
        reader.close(CloseOptions.timeout(Duration.ZERO));
    }

    private Cluster.Extent extentOf(int partition) {
        return requireNonNull(extents.get(partition(partition)));
    }

    private TopicPartition partition(int index) {
        return new TopicPartition(description.name(), index);
    }
}
