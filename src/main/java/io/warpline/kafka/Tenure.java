package io.warpline.kafka;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The books of one partition, from when it is assigned to this consumer until it is taken away. It has no thread and does no I/O.
 *
 * <pre>
 *   answered │ in flight, some answered │ waiting │ not fetched
 *            ▲ committed                          ▲ next       ▲ the mark's until
 * </pre>
 *
 * <p>A record starts only once a committed {@link Mark} covers it. Marks reach ahead, so few records have to wait for a commit.
 */
final class Tenure {
    /** Keeps a mark within the 4 KiB that brokers allow. */
    static final int MAX_STRAGGLERS = 32;

    final TopicPartition partition;

    /** Of the group, at the assignment. Records that were polled in an earlier one belong to an earlier tenure. */
    final int generation;

    private final String process;

    @GuardedBy("this")
    private final LinkedHashSet<Long> unanswered = new LinkedHashSet<>();

    @GuardedBy("this")
    private long next = -1;

    @GuardedBy("this")
    private long struckOffset = -1;

    @GuardedBy("this")
    private long aloneOffset = -1;

    @GuardedBy("this")
    private @Nullable OffsetAndMetadata committed;

    /** What the predecessor left, with its own death counted. Null until the tenure is opened. */
    private volatile @Nullable Mark inherited;

    private volatile String idPrefix = "";
    private volatile long coveredUntil;
    private volatile boolean ended;

    Tenure(TopicPartition partition, int generation, String process) {
        this.partition = partition;
        this.generation = generation;
        this.process = process;
    }

    /** Returns false, and takes none, if they do not follow the earlier ones: the log was cut or made anew. */
    synchronized boolean receive(long... offsets) {
        if (offsets[0] < next) {
            return false;
        }
        for (long offset : offsets) {
            unanswered.add(offset);
            next = offset + 1;
        }
        return true;
    }

    /** Call it once records have been received, with the partition's last commit and its end. */
    synchronized void open(String topicId, @Nullable OffsetAndMetadata last, long endOffset) {
        Mark mark = last == null || last.offset() > frontier() ? Mark.NONE : Mark.read(last.metadata());
        boolean diedAlone = mark.alone() != null && !process.equals(mark.alone());
        struckOffset = last == null ? -1 : last.offset();
        idPrefix = topicId + "-" + partition.partition() + "-";
        inherited = new Mark(
                mark.stragglers(),
                mark.from(),
                Math.min(mark.until(), endOffset),
                mark.deaths() + (diedAlone ? 1 : 0),
                null);
    }

    boolean isOpen() {
        return inherited != null;
    }

    /** The same at every delivery of the record. */
    String idOf(long offset) {
        return idPrefix + offset;
    }

    boolean isSuspect(long offset) {
        return requireNonNull(inherited).suspects(offset);
    }

    boolean covers(long offset) {
        return offset < coveredUntil;
    }

    synchronized boolean isFirstUnanswered(long offset) {
        return frontier() == offset;
    }

    synchronized int deathsAt(long offset) {
        return offset == struckOffset ? requireNonNull(inherited).deaths() : 0;
    }

    /** Has the next commit say whether the first unanswered record is running alone. */
    synchronized void setAlone(boolean isAlone) {
        aloneOffset = isAlone ? frontier() : -1;
    }

    synchronized void answered(long offset) {
        unanswered.remove(offset);
    }

    /** What to commit now, unless that has been. The mark reaches {@code lead} offsets past what has been received. */
    synchronized Optional<OffsetAndMetadata> progress(long lead) {
        if (!isOpen()) {
            return Optional.empty();
        }
        List<Long> oldest = unanswered.stream().limit(MAX_STRAGGLERS + 1).toList();
        Mark mark = isRecovering()
                ? recoveryMark(aloneOffset == frontier() ? process : null)
                : new Mark(
                        oldest.subList(0, Math.min(oldest.size(), MAX_STRAGGLERS)),
                        oldest.size() > MAX_STRAGGLERS ? oldest.getLast() : next,
                        Math.max(coveredUntil, next + lead),
                        0,
                        null);
        OffsetAndMetadata commit = new OffsetAndMetadata(frontier(), mark.text());
        if (commit.equals(committed)) {
            return Optional.empty();
        }
        // A commit that seems to fail may yet have been made.
        committed = null;
        return Optional.of(commit);
    }

    synchronized void confirm(OffsetAndMetadata commit) {
        committed = commit;
        coveredUntil = Mark.read(commit.metadata()).until();
    }

    /** Returns the last commit to make, which passes on only the suspicions that were inherited. */
    synchronized Optional<OffsetAndMetadata> end() {
        ended = true;
        return isOpen()
                ? Optional.of(new OffsetAndMetadata(
                        frontier(), isRecovering() ? recoveryMark(null).text() : ""))
                : Optional.empty();
    }

    boolean hasEnded() {
        return ended;
    }

    @GuardedBy("this")
    private long frontier() {
        return unanswered.isEmpty() ? next : unanswered.getFirst();
    }

    @GuardedBy("this")
    private boolean isRecovering() {
        return frontier() < requireNonNull(inherited).until();
    }

    @GuardedBy("this")
    private Mark recoveryMark(@Nullable String alone) {
        Mark mark = requireNonNull(inherited);
        return new Mark(mark.stragglers(), mark.from(), mark.until(), deathsAt(frontier()), alone);
    }
}
