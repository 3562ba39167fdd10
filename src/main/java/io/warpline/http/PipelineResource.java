package io.warpline.http;

import io.vertx.ext.web.RoutingContext;
import io.warpline.http.transfer.Preconditions;
import io.warpline.http.transfer.RequestTenant;
import io.warpline.service.JobService;
import io.warpline.service.registry.Registries;
import io.warpline.service.registry.SavedPipeline;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;

/** Lists, reads and deletes saved pipelines. {@link JobRoutes} saves them. */
@Path(JobRoutes.PIPELINES)
public final class PipelineResource {
    public record PipelineListing(List<CatalogueResource.OperationEntry> pipelines) {}

    private final Registries registries;

    PipelineResource(JobService service) {
        this.registries = service.registries();
    }

    @GET
    public PipelineListing listPipelines(@Context RoutingContext routing) {
        return new PipelineListing(registries.pipelinesOf(RequestTenant.of(routing)).list().stream()
                .map(CatalogueResource.OperationEntry::of)
                .toList());
    }

    @GET
    @Path("{name}")
    @Produces(MediaType.APPLICATION_JSON)
    public Response readPipeline(@PathParam("name") String name, @Context RoutingContext routing) {
        SavedPipeline pipeline =
                registries.pipelinesOf(RequestTenant.of(routing)).get(name);
        return Response.ok(pipeline.json()).tag(pipeline.version()).build();
    }

    @DELETE
    @Path("{name}")
    public void deletePipeline(@PathParam("name") String name, @Context RoutingContext routing) {
        registries.deletePipeline(RequestTenant.of(routing), name, Preconditions.of(routing.request()));
    }
}
