package io.warpline.http.streams;

import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.json.Json;
import io.vertx.ext.web.RoutingContext;
import io.warpline.http.transfer.Preconditions;
import io.warpline.http.transfer.RequestTenant;
import io.warpline.kafka.streams.StreamSupervisor;
import io.warpline.service.JobService;
import io.warpline.service.registry.Registries;
import io.warpline.service.registry.SavedStream;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Lists, reads and deletes streams. {@link StreamExchange} saves and tries them. {@code openapi.yaml} describes the routes. */
@Path(StreamResource.ROOT)
@RunOnVirtualThread
public final class StreamResource {
    public static final String ROOT = "/v1/streams";

    private final Registries registries;
    private final StreamSupervisor supervisor;

    StreamResource(JobService service, StreamSupervisor supervisor) {
        this.registries = service.registries();
        this.supervisor = supervisor;
    }

    @Operation(hidden = true)
    @GET
    @Produces(MediaType.APPLICATION_JSON)
    public String listStreams(@Context RoutingContext routing) {
        return Json.encode(new StreamDocuments.Listing(registries.streams().listOf(RequestTenant.of(routing)).stream()
                .map(stream -> StreamDocuments.Entry.of(stream, supervisor.statusOf(stream)))
                .toList()));
    }

    @Operation(hidden = true)
    @GET
    @Path("{name}")
    @Produces(MediaType.APPLICATION_JSON)
    public Response readStream(@PathParam("name") String name, @Context RoutingContext routing) {
        SavedStream stream = registries.streams().get(RequestTenant.of(routing), name);
        return Response.ok(Json.encode(StreamDocuments.of(stream, supervisor.measure(stream))))
                .tag(stream.version())
                .build();
    }

    @Operation(hidden = true)
    @DELETE
    @Path("{name}")
    public void deleteStream(@PathParam("name") String name, @Context RoutingContext routing) {
        registries.deleteStream(RequestTenant.of(routing), name, Preconditions.of(routing.request()));
    }
}
