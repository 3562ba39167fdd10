package io.warpline.kafka.streams;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** What the broker knows of one stream: which replica has which partitions, their open transactions, and their offsets. */
record StreamGroup(Admin admin, String group, String changelog) {
    /** The only stream of the services with this {@code KAFKA_GROUP_ID}. Throws until it has begun. */
    static StreamGroup find(Admin admin, String serviceGroup) throws Exception {
        String prefix = serviceGroup + ".streams.";
        String group = admin.listGroups().all().get().stream()
                .map(listing -> listing.groupId())
                .filter(name -> name.startsWith(prefix))
                .findAny()
                .orElseThrow();
        String changelog = admin.listTopics().names().get().stream()
                .filter(name -> name.startsWith(prefix))
                .findAny()
                .orElseThrow();
        return new StreamGroup(admin, group, changelog);
    }

    /** The source's partitions of the replica with this {@code KAFKA_CLIENT_ID}. */
    Set<TopicPartition> partitionsOf(String client) throws Exception {
        return admin.describeConsumerGroups(List.of(group)).all().get().get(group).members().stream()
                .filter(member -> member.clientId().contains(client))
                .flatMap(member -> member.assignment().topicPartitions().stream())
                .collect(Collectors.toSet());
    }

    /** For each of these partitions whose changelog has an unfinished transaction, the offset at which that began. */
    Map<Integer, Long> openTransactions(Set<TopicPartition> partitions) throws Exception {
        Map<Integer, Long> open = new HashMap<>();
        admin.describeProducers(partitions.stream()
                        .map(partition -> new TopicPartition(changelog, partition.partition()))
                        .toList())
                .all()
                .get()
                .forEach((partition, state) -> state.activeProducers()
                        .forEach(producer -> producer.currentTransactionStartOffset()
                                .ifPresent(offset -> open.put(partition.partition(), offset))));
        return open;
    }

    long committed(Set<TopicPartition> partitions) throws Exception {
        return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().entrySet().stream()
                .filter(entry -> partitions.contains(entry.getKey()) && entry.getValue() != null)
                .mapToLong(entry -> entry.getValue().offset())
                .sum();
    }

    long end(Set<TopicPartition> partitions) throws Exception {
        return admin
                .listOffsets(partitions.stream().collect(Collectors.toMap(each -> each, _ -> OffsetSpec.latest())))
                .all()
                .get()
                .values()
                .stream()
                .mapToLong(end -> end.offset())
                .sum();
    }
}
