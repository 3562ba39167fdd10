package io.warpline.kafka;

import static java.util.Objects.requireNonNull;

import io.smallrye.common.annotation.Identifier;
import io.smallrye.reactive.messaging.kafka.KafkaConsumerRebalanceListener;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jboss.logging.Logger;

/** The partitions that this consumer has, and their commits. Whatever takes the consumer runs on its polling thread. */
@Singleton
@Identifier(Partitions.NAME)
final class Partitions implements KafkaConsumerRebalanceListener {
    static final String NAME = "warpline-partitions";

    private static final Logger LOG = Logger.getLogger(Partitions.class);
    private static final Duration BROKER_TIMEOUT = Duration.ofSeconds(3);

    /** How far the marks of all partitions reach ahead. More means fewer waits for a commit, and more suspects after a death. */
    private static final int LEAD_RECORDS = 2048;

    private static final int MIN_LEAD_RECORDS = 64;

    private final String process = UUID.randomUUID().toString();
    private final Map<TopicPartition, Tenure> tenures = new ConcurrentHashMap<>();

    @Override
    public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        int generation = consumer.groupMetadata().generationId();
        partitions.forEach(partition -> tenures.put(partition, new Tenure(partition, generation, process)));
    }

    @Override
    public void onPartitionsRevoked(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> last = end(partitions);
        try {
            if (!last.isEmpty()) {
                consumer.commitSync(last, BROKER_TIMEOUT);
            }
        } catch (KafkaException e) {
            LOG.infof(
                    "Some records of %s will be delivered again, since their last offsets could not be committed: %s",
                    last.keySet(), e);
        }
    }

    /** Commits for the last time. */
    void release(Consumer<?, ?> consumer) {
        onPartitionsRevoked(consumer, List.copyOf(tenures.keySet()));
    }

    /** For a consumer that has failed. */
    void abandon() {
        end(List.copyOf(tenures.keySet()));
    }

    int count() {
        return tenures.size();
    }

    /** Books a poll's records of one partition. Empty if they are no longer this consumer's. */
    Optional<Tenure> receive(TopicPartition partition, int generation, long[] offsets) {
        return Optional.ofNullable(tenures.computeIfPresent(partition, (_, tenure) -> {
                    if (generation < tenure.generation || tenure.receive(offsets)) {
                        return tenure;
                    }
                    tenure.end();
                    Tenure fresh = new Tenure(partition, tenure.generation, process);
                    fresh.receive(offsets);
                    return fresh;
                }))
                .filter(tenure -> generation >= tenure.generation);
    }

    void open(Consumer<?, ?> consumer, Tenure tenure, String topicId) {
        Set<TopicPartition> one = Set.of(tenure.partition);
        tenure.open(
                topicId,
                consumer.committed(one, BROKER_TIMEOUT).get(tenure.partition),
                requireNonNull(consumer.endOffsets(one, BROKER_TIMEOUT).get(tenure.partition)));
    }

    /** It does not block, since the polling thread is what bounds the rate. Completes with whether the broker has the commit. */
    CompletableFuture<Boolean> commit(Consumer<?, ?> consumer) {
        long lead = Math.max(MIN_LEAD_RECORDS, LEAD_RECORDS / Math.max(1, tenures.size()));
        Map<Tenure, OffsetAndMetadata> due = new HashMap<>();
        tenures.values().forEach(tenure -> tenure.progress(lead).ifPresent(commit -> due.put(tenure, commit)));
        if (due.isEmpty()) {
            return CompletableFuture.completedFuture(true);
        }
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        consumer.commitAsync(
                due.entrySet().stream()
                        .collect(Collectors.toMap(entry -> entry.getKey().partition, Map.Entry::getValue)),
                (_, failure) -> {
                    if (failure == null) {
                        due.forEach(Tenure::confirm);
                    }
                    done.complete(failure == null);
                });
        return done;
    }

    private Map<TopicPartition, OffsetAndMetadata> end(Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> last = new HashMap<>();
        for (TopicPartition partition : partitions) {
            Optional.ofNullable(tenures.remove(partition))
                    .flatMap(Tenure::end)
                    .ifPresent(commit -> last.put(partition, commit));
        }
        return last;
    }
}
