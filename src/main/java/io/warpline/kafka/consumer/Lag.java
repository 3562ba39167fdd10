package io.warpline.kafka.consumer;

import io.warpline.kafka.client.Cluster;
import java.util.Map;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The records of the jobs topic past the group's commits. The broker is asked, so that partitions with no consumer count too. */
public final class Lag {
    private Lag() {}

    public static long measure(Cluster cluster, String group, TopicDescription topic) {
        Map<TopicPartition, OffsetAndMetadata> commits = cluster.commits(group);
        long records = 0;
        for (var entry : cluster.extents(Cluster.partitionsOf(topic)).entrySet()) {
            Cluster.Extent extent = entry.getValue();
            OffsetAndMetadata commit = commits.get(entry.getKey());
            long committed =
                    commit == null || CommitMetadata.isStale(commit, Cluster.idOf(topic), extent) ? 0 : commit.offset();
            records += extent.end() - Math.max(extent.start(), committed);
        }
        return records;
    }
}
