package io.warpline.kafka.streams;

import static java.util.Objects.requireNonNull;

import io.warpline.kafka.client.Cluster;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A stream's source topic as the brokers have it, and where the stream began in it.
 *
 * @param id its UUID, which tells it from an earlier topic of that name
 * @param hasChangelog whether the stream keeps state
 * @param start an offset for each partition that had records to skip
 */
record Source(String topic, String id, int partitionCount, boolean hasChangelog, List<Long> start) {
    /** {@code start} is as {@link #startAt} wrote it, perhaps for an earlier topic. */
    static Source of(TopicDescription topic, boolean hasChangelog, String start) {
        List<String> words = List.of(StringUtils.splitPreserveAllTokens(start, ' '));
        String id = Cluster.idOf(topic);
        return new Source(
                topic.name(),
                id,
                topic.partitions().size(),
                hasChangelog,
                words.indexOf(id) == 0
                        ? words.stream().skip(1).map(Long::valueOf).toList()
                        : List.of());
    }

    /** The start of a stream that skips all that the topic has now. */
    static String startAt(TopicDescription topic, Map<TopicPartition, Cluster.Extent> extents) {
        return Cluster.idOf(topic)
                + IntStream.range(0, extents.size())
                        .mapToObj(partition -> " "
                                + requireNonNull(extents.get(new TopicPartition(topic.name(), partition)))
                                        .end())
                        .collect(Collectors.joining());
    }

    List<TopicPartition> partitions() {
        return IntStream.range(0, partitionCount)
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
    }

    /** Whether the group has a place in this very topic. */
    boolean hasPlaceAt(@Nullable OffsetAndMetadata commit) {
        return commit != null
                && Checkpoint.of(commit).map(made -> made.sourceId().equals(id)).orElse(true);
    }

    /** The next record to run in a partition, among those that it still has. */
    long nextOffset(TopicPartition partition, @Nullable OffsetAndMetadata commit, Cluster.Extent extent) {
        long first = partition.partition() < start.size() ? start.get(partition.partition()) : 0;
        return Math.clamp(
                commit != null && hasPlaceAt(commit) ? commit.offset() : first,
                extent.start(),
                Math.max(extent.start(), extent.end()));
    }
}
