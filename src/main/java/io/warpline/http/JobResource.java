package io.warpline.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import io.warpline.http.transfer.RequestTenant;
import io.warpline.job.JobStatus;
import io.warpline.problem.Problem;
import io.warpline.service.JobService;
import io.warpline.service.background.AsyncJobs;
import io.warpline.wire.json.StatusDocument;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Context;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.math.NumberUtils;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** Lists, watches and removes asynchronous jobs. {@link JobRoutes} takes them, and gives their results. {@code openapi.yaml} describes all of these. */
@Path(JobRoutes.JOBS)
@RunOnVirtualThread
public final class JobResource {
    private static final int DEFAULT_PAGE = 100;
    private static final int MAX_PAGE = 1000;

    /** {@code next} is the address of the next page, if there is one. */
    public record JobListing(
            List<ObjectNode> jobs, @Nullable String next) {}

    private final JobService service;

    JobResource(JobService service) {
        this.service = service;
    }

    @Operation(hidden = true)
    @GET
    public JobListing listJobs(@Context RoutingContext routing) {
        QueryParameters query = new QueryParameters(routing, "state", "limit", "cursor");
        Set<JobStatus.State> states = query.has("state")
                ? query.list("state").map(JobStatus.State::named).collect(Collectors.toSet())
                : EnumSet.allOf(JobStatus.State.class);
        int limit = (int) query.number("limit", DEFAULT_PAGE, MAX_PAGE);
        AsyncJobs.Page page =
                jobsOf(routing).list(states, query.number("cursor", Long.MAX_VALUE, Long.MAX_VALUE), limit);
        String filter = query.has("state")
                ? "&state="
                        + states.stream().sorted().map(JobStatus.State::label).collect(Collectors.joining(","))
                : "";
        return new JobListing(
                page.jobs().stream().map(StatusDocument::of).toList(),
                page.next() == null ? null : JobRoutes.JOBS + "?limit=" + limit + filter + "&cursor=" + page.next());
    }

    @Operation(hidden = true)
    @GET
    @Path("{id}")
    public ObjectNode readJob(@PathParam("id") String id, @Context RoutingContext routing) {
        String wait = new QueryParameters(routing, "wait").text("wait").orElse("0");
        double seconds = NumberUtils.toDouble(wait, -1);
        if (!(seconds >= 0)) {
            throw Problem.invalid(
                    "The parameter 'wait' must be a number of seconds from 0, but is %s.", Problem.quote(wait));
        }
        return StatusDocument.of(jobsOf(routing).await(id, Duration.ofMillis((long) (seconds * 1000))));
    }

    @Operation(hidden = true)
    @DELETE
    @Path("{id}")
    public void removeJob(@PathParam("id") String id, @Context RoutingContext routing) {
        jobsOf(routing).remove(id);
    }

    private AsyncJobs jobsOf(RoutingContext routing) {
        return service.asyncJobsOf(RequestTenant.of(routing));
    }
}
