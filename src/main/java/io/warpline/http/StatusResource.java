package io.warpline.http;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import io.vertx.ext.web.RoutingContext;
import io.warpline.engine.HostMemory;
import io.warpline.service.Activity;
import io.warpline.service.JobReport;
import io.warpline.service.JobService;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
            List<Activity.Failure> failures) {}

    /** The last count is of the jobs past the last bound. */
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record Latency(List<Double> boundsSeconds, List<Long> counts) {}

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    public record HostUse(long usedBytes, long limitBytes) {}

    private static final List<Double> BOUNDS_SECONDS =
            Activity.LATENCY_BOUNDS.stream().map(bound -> bound.toNanos() / 1e9).toList();

    private final JobService service;

    StatusResource(JobService service) {
        this.service = service;
    }

    @GET
    public ServiceStatus readStatus(@Context RoutingContext routing) {
        String tenant = Gate.tenantOf(routing);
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
                activity.failures());
    }
}
