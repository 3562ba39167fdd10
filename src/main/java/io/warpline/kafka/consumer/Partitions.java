package io.warpline.kafka.consumer;

import static java.util.Objects.requireNonNull;

import io.warpline.kafka.client.ClientSettings;
import io.warpline.kafka.client.Cluster;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The partitions that one consumer has. A new one stays paused until it is opened, which decides where it begins. */
final class Partitions implements ConsumerRebalanceListener {
    private static final Logger LOG = Logger.getLogger(Partitions.class);
    private static final String PROCESS = UUID.randomUUID().toString();

    private final Consumer<?, ?> consumer;
    private final Cluster cluster;
    private final ClientSettings settings;
    private final Handover handover;
    private final Set<TopicPartition> unopened = new HashSet<>();
    private final Set<TopicPartition> fetching = new HashSet<>();

    /** Only its size is for other threads. */
    private final Map<TopicPartition, PartitionState> states = new ConcurrentHashMap<>();

    Partitions(Consumer<?, ?> consumer, JobsTopic source) {
        this.consumer = consumer;
        this.cluster = source.cluster;
        this.settings = source.settings;
        this.handover = source.handover;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        consumer.pause(partitions);
        // A partition with no position would fail every poll.
        partitions.forEach(partition -> consumer.seek(partition, 0));
        unopened.addAll(partitions);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> last = end(partitions);
        try {
            if (!last.isEmpty()) {
                consumer.commitSync(last, Cluster.TIMEOUT);
            }
        } catch (KafkaException e) {
            LOG.infof(
                    "Some records of %s will be delivered again, since their last offsets could not be committed: %s",
                    last.keySet(), e);
        }
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        end(partitions);
    }

    /** Commits for the last time. */
    void release() {
        onPartitionsRevoked(List.copyOf(states.keySet()));
    }

    /** Leaves the commits as they are, so the records in flight become suspects. */
    void abandon() {
        end(List.copyOf(states.keySet()));
    }

    /** Those that are open. */
    Collection<PartitionState> states() {
        return states.values();
    }

    PartitionState stateOf(TopicPartition partition) {
        return requireNonNull(states.get(partition));
    }

    void setPaused(TopicPartition partition, boolean isPaused) {
        if (isPaused && fetching.remove(partition)) {
            consumer.pause(List.of(partition));
        } else if (!isPaused && fetching.add(partition)) {
            consumer.resume(List.of(partition));
        }
    }

    boolean areAllOpen() {
        return unopened.isEmpty();
    }

    /** Opens those that have a leader. */
    void open(TopicDescription topic) {
        Set<TopicPartition> ready = new HashSet<>();
        topic.partitions().stream()
                .filter(info -> info.leader() != null && !info.leader().isEmpty())
                .forEach(info -> ready.add(new TopicPartition(topic.name(), info.partition())));
        ready.retainAll(unopened);
        if (ready.isEmpty()) {
            return;
        }
        String topicId = Cluster.idOf(topic);
        Map<TopicPartition, OffsetAndMetadata> commits = consumer.committed(ready, Cluster.TIMEOUT);
        cluster.extents(ready).forEach((partition, extent) -> {
            begin(partition, topicId, startOf(partition, commits.get(partition), topicId, extent), extent.end());
            unopened.remove(partition);
        });
    }

    /** Goes on with all that the logs still hold, after retention has passed a position or a log was cut short of one. */
    void recover(OffsetOutOfRangeException failure, TopicDescription topic) {
        Map<TopicPartition, OffsetAndMetadata> cuts =
                failure instanceof LogTruncationException truncation ? truncation.divergentOffsets() : Map.of();
        cluster.extents(failure.partitions().stream()
                        .filter(states::containsKey)
                        .toList())
                .forEach((partition, extent) -> {
                    PartitionState state = stateOf(partition);
                    if (state.next() < extent.start()) {
                        reportDeleted(partition, state.next(), extent.start());
                        state.receive(new long[0], extent.start());
                        consumer.seek(partition, extent.start());
                        return;
                    }
                    OffsetAndMetadata cut = cuts.get(partition);
                    long start =
                            Math.max(extent.start(), Math.min(state.end().offset(), cut == null ? 0 : cut.offset()));
                    LOG.warnf("The log of %s was cut short, and is read again from offset %d.", partition, start);
                    begin(partition, Cluster.idOf(topic), new OffsetAndMetadata(start), extent.end());
                });
    }

    private void begin(TopicPartition partition, String topicId, OffsetAndMetadata start, long endOffset) {
        consumer.seek(partition, start.offset());
        handover.limitTo(partition, endOffset);
        states.put(partition, new PartitionState(partition, topicId, PROCESS, start, endOffset));
    }

    private OffsetAndMetadata startOf(
            TopicPartition partition, @Nullable OffsetAndMetadata commit, String topicId, Cluster.Extent extent) {
        if (commit == null) {
            // auto.offset.reset is for records from before the group's time, and a topic that was made again has none.
            return new OffsetAndMetadata(handover.wasTopicRemade ? extent.start() : firstOffsetOf(partition, extent));
        }
        if (CommitMetadata.isStale(commit, topicId, extent)) {
            LOG.warnf(
                    "The group's offset %d in %s is for a log that is gone. The partition is read from its start.",
                    commit.offset(), partition);
            return new OffsetAndMetadata(extent.start());
        }
        if (commit.offset() < extent.start()) {
            reportDeleted(partition, commit.offset(), extent.start());
            return new OffsetAndMetadata(extent.start());
        }
        return commit;
    }

    private long firstOffsetOf(TopicPartition partition, Cluster.Extent extent) {
        OffsetSpec first = settings.firstOffset().orElseThrow(() -> new NoOffsetForPartitionException(partition));
        long offset = requireNonNull(cluster.offsets(List.of(partition), first).get(partition))
                .offset();
        // No record is as new as the time that was asked for.
        return offset < 0 ? extent.end() : offset;
    }

    private void reportDeleted(TopicPartition partition, long from, long until) {
        handover.deletedRecords.addAndGet(until - from);
        LOG.warnf(
                "The offsets from %d to %d of %s were deleted before they were consumed. Check the topic's retention.",
                from, until - 1, partition);
    }

    private Map<TopicPartition, OffsetAndMetadata> end(Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> last = new HashMap<>();
        for (TopicPartition partition : partitions) {
            unopened.remove(partition);
            fetching.remove(partition);
            PartitionState state = states.remove(partition);
            if (state != null) {
                last.put(partition, state.end());
            }
        }
        return last;
    }
}
