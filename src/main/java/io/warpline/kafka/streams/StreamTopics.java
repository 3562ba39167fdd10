package io.warpline.kafka.streams;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.kafka.client.Cluster;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.registry.SavedStream;
import io.warpline.service.registry.StreamRegistry;
import io.warpline.store.StreamRows;
import io.warpline.stream.StreamDefinition;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** What the brokers say of one stream's topics and its group. Its methods block for a few seconds at most, or throw. */
final class StreamTopics {
    /** A changelog is compacted only up to its newest segment, and all of that must be read to restore it. */
    private static final int SEGMENT_BYTES = 64 << 20;

    /** Of all replicas together. */
    record Progress(long lag, long keys) {}

    final String group;
    final String changelog;
    private final StreamContext context;
    private final Cluster cluster;

    @GuardedBy("this")
    private String startVersion = "";

    @GuardedBy("this")
    private String start = "";

    private volatile @Nullable Source source;

    StreamTopics(StreamContext context, StreamRows.Key key) {
        this.context = context;
        this.cluster = context.cluster();
        this.group = context.names().groupOf(key);
        this.changelog = context.names().changelogOf(key);
    }

    /** As it was last described. */
    @Nullable
    Source source() {
        return source;
    }

    Source describe(SavedStream stream) {
        StreamDefinition.Source wanted = stream.definition().source();
        String begin = startOf(stream, wanted.topic());
        Source described =
                Source.of(cluster.describe(wanted.topic()), stream.definition().hasState(), begin);
        source = described;
        return described;
    }

    Progress measure(SavedStream stream) {
        Source topic = describe(stream);
        Map<TopicPartition, OffsetAndMetadata> commits = cluster.commits(group);
        long lag = 0;
        long keys = 0;
        for (Map.Entry<TopicPartition, Cluster.Extent> entry :
                cluster.extents(topic.partitions()).entrySet()) {
            OffsetAndMetadata commit = commits.get(entry.getKey());
            lag += Math.max(0, entry.getValue().end() - topic.nextOffset(entry.getKey(), commit, entry.getValue()));
            keys += Checkpoint.of(commit).map(Checkpoint::keys).orElse(0L);
        }
        return new Progress(lag, keys);
    }

    /** Makes the changelog if there is none. */
    void openChangelog(Source topic) {
        TopicDescription described;
        try {
            described = cluster.describe(changelog);
        } catch (UnknownTopicOrPartitionException e) {
            cluster.create(new NewTopic(changelog, Optional.of(topic.partitionCount()), Optional.empty())
                    .configs(Map.of(
                            TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT,
                            TopicConfig.SEGMENT_BYTES_CONFIG,
                                    Integer.toString(Math.max(SEGMENT_BYTES, context.maxRecordBytes())),
                            TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Integer.toString(context.maxRecordBytes()))));
            described = cluster.describe(changelog);
        }
        if (described.partitions().size() != topic.partitionCount()) {
            throw Problem.of(
                    Code.CONFLICT,
                    "The topic %s has %d partitions, and had %d when the stream began. Its keys have moved away from their state, so the stream has stopped. Delete it and save it again.",
                    topic.topic(),
                    topic.partitionCount(),
                    described.partitions().size());
        }
    }

    /** The store keeps it, so that all replicas agree and a restart skips nothing more. */
    private synchronized String startOf(SavedStream stream, String topic) {
        if (!startVersion.equals(stream.version())) {
            start = context.streams()
                    .registry()
                    .settleStart(stream, () -> endOf(topic))
                    .orElseThrow(CancellationException::new);
            startVersion = stream.version();
        }
        return start;
    }

    private String endOf(String topic) {
        TopicDescription described;
        try {
            described = cluster.describe(topic);
        } catch (UnknownTopicOrPartitionException e) {
            return StreamRegistry.FROM_EARLIEST;
        }
        return Source.startAt(described, cluster.extents(Cluster.partitionsOf(described)));
    }
}
