package io.warpline.kafka;

import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jboss.logging.Logger;

/** The records of the jobs topic past the group's commits. The broker is asked, so that partitions with no consumer count too. */
final class Lag {
    private static final Logger LOG = Logger.getLogger(Lag.class);

    private final String group;
    private final int timeoutMillis;
    private volatile double records = Double.NaN;

    Lag(String group, int timeoutMillis) {
        this.group = group;
        this.timeoutMillis = timeoutMillis;
    }

    /** NaN while it is unknown. */
    double records() {
        return records;
    }

    void forget() {
        records = Double.NaN;
    }

    /** A partition without a leader fails this, and is no outage of the broker. */
    void measure(Admin admin, TopicDescription topic) throws InterruptedException {
        try {
            Map<TopicPartition, OffsetAndMetadata> commits = admin.listConsumerGroupOffsets(
                            group, new ListConsumerGroupOffsetsOptions().timeoutMs(timeoutMillis))
                    .partitionsToOffsetAndMetadata()
                    .get();
            Map<TopicPartition, Long> starts = offsets(admin, topic, OffsetSpec.earliest());
            long total = 0;
            for (var end : offsets(admin, topic, OffsetSpec.latest()).entrySet()) {
                OffsetAndMetadata commit = commits.get(end.getKey());
                long next = Math.max(starts.getOrDefault(end.getKey(), 0L), commit == null ? 0 : commit.offset());
                total += Math.max(0, end.getValue() - next);
            }
            records = (double) total;
        } catch (ExecutionException e) {
            LOG.debug("The lag cannot be measured", e);
            forget();
        }
    }

    private Map<TopicPartition, Long> offsets(Admin admin, TopicDescription topic, OffsetSpec which)
            throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> asked = topic.partitions().stream()
                .collect(Collectors.toMap(info -> new TopicPartition(topic.name(), info.partition()), _ -> which));
        return admin
                .listOffsets(asked, new ListOffsetsOptions().timeoutMs(timeoutMillis))
                .all()
                .get()
                .entrySet()
                .stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().offset()));
    }
}
