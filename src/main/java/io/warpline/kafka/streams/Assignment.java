package io.warpline.kafka.streams;

import static java.util.Objects.requireNonNull;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.streams.StateTable;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** A stream's consumer, and the partitions that the group has given it. It belongs to one thread. */
final class Assignment implements ConsumerRebalanceListener, AutoCloseable {
    /** Each has a consumer, and the others wait for a turn. */
    private static final int MAX_RESTORES = 4;

    private static final Duration RESTORE_PAUSE = Duration.ofSeconds(5);

    /** Longer than the group waits for a replica that has died. */
    static final Duration JOIN_PATIENCE = Duration.ofSeconds(30);

    private final StreamRunner stream;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Source source;
    private final Uncommitted uncommitted;
    private final ScheduledThreadPoolExecutor restorers;

    /** In the order of their turns. */
    private final SequencedMap<TopicPartition, SourcePartition> partitions = new LinkedHashMap<>();

    private boolean hasJoined;
    private long joiningSinceNanos = System.nanoTime();
    private boolean isClosing;

    Assignment(StreamRunner stream, KafkaConsumer<byte[], byte[]> consumer, Source source, Uncommitted uncommitted) {
        this.stream = stream;
        this.consumer = consumer;
        this.source = source;
        this.uncommitted = uncommitted;
        this.restorers = new ScheduledThreadPoolExecutor(
                MAX_RESTORES,
                Thread.ofPlatform()
                        .daemon()
                        .name("stream-restore-" + stream.key.name())
                        .factory());
        restorers.setKeepAliveTime(RESTORE_PAUSE.toSeconds(), TimeUnit.SECONDS);
        restorers.allowCoreThreadTimeOut(true);
        restorers.setRemoveOnCancelPolicy(true);
        consumer.subscribe(List.of(source.topic()), this);
    }

    /** Those whose state has been restored. */
    List<SourcePartition> running() {
        return partitions.values().stream().filter(SourcePartition::isRunning).toList();
    }

    /** Whether the group has given it its share, and all of that is running. */
    boolean isComplete() {
        return hasJoined && partitions.values().stream().allMatch(SourcePartition::isRunning);
    }

    /** Whether it has long been waiting for the group to take it in. Kafka's client says nothing of that. */
    boolean isLockedOut() {
        return !hasJoined && System.nanoTime() - joiningSinceNanos > JOIN_PATIENCE.toNanos();
    }

    /** Whether the brokers had no more for it when it last fetched. */
    boolean isCaughtUp(SourcePartition partition) {
        return partition.peek() == null && consumer.currentLag(partition.id).orElse(1) <= 0;
    }

    /** Lets the others go first. */
    void endTurn(SourcePartition partition) {
        partitions.putLast(partition.id, partition);
    }

    /** Fetches up to about so much for each partition, and waits only if there is nothing. It must be called often, or the group gives up on it. */
    void fetch(int records, long sizeBytes, Duration patience) {
        beginRestored();
        long shareBytes = sizeBytes / Math.max(1, partitions.size());
        int fetched = 0;
        ConsumerRecords<byte[], byte[]> polled;
        do {
            Map<Boolean, List<TopicPartition>> byFullness = partitions.values().stream()
                    .collect(Collectors.partitioningBy(
                            partition -> !partition.isRunning() || partition.hasBacklogOf(records, shareBytes),
                            Collectors.mapping(partition -> partition.id, Collectors.toList())));
            consumer.pause(byFullness.get(true));
            consumer.resume(byFullness.get(false));
            stream.pollLimit.beginPoll(sizeBytes);
            polled = consumer.poll(fetched == 0 ? patience : Duration.ZERO);
            for (Map.Entry<TopicPartition, OffsetAndMetadata> next :
                    polled.nextOffsets().entrySet()) {
                requireNonNull(partitions.get(next.getKey()))
                        .add(polled.records(next.getKey()), next.getValue().offset());
            }
            fetched += polled.count();
        } while (!polled.isEmpty() && fetched < records);
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> assigned) {
        hasJoined = true;
        consumer.pause(assigned);
        for (TopicPartition id : assigned) {
            // With no position the consumer would look for one, and hold up the other partitions while it did.
            consumer.seek(id, 0);
            restore(id, Duration.ZERO);
        }
        report();
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> lost) {
        hasJoined = false;
        joiningSinceNanos = System.nanoTime();
        onPartitionsRevoked(lost);
    }

    /** No batch may be left with the writer, which would later commit it in the name of a new generation. */
    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> revoked) {
        if (!isClosing && !uncommitted.drain()) {
            throw Problem.of(Code.UNAVAILABLE, "A transaction did not end in time for a rebalance.");
        }
        revoked.forEach(id -> Optional.ofNullable(partitions.remove(id)).ifPresent(SourcePartition::close));
        report();
    }

    /** Frees the state. The caller closes the consumer afterwards. */
    @Override
    public void close() {
        isClosing = true;
        onPartitionsRevoked(List.copyOf(partitions.keySet()));
        restorers.shutdownNow();
    }

    private void restore(TopicPartition id, Duration delay) {
        SourcePartition partition = new SourcePartition(id, new StateTable(stream.stateBudget));
        partition.restore =
                restorers.schedule(new Restore(stream, source, partition), delay.toMillis(), TimeUnit.MILLISECONDS);
        Optional.ofNullable(partitions.put(id, partition)).ifPresent(SourcePartition::close);
    }

    private void beginRestored() {
        for (SourcePartition partition : List.copyOf(partitions.values())) {
            Future<Restore.Place> restore = partition.restore;
            if (restore == null || !restore.isDone()) {
                continue;
            }
            if (restore.state() == Future.State.SUCCESS) {
                Restore.Place place = restore.resultNow();
                consumer.seek(partition.id, place.offset());
                partition.begin(place);
                stream.countMissed(partition.id, place.missedRecords());
            } else {
                if (!(restore.exceptionNow() instanceof CancellationException)) {
                    stream.health.fail(StreamHealth.Part.RECORDS, restore.exceptionNow());
                }
                restore(partition.id, RESTORE_PAUSE);
            }
            report();
        }
    }

    private void report() {
        stream.health.restoring = partitions.size() - running().size();
        stream.health.partitions = partitions.size();
    }
}
