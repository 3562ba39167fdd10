package io.warpline.kafka.streams;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.registry.SavedStream;
import io.warpline.service.streams.Batch;
import io.warpline.service.streams.BoundStream;
import io.warpline.stream.StreamDefinition;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Takes a stream's records from its partitions, runs them in batches, and gives those to the writer. It ends when the stream is
 * stopped, moves to another topic or needs other clients, and throws when its state in memory can no longer be trusted.
 */
final class StreamLoop implements Uncommitted.Listener {
    /** How long it waits for records or for the writer, before it looks at everything else again. */
    private static final Duration POLL_TIME = Duration.ofMillis(20);

    /** The same while it expects nothing but records, which end the wait. */
    private static final Duration IDLE_POLL_TIME = Duration.ofMillis(250);

    /** How long it waits after something that would fail again at once. */
    private static final Duration STALL_TIME = Duration.ofSeconds(1);

    /** Of a stream's buffer, its fetched records may take one part in this many, and so may a batch's records and its results. */
    private static final int BUFFER_PARTS = 4;

    /** The keys that one transaction may drop. A sweep that finds more goes on in the next. */
    private static final int MAX_EXPIRIES = 32_768;

    private final StreamRunner stream;
    private final Source source;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final TransactionWriter writer;
    private final Uncommitted uncommitted;
    private @Nullable BoundStream bound;
    private long stalledUntilNanos = System.nanoTime();
    private boolean needsLongerPollInterval;
    private long steppedAtNanos = stalledUntilNanos;

    /** Those whose next record needs room for state, and when each may try again. */
    private final Map<TopicPartition, Long> waitingForRoom = new HashMap<>();

    StreamLoop(StreamRunner stream, Source source, KafkaConsumer<byte[], byte[]> consumer, TransactionWriter writer) {
        this.stream = stream;
        this.source = source;
        this.consumer = consumer;
        this.writer = writer;
        this.uncommitted = new Uncommitted(
                writer, stream.batchSize, stream.context.settings().transactionTimeout(), this);
    }

    void run() {
        try (Assignment assignment = new Assignment(stream, consumer, source, uncommitted)) {
            boolean isBusy = false;
            while (true) {
                boolean hasRoom = uncommitted.hasRoom(stream.bufferBytes());
                uncommitted.settle(hasRoom ? Duration.ZERO : POLL_TIME);
                Duration patience = uncommitted.isEmpty() && assignment.isComplete() ? IDLE_POLL_TIME : POLL_TIME;
                assignment.fetch(stream.batchSize.limit(), partBytes(), isBusy || !hasRoom ? Duration.ZERO : patience);
                writer.setMember(consumer.groupMetadata());
                if (writer.groupsTooMany()) {
                    stream.maxGroupBytes /= 4;
                    return;
                }
                // It is looked up after the fetch, so a record that was sent after a change gets the new version.
                SavedStream saved = stream.current();
                if (saved == null || !fits(saved.definition()) || needsLongerPollInterval) {
                    break;
                }
                isBusy = uncommitted.hasRoom(stream.bufferBytes())
                        && hasPassed(stalledUntilNanos)
                        && step(saved, assignment);
            }
            var _ = uncommitted.drain();
        }
    }

    @Override
    public void committed() {
        if (waitingForRoom.isEmpty() && stream.health.restoring == 0 && hasPassed(stalledUntilNanos)) {
            stream.health.recover(StreamHealth.Part.RECORDS);
        }
    }

    @Override
    public void stalled(Throwable cause) {
        stalledUntilNanos = System.nanoTime() + STALL_TIME.toNanos();
        if (stream.current() != null) {
            stream.health.fail(StreamHealth.Part.RECORDS, cause);
        }
    }

    private boolean fits(StreamDefinition definition) {
        return definition.source().topic().equals(source.topic())
                && definition.hasState() == source.hasChangelog()
                && source.equals(stream.topics.source());
    }

    /** Returns whether there may be more to do at once. */
    private boolean step(SavedStream saved, Assignment assignment) {
        List<SourcePartition> partitions = assignment.running();
        waitingForRoom
                .keySet()
                .retainAll(partitions.stream().map(partition -> partition.id).toList());
        // After a gap, or with no broker, the consumer only seems to have caught up, and keys must not age.
        boolean isInTouch = !hasPassed(steppedAtNanos + STALL_TIME.toNanos())
                && stream.context.cluster().isReachable();
        steppedAtNanos = System.nanoTime();
        boolean isIdle = true;
        for (SourcePartition partition : partitions) {
            if (saved.definition().isPaused() || !isInTouch || !assignment.isCaughtUp(partition)) {
                partition.markActive();
                isIdle = false;
            }
        }
        if (saved.definition().isPaused()) {
            return false;
        }
        BoundStream now = rebind(saved);
        if (now == null) {
            return false;
        }
        if (assignment.isLockedOut()) {
            // It stays in the queue. To leave and ask again would add one more member for the group to wait for.
            stalled(Problem.of(
                    Code.UNAVAILABLE,
                    "The group %s has not let the stream join for over %d seconds. A rebalance may be waiting for a member that does not answer.",
                    stream.topics.group,
                    Assignment.JOIN_PATIENCE.toSeconds()));
            return false;
        }
        if (isIdle && uncommitted.isEmpty() && assignment.isComplete()) {
            stream.health.recover(StreamHealth.Part.RECORDS);
        }
        boolean hasSwept = sweep(now, partitions);
        return runRecords(now, partitions, assignment) || hasSwept;
    }

