package io.warpline.kafka.streams;

import static java.util.Objects.requireNonNull;

import io.warpline.kafka.client.Cluster;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.registry.SavedStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a partition goes on, and reads its keys' state from the changelog. It has a thread and a consumer of its own, so however
 * long it takes, the other partitions keep running.
 */
final class Restore implements Callable<Restore.Place> {
    private static final Duration POLL_TIME = Duration.ofMillis(100);

    /** Longer than the brokers take to abort the transaction of a replica that has died. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /** {@code isCommitted} is whether the group has that offset already. */
    record Place(long offset, long clockMillis, boolean isCommitted, long missedRecords) {}

    private final StreamRunner stream;
    private final Source source;
    private final SourcePartition partition;

    Restore(StreamRunner stream, Source source, SourcePartition partition) {
        this.stream = stream;
        this.source = source;
        this.partition = partition;
    }

    @Override
    public Place call() {
        TopicPartition id = partition.id;
        StreamTopics topics = stream.topics;
        SavedStream saved = stream.current();
        // A topic that is made anew, or gains partitions, starts a rebalance. The loop then ends, since its source is
        // no longer the one described.
        if (saved == null || !topics.describe(saved).equals(source)) {
            throw new CancellationException();
        }
        KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                stream.context.settings().streamRestorer(topics.changelog + "-" + id.partition(), topics.group),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        try {
            // This waits until the last owner's offsets are committed or aborted. Any that it sends later are refused,
            // so its state is final too.
            OffsetAndMetadata commit = consumer.committed(Set.of(id), PATIENCE).get(id);
            Optional<Checkpoint> checkpoint = Checkpoint.of(commit);
            if (source.hasChangelog()) {
                readChangelog(consumer, new TopicPartition(topics.changelog, id.partition()));
                requireWhole(commit);
            }
            Cluster.Extent extent = extentOf(id);
            long offset = source.nextOffset(id, commit, extent);
            long committed = commit != null && source.hasPlaceAt(commit) ? commit.offset() : -1;
            return new Place(
                    offset,
                    checkpoint.map(Checkpoint::clockMillis).orElse(0L),
                    offset == committed,
                    committed < 0 ? 0 : Math.max(0, offset - committed));
        } finally {
            // It was interrupted if the partition has gone, and would then leave its sockets open.
            var _ = Thread.interrupted();
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    /** It reads past every transaction that is open now, since a committed one may lie behind those. */
    private void readChangelog(KafkaConsumer<byte[], byte[]> consumer, TopicPartition changelog) {
        Cluster.Extent extent = extentOf(changelog);
        consumer.assign(Set.of(changelog));
        consumer.seek(changelog, extent.start());
        long movedAtNanos = System.nanoTime();
        for (long position = extent.start(); position < extent.end(); ) {
            consumer.poll(POLL_TIME).forEach(record -> partition.table.restore(record.key(), record.value()));
            if (!partition.table.reserve()) {
                throw partition.table.full();
            }
            long before = position;
            position = consumer.position(changelog);
            if (position != before) {
                movedAtNanos = System.nanoTime();
            } else if (System.nanoTime() - movedAtNanos > PATIENCE.toNanos()) {
                throw Problem.of(
                        Code.UNAVAILABLE,
                        "Reading %s has made no progress for %d seconds.",
                        changelog,
                        PATIENCE.toSeconds());
            }
        }
    }

    private void requireWhole(@Nullable OffsetAndMetadata commit) {
        long keys = partition.table.size();
        if (commit == null && keys > 0) {
            throw lost("Its keys have state, but the group " + stream.topics.group
                    + " has no offset to go with it. The source was deleted, or the offsets have expired.");
        }
        long expected = Checkpoint.of(commit).map(Checkpoint::keys).orElse(keys);
        if (keys != expected) {
            throw lost(
                    "Partition %d of %s should have the state of %d keys, and has that of %d. The topic has been deleted, or is not compacted."
                            .formatted(partition.id.partition(), stream.topics.changelog, expected, keys));
        }
    }

    private Cluster.Extent extentOf(TopicPartition id) {
        return requireNonNull(stream.context.cluster().extents(List.of(id)).get(id));
    }

    private static Problem lost(String cause) {
        return Problem.of(
                Code.CONFLICT,
                "The stream cannot go on without wrong results. %s To begin anew, delete the stream and save it again.",
                cause);
    }
}
