package io.warpline.metrics;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.warpline.engine.Completion;
import io.warpline.ops.Catalogue;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.JobListener;
import io.warpline.service.JobReport;
import io.warpline.service.JobReport.Ending;
import io.warpline.service.JobReport.Outcome;
import io.warpline.service.JobService;
import io.warpline.service.JobSource;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** Counts and times jobs. Meters are looked up once, since the registry's lookup would cost more than recording. */
public final class JobMetrics implements JobListener {
    private static final Duration[] BUCKETS = LongStream.of(
                    25,
                    100,
                    250,
                    1_000,
                    2_500,
                    10_000,
                    25_000,
                    100_000,
                    250_000,
                    1_000_000,
                    2_500_000,
                    10_000_000,
                    60_000_000)
            .mapToObj(micros -> Duration.ofNanos(1000 * micros))
            .toArray(Duration[]::new);

    private record Origin(JobSource source, String tenant) {}

    private record Meters(Counter jobs, Timer duration) {}

    private final MeterRegistry registry;

    /** Bounded, since every label comes from the catalogue, the first pipelines or the first tenants. */
    private final Map<Ending, Meters> byEnding = new ConcurrentHashMap<>();

    private final Map<Origin, Counter> accepted = new ConcurrentHashMap<>();
    private final Map<Code, Counter> rejections;
    private final Map<Code, Counter> failures;
    private final Timer queue;
    private final Timer upload;
    private final Timer compute;
    private final Timer download;

    public JobMetrics(MeterRegistry registry, List<JobSource> sources) {
        this.registry = registry;
        this.rejections =
                byReason("warpline.rejections", "Jobs that were never accepted, and requests that were refused access");
        this.failures = byReason("warpline.job.failures", "Accepted jobs that ended in a problem");
        this.queue = phase("queue");
        this.upload = phase("upload");
        this.compute = phase("compute");
        this.download = phase("download");
        // A series that appears at 1 has no rate, so the first failure would go unseen.
        sources.forEach(
                source -> accepted.computeIfAbsent(new Origin(source, JobService.DEFAULT_TENANT), this::register));
        for (String operation : Catalogue.NAMES) {
            for (Outcome outcome : Outcome.values()) {
                sources.forEach(source -> byEnding.computeIfAbsent(
                        new Ending(operation, source, JobService.DEFAULT_TENANT, outcome), this::register));
            }
        }
    }

    @Override
    public void jobAccepted(JobSource source, String tenant) {
        accepted.computeIfAbsent(new Origin(source, tenant), this::register).increment();
    }

    /** Counts a request that was turned away before it could be a job. */
    public void refused(Problem problem) {
        requireNonNull(rejections.get(problem.code())).increment();
    }

    @Override
    public void jobEnded(JobReport report) {
        Ending ending = report.ending();
        Completion completion = report.completion();
        Problem problem = report.problem();
        Meters meters = byEnding.computeIfAbsent(ending, this::register);
        meters.jobs().increment();
        if (ending.outcome().isTimed()) {
            meters.duration().record(report.durationNanos(), TimeUnit.NANOSECONDS);
        }
        if (problem != null) {
            requireNonNull((ending.outcome() == Outcome.REJECTED ? rejections : failures).get(problem.code()))
                    .increment();
        }
        if (completion != null) {
            queue.record(completion.queueNanos(), TimeUnit.NANOSECONDS);
            upload.record(completion.timings().uploadNanos(), TimeUnit.NANOSECONDS);
            compute.record(completion.timings().computeNanos(), TimeUnit.NANOSECONDS);
            download.record(completion.timings().downloadNanos(), TimeUnit.NANOSECONDS);
        }
    }

    private Meters register(Ending ending) {
        String op = ending.operation();
        return new Meters(
                Counter.builder("warpline.jobs")
                        .description("Jobs that have ended")
                        .tags(
                                "op",
                                op,
                                "source",
                                ending.source().label(),
                                "outcome",
                                ending.outcome().label(),
                                "tenant",
                                ending.tenant())
                        .register(registry),
                histogram(
                        "warpline.job.duration",
                        "From an accepted job's first byte until its answer is ready",
                        "op",
                        op));
    }

    private Counter register(Origin origin) {
        return Counter.builder("warpline.jobs.accepted")
                .description("Jobs that this process has taken on")
                .tags("source", origin.source().label(), "tenant", origin.tenant())
                .register(registry);
    }

    private Map<Code, Counter> byReason(String name, String description) {
        Map<Code, Counter> counters = new EnumMap<>(Code.class);
        for (Code code : Code.values()) {
            counters.put(
                    code,
                    Counter.builder(name)
                            .description(description)
                            .tag("reason", code.label())
                            .register(registry));
        }
        return counters;
    }

    private Timer phase(String name) {
        return histogram("warpline.job.phase", "The time that successful jobs spend in each phase", "phase", name);
    }

    private Timer histogram(String name, String description, String label, String value) {
        return Timer.builder(name)
                .description(description)
                .tag(label, value)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }
}
