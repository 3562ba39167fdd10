package io.warpline.service;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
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

    private final LongAdder accepted = new LongAdder();
    private final Map<JobReport.Outcome, LongAdder> ended = new EnumMap<>(JobReport.Outcome.class);
    private final LongAdder[] latencies =
            Stream.generate(LongAdder::new).limit(BOUND_NANOS.length + 1L).toArray(LongAdder[]::new);

    @GuardedBy("this")
    private final Deque<Failure> failures = new ArrayDeque<>();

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
        requireNonNull(ended.get(ending.outcome())).increment();
        if (ending.outcome().isTimed()) {
            int place = Arrays.binarySearch(BOUND_NANOS, report.durationNanos());
            latencies[place < 0 ? ~place : place].increment();
        }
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

    private synchronized void add(Failure failure) {
        failures.addFirst(failure);
        if (failures.size() > MAX_FAILURES) {
            failures.removeLast();
        }
    }
}
