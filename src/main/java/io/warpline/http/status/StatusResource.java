package io.warpline.http.status;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import io.vertx.ext.web.RoutingContext;
import io.warpline.engine.memory.HostMemory;
import io.warpline.http.transfer.RequestTenant;
import io.warpline.service.JobService;
import io.warpline.service.accounting.Activity;
import io.warpline.service.accounting.History;
import io.warpline.service.accounting.JobReport;
import io.warpline.service.registry.SavedPipeline;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** What the status page shows of one tenant's jobs. */
@Path("/v1/status")
public final class StatusResource {
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record ServiceStatus(
            String tenant,
            double uptimeSeconds,
            Map<String, Long> jobs,
            Latency latency,
            HostUse hostMemory,
            List<Activity.Failure> failures,
            Trends history,
            String pipelinesDigest) {}

    /** Each list has an entry for each second of the last five minutes, the oldest first. A second without jobs has no quantiles. */
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record Trends(
            List<Float> ageSeconds,
            List<Float> succeededPerSecond,
            List<Float> failedPerSecond,
            List<@Nullable Float> medianSeconds,
            List<@Nullable Float> p99Seconds,
            List<Long> deviceUsedBytes,
            List<Long> deviceHeldBytes,
            List<Long> hostUsedBytes) {
        static Trends of(List<History.Point> points) {
            return new Trends(
                    each(points, point -> point.age().toMillis() / 1e3f),
                    each(points, point -> rate(point.jobs().succeeded(), point)),
                    each(points, point -> rate(point.jobs().failed(), point)),
                    known(points, point -> point.jobs().medianSeconds()),
                    known(points, point -> point.jobs().p99Seconds()),
                    each(points, point -> point.memory().deviceUsedBytes()),
                    each(points, point -> point.memory().deviceHeldBytes()),
                    each(points, point -> point.memory().hostUsedBytes()));
        }

        private static <T> List<T> each(List<History.Point> points, Function<History.Point, T> field) {
            return points.stream().map(field).toList();
        }

        private static List<@Nullable Float> known(List<History.Point> points, ToDoubleFunction<History.Point> field) {
            List<@Nullable Float> values = new ArrayList<>();
            points.stream().mapToDouble(field).forEach(value -> values.add(Double.isNaN(value) ? null : (float) value));
            return values;
        }

        private static float rate(long jobs, History.Point point) {
            return (float) (jobs * 1e9 / (double) point.length().toNanos());
        }
    }

    /** The last count is of the jobs past the last bound. */
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record Latency(List<Double> boundsSeconds, List<Long> counts) {}

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record HostUse(long usedBytes, long limitBytes) {}

    private static final List<Double> BOUNDS_SECONDS =
            Activity.LATENCY_BOUNDS.stream().map(bound -> bound.toNanos() / 1e9).toList();

    private final JobService service;
    private final History history;

    StatusResource(JobService service, HistorySampler sampler) {
        this.service = service;
        this.history = sampler.history;
    }

    @GET
    public ServiceStatus readStatus(@Context RoutingContext routing) {
        String tenant = RequestTenant.of(routing);
        Activity activity = service.tenants().activityOf(tenant);
        Map<String, Long> jobs = new LinkedHashMap<>();
        jobs.put("accepted", activity.accepted());
        jobs.put("open", activity.open());
        for (JobReport.Outcome outcome : JobReport.Outcome.values()) {
            jobs.put(outcome.label(), activity.ended(outcome));
        }
        HostMemory memory = service.hostMemory();
        return new ServiceStatus(
                tenant,
                ManagementFactory.getRuntimeMXBean().getUptime() / 1e3,
                jobs,
                new Latency(BOUNDS_SECONDS, activity.latencies()),
                new HostUse(memory.reservedBytes(), memory.limitBytes()),
                activity.failures(),
                Trends.of(history.of(tenant, System.nanoTime())),
                pipelinesDigestOf(tenant));
    }

    /** It changes when a pipeline is saved or deleted, which tells the page to read the catalogue again. */
    private String pipelinesDigestOf(String tenant) {
        return DigestUtils.sha256Hex(service.registries().pipelinesOf(tenant).list().stream()
                .map(SavedPipeline::version)
                .collect(Collectors.joining(",")));
    }
}
