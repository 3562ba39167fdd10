package io.warpline.kafka.consumer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.kafka.record.Origin;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one partition, from when this consumer knows where to begin until it is taken away. It has no thread and does no I/O.
 *
 * <pre>
 *   answered │ in flight, some answered │ waiting │ not fetched
 *            ▲ committed                          ▲ next       ▲ the metadata's until
 * </pre>
 *
 * <p>A record starts only once a commit's {@link CommitMetadata} covers it. That reaches ahead, so few records have to wait for a commit.
 */
final class PartitionState {
    /** Keeps the metadata within the 4 KiB that brokers allow. */
    static final int MAX_STRAGGLERS = 32;

    final TopicPartition partition;

    private final String topicId;
    private final String process;

    /** What the predecessor left, with its own crash counted. */
    private final CommitMetadata inherited;

    private final long firstOffset;

    @GuardedBy("this")
    private final LinkedHashSet<Long> unanswered = new LinkedHashSet<>();

    @GuardedBy("this")
    private long next;

    @GuardedBy("this")
    private boolean hasReceived;

    @GuardedBy("this")
    private long aloneOffset = -1;

    @GuardedBy("this")
    private @Nullable OffsetAndMetadata committed;

    private volatile long coveredUntil;
    private volatile boolean ended;

    /** @param start where to begin, with the metadata of the commit that said so */
    PartitionState(TopicPartition partition, String topicId, String process, OffsetAndMetadata start, long endOffset) {
        this.partition = partition;
        this.topicId = topicId;
        this.process = process;
        this.firstOffset = start.offset();
        this.next = start.offset();
        CommitMetadata left = CommitMetadata.read(start.metadata());
        boolean diedAlone = left.alone() != null && !process.equals(left.alone());
        this.inherited = new CommitMetadata(
                left.stragglers(),
                left.from(),
                Math.min(left.until(), endOffset),
                left.crashes() + (diedAlone ? 1 : 0),
                null,
                topicId);
    }

    /**
     * Notes what a poll brought.
     *
     * @param position where the next poll begins, which may be past aborted records and the markers of transactions
     */
    synchronized void receive(long[] offsets, long position) {
        for (long offset : offsets) {
            unanswered.add(offset);
            hasReceived = true;
        }
        next = position;
    }

    /** The first offset that has not been received. */
    synchronized long next() {
        return next;
    }

    /** The first offset that has not been answered. */
    synchronized long frontier() {
        return unanswered.isEmpty() ? next : unanswered.getFirst();
    }

    String idOf(long offset) {
        return Origin.defaultJobId(topicId, partition.partition(), offset);
    }

    boolean isSuspect(long offset) {
        return inherited.suspects(offset);
    }

    boolean covers(long offset) {
        return offset < coveredUntil;
    }

    int crashesAt(long offset) {
        return offset == firstOffset ? inherited.crashes() : 0;
    }

    /** Has the next commit say whether the first unanswered record is running alone. */
    synchronized void setAlone(boolean isAlone) {
        aloneOffset = isAlone ? frontier() : -1;
    }

    synchronized void answered(long offset) {
        unanswered.remove(offset);
    }

    /** What to commit now, unless that has been. It covers {@code lead} offsets past what has been received. */
    synchronized Optional<OffsetAndMetadata> progress(long lead) {
        OffsetAndMetadata commit = commitOf(
                hasReceived && !isRecovering() ? inFlight(lead) : handedOn(aloneOffset == frontier() ? process : null));
        if (commit.equals(committed)) {
            return Optional.empty();
        }
        // A commit that seems to fail may yet have been made.
        committed = null;
        return Optional.of(commit);
    }

    synchronized void confirm(OffsetAndMetadata commit) {
        committed = commit;
        coveredUntil = CommitMetadata.read(commit.metadata()).until();
    }

    /** Returns the last commit to make, which passes on only the suspicions that were inherited. */
    synchronized OffsetAndMetadata end() {
        ended = true;
        return commitOf(handedOn(null));
    }

    boolean hasEnded() {
        return ended;
    }

    private OffsetAndMetadata commitOf(CommitMetadata metadata) {
        return new OffsetAndMetadata(frontier(), metadata.text());
    }

    private boolean isRecovering() {
        return frontier() < inherited.until();
    }

    @GuardedBy("this")
    private CommitMetadata inFlight(long lead) {
        List<Long> oldest = unanswered.stream().limit(MAX_STRAGGLERS + 1).toList();
        return new CommitMetadata(
                oldest.subList(0, Math.min(oldest.size(), MAX_STRAGGLERS)),
                oldest.size() > MAX_STRAGGLERS ? oldest.getLast() : next,
                Math.max(coveredUntil, next + lead),
                0,
                null,
                topicId);
    }

    /** The inherited suspicions that still stand. */
    private CommitMetadata handedOn(@Nullable String alone) {
        return isRecovering()
                ? new CommitMetadata(
                        inherited.stragglers(),
                        inherited.from(),
                        inherited.until(),
                        crashesAt(frontier()),
                        alone,
                        topicId)
                : CommitMetadata.settled(topicId);
    }
}
