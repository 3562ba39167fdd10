package io.warpline.http.kserve;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.warpline.engine.schedule.Completion;
import io.warpline.service.accounting.JobListener;
import io.warpline.service.accounting.JobReport;
import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** What each tenant's inference requests have done, model by model, in this process. */
@Singleton
public final class ModelStatistics {
    private static final int MAX_MODELS = 65_536;

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record ModelStats(
            String name,
            String version,
            long lastInference,
            long inferenceCount,
            long executionCount,
            Map<String, Total> inferenceStats,
            List<Object> batchStats) {}

    public record Total(long count, long ns) {}

    private record Key(String tenant, String model) {}

    private final LoadingCache<Key, Counts> models =
            Caffeine.newBuilder().maximumSize(MAX_MODELS).build(_ -> new Counts());

    JobListener of(String tenant, String model) {
        return models.get(new Key(tenant, model));
    }

    ModelStats read(String tenant, String model) {
        return Objects.requireNonNullElseGet(models.getIfPresent(new Key(tenant, model)), Counts::new)
                .read(model);
    }

    private static final class Counts implements JobListener {
        private final Map<String, Total> totals = new LinkedHashMap<>();
        private long lastMillis;

        /** Each job has its share of the batch that it ran in. */
        private double batches;

        Counts() {
            Stream.of(
                            "success",
                            "fail",
                            "queue",
                            "compute_input",
                            "compute_infer",
                            "compute_output",
                            "cache_hit",
                            "cache_miss")
                    .forEach(name -> totals.put(name, new Total(0, 0)));
        }

        @Override
        public synchronized void jobEnded(JobReport report) {
            lastMillis = System.currentTimeMillis();
            Completion completion = report.completion();
            add(completion == null ? "fail" : "success", report.durationNanos());
            if (completion != null) {
                batches += 1.0 / completion.batchJobs();
                add("queue", completion.queueNanos());
                add("compute_input", completion.timings().uploadNanos());
                add("compute_infer", completion.timings().computeNanos());
                add("compute_output", completion.timings().downloadNanos());
            }
        }

        synchronized ModelStats read(String model) {
            long successes = requireNonNull(totals.get("success")).count();
            return new ModelStats(
                    model,
                    ModelResource.VERSION,
                    lastMillis,
                    successes,
                    Math.round(batches),
                    new LinkedHashMap<>(totals),
                    List.of());
        }

        private void add(String name, long nanos) {
            totals.computeIfPresent(name, (_, total) -> new Total(total.count() + 1, total.ns() + nanos));
        }
    }
}
