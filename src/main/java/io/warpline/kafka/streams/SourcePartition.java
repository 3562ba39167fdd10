package io.warpline.kafka.streams;

import io.warpline.kafka.record.JobRecord;
import io.warpline.problem.Problem;
import io.warpline.service.streams.StateTable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A partition that this replica has been given: its keys' state, and its records that have been fetched and not yet run. It belongs to the consumer's thread. */
final class SourcePartition implements AutoCloseable {
    /** A sweep looks at every key, so it is done about ten times in a time to live, within these bounds. */
    private static final long MIN_SWEEP_MILLIS = 500;

    private static final long MAX_SWEEP_MILLIS = 60_000;
    private static final int SWEEPS_IN_A_TTL = 10;

    /** Why the brokers refused what a record led to, and whether they have refused the whole of its dead letter too. */
    record Refusal(long offset, Problem problem, boolean isLetterWhole) {}

    final TopicPartition id;
    final StateTable table;

    /** It gives the offset to go on from. Null once the partition runs. */
    @Nullable
    Future<Restore.Place> restore;

    /** Of the first record of the backlog, if of any. */
    @Nullable
    Refusal refusal;

    private final Deque<ConsumerRecord<byte[], byte[]>> backlog = new ArrayDeque<>();
    private long backlogBytes;

    /** Past all that has been fetched, which may end with aborted records and transactions' markers. */
    private long fetchedOffset;

    /** The last one that was given to the writer. */
    private long sentOffset;

    private long activeAtNanos = System.nanoTime();
    private long sweptAtNanos = activeAtNanos;

    SourcePartition(TopicPartition id, StateTable table) {
        this.id = id;
        this.table = table;
    }

    boolean isRunning() {
        return restore == null;
    }

    void begin(Restore.Place place) {
        restore = null;
        table.setClock(place.clockMillis());
        fetchedOffset = place.offset();
        sentOffset = place.isCommitted() ? place.offset() : -1;
        activeAtNanos = System.nanoTime();
    }

    void add(List<ConsumerRecord<byte[], byte[]>> records, long nextOffset) {
        for (ConsumerRecord<byte[], byte[]> record : records) {
            backlog.add(record);
            backlogBytes += JobRecord.sizeOf(record);
        }
        fetchedOffset = nextOffset;
    }

    @Nullable
    ConsumerRecord<byte[], byte[]> peek() {
        return backlog.peek();
    }

    /** Removes the first record of the backlog, and returns its size. */
    long take() {
        long sizeBytes = JobRecord.sizeOf(backlog.remove());
        backlogBytes -= sizeBytes;
        return sizeBytes;
    }

    /** Of a record whose batch was undone. The last comes back first. */
    void putBack(ConsumerRecord<byte[], byte[]> record) {
        backlog.addFirst(record);
        backlogBytes += JobRecord.sizeOf(record);
    }

    boolean hasBacklogOf(int records, long sizeBytes) {
        return backlog.size() >= records || backlogBytes >= sizeBytes;
    }

    /** Whether its place has moved since it was last sent. */
    boolean hasMoved() {
        return nextOffset() != sentOffset;
    }

    /** Its place, for the writer. */
    OffsetAndMetadata checkpoint(String sourceId) {
        sentOffset = nextOffset();
        return new Checkpoint(sourceId, table.clockMillis(), table.size()).at(sentOffset);
    }

    /** What the writer had of it was not committed. */
    void forgetSent() {
        sentOffset = -1;
    }

    /** Call it while it has records to run, or is paused. */
    void markActive() {
        activeAtNanos = System.nanoTime();
    }

    /** The earliest that its clock can be at its next record. With no record in sight, the clock is taken to have run on by itself. */
    long expiryClockMillis(long nowMillis) {
        ConsumerRecord<byte[], byte[]> next = backlog.peek();
        return next == null
                ? table.clockMillis() + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - activeAtNanos)
                : Math.max(table.clockMillis(), Math.min(next.timestamp(), nowMillis));
    }

    boolean isSweepDue(Duration ttl) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - sweptAtNanos)
                >= Math.clamp(ttl.toMillis() / SWEEPS_IN_A_TTL, MIN_SWEEP_MILLIS, MAX_SWEEP_MILLIS);
    }

    void markSwept() {
        sweptAtNanos = System.nanoTime();
    }

    @Override
    public void close() {
        if (restore != null) {
            restore.cancel(true);
        }
        table.close();
    }

    private long nextOffset() {
        ConsumerRecord<byte[], byte[]> next = backlog.peek();
        return next == null ? fetchedOffset : next.offset();
    }
}