    /** Null if the stream does not fit its pipeline. */
    @SuppressWarnings("ReferenceEquality")
    private @Nullable BoundStream rebind(SavedStream saved) {
        try {
            BoundStream now = stream.context.streams().rebind(saved, bound);
            if (now != bound) {
                now.definition().sinks().forEach(sink -> writer.announce(sink.topic()));
            }
            bound = now;
            return now;
        } catch (Problem problem) {
            stalled(problem);
            return null;
        }
    }

    /** Drops the idle keys of one partition that is due, and says whether one was. */
    private boolean sweep(BoundStream now, List<SourcePartition> partitions) {
        Duration ttl = now.definition().stateTtl();
        SourcePartition due = partitions.stream()
                .filter(partition -> ttl != null && partition.isSweepDue(ttl))
                .findFirst()
                .orElse(null);
        if (due == null) {
            return false;
        }
        long nowMillis = System.currentTimeMillis();
        Delivery delivery = new Delivery(now, nowMillis);
        int expired =
                delivery.batch.expire(due.table, due.id.partition(), due.expiryClockMillis(nowMillis), MAX_EXPIRIES);
        if (expired < MAX_EXPIRIES) {
            due.markSwept();
        }
        return expired == 0 || deliver(delivery, List.of(due));
    }

    private boolean runRecords(BoundStream now, List<SourcePartition> partitions, Assignment assignment) {
        Delivery delivery = new Delivery(now, System.currentTimeMillis());
        long maxBytes = partBytes();
        for (SourcePartition partition : partitions) {
            int before = delivery.recordCount();
            Long retryNanos = waitingForRoom.get(partition.id);
            boolean mayRun = retryNanos == null || hasPassed(retryNanos);
            while (mayRun && delivery.recordCount() < stream.batchSize.limit() && delivery.sizeBytes() < maxBytes) {
                mayRun = delivery.takeFrom(partition);
            }
            if (delivery.recordCount() > before) {
                assignment.endTurn(partition);
            }
        }
        List<SourcePartition> moved =
                partitions.stream().filter(SourcePartition::hasMoved).toList();
        return !moved.isEmpty() && deliver(delivery, moved);
    }

    /** Runs a batch, and gives it to the writer with the places of these partitions. Returns false if the stream must wait. */
    private boolean deliver(Delivery delivery, List<SourcePartition> partitions) {
        long beganNanos = System.nanoTime();
        int records = delivery.recordCount();
        Batch.End end;
        try {
            end = delivery.batch.run(partBytes());
        } catch (Problem problem) {
            delivery.undo();
            stream.batchSize.shrink(records);
            stalled(problem);
            return false;
        }
        Duration took = Duration.ofNanos(System.nanoTime() - beganNanos);
        delivery.wasSlow = stream.batchSize.fitTime(records, took);
        if (took.compareTo(stream.pollInterval.dividedBy(2)) > 0) {
            // Or the group might give up on this member each time that it ran such a record.
            stream.pollInterval = took.multipliedBy(4);
            needsLongerPollInterval = true;
        }
        if (end != Batch.End.DONE) {
            stream.batchSize.shrink(records);
        }
        if (end == Batch.End.DONE) {
            for (SourcePartition partition : partitions) {
                delivery.commitAt(partition, partition.checkpoint(source.id()));
                waitingForRoom.remove(partition.id);
            }
            uncommitted.add(delivery);
            return true;
        }
        delivery.undo();
        if (end == Batch.End.STATE_FULL && records == 1) {
            SourcePartition full = delivery.firstPartition();
            waitingForRoom.put(full.id, System.nanoTime() + STALL_TIME.toNanos());
            stream.health.fail(StreamHealth.Part.RECORDS, full.table.full());
        }
        return records > 0;
    }

    private static boolean hasPassed(long nanos) {
        return System.nanoTime() - nanos >= 0;
    }

    private long partBytes() {
        return stream.bufferBytes() / BUFFER_PARTS;
    }
}
