package io.warpline.kafka.client;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Asks the brokers about topics and groups. Each call blocks for a few seconds at most, or throws a {@link KafkaException}. */
public final class Cluster {
    public static final Duration TIMEOUT = Duration.ofSeconds(3);

    /** The offsets that a partition holds now, from {@code start} and below {@code end}. */
    public record Extent(long start, long end) {}

    private final Supplier<Admin> opener;

    /** The first probe that can opens it. That fails while the broker's name does not resolve, and may wait for a token. */
    private volatile @Nullable Admin admin;

    private volatile boolean isReachable;
    private final CompletableFuture<Boolean> firstProbe = new CompletableFuture<>();

    public Cluster(Supplier<Admin> opener) {
        this.opener = opener;
    }

    /** For one thread. */
    public void probe() {
        try {
            if (admin == null) {
                admin = opener.get();
            }
            await(admin().describeCluster().clusterId());
            isReachable = true;
        } catch (KafkaException e) {
            isReachable = false;
            throw e;
        } finally {
            firstProbe.complete(true);
        }
    }

    /** Whether the last probe was answered. */
    public boolean isReachable() {
        return isReachable;
    }

    /** Throws at once where any other call would time out. Only the first probe is waited for. */
    public void requireReachable() {
        awaitFirstProbe();
        if (!isReachable) {
            throw new KafkaException("No broker answers.");
        }
    }

    /** It does nothing if the topic exists. */
    public void create(NewTopic topic) {
        try {
            await(admin().createTopics(List.of(topic)).all());
        } catch (TopicExistsException e) {
            // Another replica was first.
        } catch (TopicAuthorizationException e) {
            throw new TopicAuthorizationException("Not authorized to create the topic " + topic.name() + ".");
        }
    }

    /** It does nothing if there is none. */
    public void deleteTopic(String topic) {
        try {
            await(admin().deleteTopics(List.of(topic)).all());
        } catch (UnknownTopicOrPartitionException e) {
            // It is gone, or never was.
        }
    }

    /** Likewise. The brokers refuse while it has members. */
    public void deleteGroup(String group) {
        try {
            awaitGroup(group, admin().deleteConsumerGroups(List.of(group)).all());
        } catch (GroupIdNotFoundException e) {
            // It is gone, or never was.
        }
    }

    public TopicDescription describe(String topic) {
        try {
            return await(requireNonNull(
                    admin().describeTopics(List.of(topic)).topicNameValues().get(topic)));
        } catch (UnknownTopicOrPartitionException e) {
            throw new UnknownTopicOrPartitionException("The topic " + topic + " does not exist.");
        } catch (TopicAuthorizationException e) {
            throw new TopicAuthorizationException("Not authorized to describe the topic " + topic + ".");
        }
    }

    /** What tells a topic from an earlier one of the same name. */
    public static String idOf(TopicDescription topic) {
        return String.valueOf(topic.topicId());
    }

    public static List<TopicPartition> partitionsOf(TopicDescription topic) {
        return topic.partitions().stream()
                .map(info -> new TopicPartition(topic.name(), info.partition()))
                .toList();
    }

    public Map<TopicPartition, Extent> extents(Collection<TopicPartition> partitions) {
        Map<TopicPartition, ListOffsetsResultInfo> starts = offsets(partitions, OffsetSpec.earliest());
        Map<TopicPartition, Extent> extents = new HashMap<>();
        offsets(partitions, OffsetSpec.latest())
                .forEach((partition, end) -> extents.put(
                        partition,
                        new Extent(requireNonNull(starts.get(partition)).offset(), end.offset())));
        return extents;
    }

    public Map<TopicPartition, ListOffsetsResultInfo> offsets(Collection<TopicPartition> partitions, OffsetSpec which) {
        return await(
                admin().listOffsets(partitions.stream().collect(Collectors.toMap(partition -> partition, _ -> which)))
                        .all());
    }

    /** A partition with no commit has no entry. */
    public Map<TopicPartition, OffsetAndMetadata> commits(String group) {
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>(
                awaitGroup(group, admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()));
        commits.values().removeIf(Objects::isNull);
        return commits;
    }

    /** For a group that has no members. */
    public void commit(String group, TopicPartition partition, OffsetAndMetadata commit) {
        awaitGroup(
                group,
                admin().alterConsumerGroupOffsets(group, Map.of(partition, commit))
                        .all());
    }

    public void close() {
        Optional.ofNullable(admin).ifPresent(open -> open.close(Duration.ZERO));
    }

    private void awaitFirstProbe() {
        var _ = firstProbe
                .copy()
                .completeOnTimeout(false, 2 * TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private Admin admin() {
        if (admin == null) {
            // The service takes requests before then.
            awaitFirstProbe();
        }
        return Optional.ofNullable(admin).orElseThrow(() -> new KafkaException("No broker has been reached yet."));
    }

    /** The broker's own refusal does not say which group it is about. */
    private static <T> T awaitGroup(String group, KafkaFuture<T> answer) {
        try {
            return await(answer);
        } catch (GroupAuthorizationException e) {
            throw GroupAuthorizationException.forGroupId(group);
        }
    }

    private static <T> T await(KafkaFuture<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
