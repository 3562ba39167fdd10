package io.warpline.metrics;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.prometheus.client.CollectorRegistry;
import io.warpline.engine.schedule.Completion;
import io.warpline.job.LinkedRoutine;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.JobListener;
import io.warpline.service.accounting.JobReport;
import io.warpline.service.accounting.JobReport.Ending;
import io.warpline.service.accounting.JobReport.Outcome;
import io.warpline.service.accounting.JobSource;
import io.warpline.service.accounting.Tenants;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Counts and times jobs. Meters are looked up once, since the registry's lookup would cost more than recording. */
public final class JobMetrics implements JobListener {
    private record Origin(JobSource source, String tenant) {}

    private record Meters(Counter jobs, Histograms.Series duration) {}

    private final MeterRegistry registry;
    private final Histograms durations;

    /** Bounded, since every label comes from the catalogue, the first pipelines or the first tenants. */
    private final Map<Ending, Meters> byEnding = new ConcurrentHashMap<>();

    private final Map<Origin, Counter> accepted = new ConcurrentHashMap<>();
    private final Map<Code, Counter> rejections;
    private final Map<Code, Counter> failures;
    private final Histograms.Series queue;
    private final Histograms.Series upload;
    private final Histograms.Series compute;
    private final Histograms.Series download;

    public JobMetrics(MeterRegistry registry, CollectorRegistry prometheus, List<JobSource> sources) {
        this.registry = registry;
        this.durations = new Histograms(
                        "warpline_job_duration_seconds",
                        "From an accepted job's first byte until its answer is ready",
                        "op")
                .register(prometheus);
        Histograms phases = new Histograms(
                        "warpline_job_phase_seconds", "The time that successful jobs spend in each phase", "phase")
                .register(prometheus);
        this.rejections =
                byReason("warpline.rejections", "Jobs that were never accepted, and requests that were refused access");
        this.failures = byReason("warpline.job.failures", "Accepted jobs that ended in a problem");
        this.queue = phases.of("queue");
        this.upload = phases.of("upload");
        this.compute = phases.of("compute");
        this.download = phases.of("download");
        // A series that appears at 1 has no rate, so the first failure would go unseen.
        sources.forEach(source -> accepted.computeIfAbsent(new Origin(source, Tenants.DEFAULT), this::register));
        Stream.concat(Catalogue.NAMES.stream(), Stream.of(LinkedRoutine.UNLABELLED))
                .forEach(operation -> {
                    for (Outcome outcome : Outcome.values()) {
                        sources.forEach(source -> counterOf(new Ending(operation, source, Tenants.DEFAULT, outcome)));
                    }
                });
        // A histogram is 16 series, so each operation's begins with its first job.
        var _ = durations.of(LinkedRoutine.UNLABELLED);
    }

    @Override
    public void jobAccepted(JobSource source, String tenant) {
        lookUp(accepted, new Origin(source, tenant), this::register).increment();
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
        Meters meters = lookUp(byEnding, ending, this::register);
        meters.jobs().increment();
        if (ending.outcome().isTimed()) {
            meters.duration().record(report.durationNanos());
        }
        if (problem != null) {
            requireNonNull((ending.outcome() == Outcome.REJECTED ? rejections : failures).get(problem.code()))
                    .increment();
        }
        if (completion != null) {
            queue.record(completion.queueNanos());
            upload.record(completion.timings().uploadNanos());
            compute.record(completion.timings().computeNanos());
            download.record(completion.timings().downloadNanos());
        }
    }

    private Meters register(Ending ending) {
        return new Meters(counterOf(ending), durations.of(ending.operation()));
    }

    /** The registry gives the same one each time. */
    private Counter counterOf(Ending ending) {
        return Counter.builder("warpline.jobs")
                .description("Jobs that have ended")
                .tag("op", ending.operation())
                .tag("source", ending.source().label())
                .tag("outcome", ending.outcome().label())
                .tag("tenant", ending.tenant())
                .register(registry);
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

    /** {@code computeIfAbsent} locks a bin to find any key but its first, and every event loop would queue there. */
    private static <K, V> V lookUp(Map<K, V> meters, K key, Function<K, V> register) {
        V known = meters.get(key);
        return known != null ? known : meters.computeIfAbsent(key, register);
    }
}
