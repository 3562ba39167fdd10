package io.warpline.engine;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The policy that picks the next launch: the most urgent job, and with it every waiting job that can merge, up to a cap.
 * It never holds a job back to fill a batch, so a lone job pays nothing and batches grow with load.
 *
 * <p>Each step of priority counts as having arrived {@link #PRIORITY_STEP} earlier. Higher priorities go first, yet any
 * job that has waited long enough outranks every newcomer.
 *
 * <p>It has no lock, thread or clock. Admission bounds its size.
 */
final class MergeQueue<J> {
    static final Duration PRIORITY_STEP = Duration.ofSeconds(10);

    /** A job's place in the queue. */
    private static final class Entry<J> implements Comparable<Entry<J>> {
        final J job;
        final Object signature;
        final int maxMerged;
        final long dueNanos;
        final long sequence;

        Entry(J job, Object signature, int maxMerged, long dueNanos, long sequence) {
            this.job = job;
            this.signature = signature;
            this.maxMerged = maxMerged;
            this.dueNanos = dueNanos;
            this.sequence = sequence;
        }

        @Override
        public int compareTo(Entry<J> other) {
            return dueNanos == other.dueNanos
                    ? Long.compare(sequence, other.sequence)
                    : Long.signum(dueNanos - other.dueNanos);
        }
    }

    private final NavigableSet<Entry<J>> byUrgency = new TreeSet<>();
    private final Map<Object, LinkedHashMap<J, Entry<J>>> bySignature = new HashMap<>();
    private long sequence;

    /** Jobs merge when their signatures are equal. */
    void add(J job, Object signature, int maxMerged, int priority, long arrivalNanos) {
        var entry =
                new Entry<>(job, signature, maxMerged, arrivalNanos - priority * PRIORITY_STEP.toNanos(), sequence++);
        byUrgency.add(entry);
        bySignature.computeIfAbsent(signature, _ -> new LinkedHashMap<>()).put(job, entry);
    }

    /** Returns whether the job was waiting. */
    boolean remove(J job, Object signature) {
        Map<J, Entry<J>> peers = bySignature.get(signature);
        Entry<J> entry = peers == null ? null : peers.remove(job);
        if (peers == null || entry == null) {
            return false;
        }
        byUrgency.remove(entry);
        if (peers.isEmpty()) {
            bySignature.remove(signature);
        }
        return true;
    }

    /** Removes the next launch's jobs. The queue must not be empty. */
    List<J> take() {
        Entry<J> leader = byUrgency.first();
        var peers = requireNonNull(bySignature.get(leader.signature));
        List<J> jobs = new ArrayList<>(Math.min(peers.size(), leader.maxMerged));
        jobs.add(leader.job);
        remove(leader.job, leader.signature);
        while (jobs.size() < leader.maxMerged && !peers.isEmpty()) {
            jobs.add(peers.firstEntry().getKey());
            remove(jobs.getLast(), leader.signature);
        }
        return jobs;
    }

    boolean isEmpty() {
        return byUrgency.isEmpty();
    }
}
