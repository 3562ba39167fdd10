package io.warpline.kafka.replay;

import io.warpline.kafka.client.Cluster;
import io.warpline.kafka.record.DeadLetter;
import io.warpline.kafka.record.Origin;
import java.util.Map;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Finds the job ids of one request's letters. The first release left a default id out, so that is worked out again from the origin. */
final class JobIds {
    /** @param firsts the first record of each partition */
    private record Source(String topicId, Map<TopicPartition, ListOffsetsResultInfo> firsts) {}

    private final Cluster cluster;
    private final String jobsTopic;
    private @Nullable Source source;

    JobIds(Cluster cluster, String jobsTopic) {
        this.cluster = cluster;
        this.jobsTopic = jobsTopic;
    }

    /** Null if it cannot be known. */
    @Nullable
    String of(DeadLetter letter) {
        Origin origin = letter.origin().orElse(null);
        if (letter.jobId() != null || origin == null || letter.isOfStream()) {
            return letter.jobId();
        }
        Source now = source();
        ListOffsetsResultInfo first = now.firsts().get(new TopicPartition(origin.topic(), origin.partition()));
        // If the job's offset came after a record that is newer than its failure, that offset is now another job's.
        boolean isSameTopic =
                first != null && (first.offset() > origin.offset() || first.timestamp() <= letter.record.timestamp());
        return isSameTopic ? Origin.defaultJobId(now.topicId(), origin.partition(), origin.offset()) : null;
    }

    private Source source() {
        if (source == null) {
            try {
                TopicDescription topic = cluster.describe(jobsTopic);
                source = new Source(
                        Cluster.idOf(topic), cluster.offsets(Cluster.partitionsOf(topic), OffsetSpec.forTimestamp(0)));
            } catch (UnknownTopicOrPartitionException e) {
                source = new Source("", Map.of());
            }
        }
        return source;
    }
}
