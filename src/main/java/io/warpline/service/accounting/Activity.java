package io.warpline.service.accounting;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** What one tenant's jobs have done in this process. */
public final class Activity {
    /** From 25 microseconds to two minutes, three to each doubling, so that a quantile is right to about a tenth. */
    public static final List<Duration> LATENCY_BOUNDS = IntStream.range(0, 68)
            .mapToObj(step -> Duration.ofNanos(Math.round(25_000 * Math.pow(2, step / 3.0))))
            .toList();

    private static final long[] BOUND_NANOS =
            LATENCY_BOUNDS.stream().mapToLong(Duration::toNanos).toArray();
    private static final int MAX_FAILURES = 20;

    /** A Kafka record's id is its client's text, and a detail may list hundreds of names. */
    private static final int MAX_TEXT_LENGTH = 1000;

    public record Failure(String at, String id, String op, String source, String code, String detail) {}

    /**
     * The jobs that ended between two samples.
     *
     * @param failed those that were rejected too
     * @param medianSeconds NaN if none was timed, as is the other quantile
     */
    public record Change(long succeeded, long failed, double medianSeconds, double p99Seconds) {
        static final Change NONE = new Change(0, 0, Double.NaN, Double.NaN);
    }

    /** The counts as a sample of the {@link History} found them. */
    private record Mark(long sample, long succeeded, long failed, List<Long> latencies) {
        static final Mark START = new Mark(0, 0, 0, Collections.nCopies(BOUND_NANOS.length + 1, 0L));
    }

    private final LongAdder accepted = new LongAdder();
    private final Map<JobReport.Outcome, LongAdder> ended = new EnumMap<>(JobReport.Outcome.class);
    private final LongAdder[] latencies =
            Stream.generate(LongAdder::new).limit(BOUND_NANOS.length + 1L).toArray(LongAdder[]::new);

    @GuardedBy("this")
    private final Deque<Failure> failures = new ArrayDeque<>();

    private volatile Mark mark = Mark.START;

    Activity() {
        Stream.of(JobReport.Outcome.values()).forEach(outcome -> ended.put(outcome, new LongAdder()));
    }

    public long accepted() {
        return accepted.sum();
    }

    public long ended(JobReport.Outcome outcome) {
        return requireNonNull(ended.get(outcome)).sum();
    }

    /** Accepted, and not ended. */
    public long open() {
        long over = ended(JobReport.Outcome.SUCCEEDED)
                + ended(JobReport.Outcome.FAILED)
                + ended(JobReport.Outcome.CANCELLED);
        // A stored job can end a moment before its acceptance is counted.
        return Math.max(0, accepted() - over);
    }

    /** The jobs in each bucket, and last those beyond. */
    public List<Long> latencies() {
        return Stream.of(latencies).map(LongAdder::sum).toList();
    }

    /** The newest first. */
    public synchronized List<Failure> failures() {
        return List.copyOf(failures);
    }

    void jobAccepted() {
        accepted.increment();
    }

    void jobEnded(JobReport report) {
        JobReport.Ending ending = report.ending();
        if (ending.outcome().isTimed()) {
            int place = Arrays.binarySearch(BOUND_NANOS, report.durationNanos());
            latencies[place < 0 ? ~place : place].increment();
        }
        // Last, so that a sample that counts the job has its latency too.
        requireNonNull(ended.get(ending.outcome())).increment();
        Problem problem = report.problem();
        if (problem != null) {
            add(new Failure(
                    Instant.now().toString(),
                    StringUtils.abbreviate(report.id(), MAX_TEXT_LENGTH),
                    ending.operation(),
                    ending.source().label(),
                    problem.code().label(),
                    StringUtils.abbreviate(problem.detail(), MAX_TEXT_LENGTH)));
        }
    }

    boolean hasChanged() {
        return ended(JobReport.Outcome.SUCCEEDED) + failedOrRejected() != mark.succeeded() + mark.failed();
    }

    long lastSample() {
        return mark.sample();
    }

    /** What has happened since the last call. Only the {@link History} calls it. */
    Change takeChange(long sample) {
        Mark before = mark;
        Mark after = new Mark(sample, ended(JobReport.Outcome.SUCCEEDED), failedOrRejected(), latencies());
        mark = after;
        long[] counts = new long[after.latencies().size()];
        Arrays.setAll(
                counts,
                bucket -> after.latencies().get(bucket) - before.latencies().get(bucket));
        return new Change(
                after.succeeded() - before.succeeded(),
                after.failed() - before.failed(),
                quantileSeconds(0.5, counts),
                quantileSeconds(0.99, counts));
    }

    private long failedOrRejected() {
        return ended(JobReport.Outcome.FAILED) + ended(JobReport.Outcome.REJECTED);
    }

    /** Interpolates within a bucket, as Prometheus does. The overflow counts as the last bound. */
    private static double quantileSeconds(double share, long[] counts) {
        double rank = share * (double) LongStream.of(counts).sum();
        for (int bucket = 0; bucket < counts.length; bucket++) {
            double count = (double) counts[bucket];
            if (count > 0 && rank <= count) {
                double lower = bucket == 0 ? 0 : (double) BOUND_NANOS[bucket - 1];
                double upper = (double) BOUND_NANOS[Math.min(bucket, BOUND_NANOS.length - 1)];
                return (lower + (upper - lower) * rank / count) / 1e9;
            }
            rank -= count;
        }
        return Double.NaN;
    }

    private synchronized void add(Failure failure) {
        failures.addFirst(failure);
        if (failures.size() > MAX_FAILURES) {
            failures.removeLast();
        }
    }
}
