package io.warpline.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.vertx.ext.web.RoutingContext;
import io.warpline.http.transfer.Preconditions;
import io.warpline.http.transfer.RequestTenant;
import io.warpline.service.JobService;
import io.warpline.service.registry.Registries;
import io.warpline.service.registry.StoredTensor;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Context;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Lists and deletes stored tensors. {@link JobRoutes} saves and reads them. */
@Path(JobRoutes.TENSORS)
public final class TensorResource {
    public record TensorListing(List<TensorEntry> tensors) {}

    /** A saved tensor has a version, and a job's output a ttl in seconds. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record TensorEntry(
            String tensor,
            String dtype,
            List<Long> shape,
            @Nullable String version,
            @Nullable Double ttl) {
        static TensorEntry of(StoredTensor stored) {
            Duration ttl = stored.ttl();
            TensorEntry reference = referenceTo(stored);
            return new TensorEntry(
                    reference.tensor,
                    reference.dtype,
                    reference.shape,
                    stored.version(),
                    ttl == null ? null : ttl.toNanos() / 1e9);
        }

        /** Only the fields that a job takes for an input. */
        static TensorEntry referenceTo(StoredTensor stored) {
            return new TensorEntry(
                    stored.name(),
                    stored.type().dtype().label(),
                    LongStream.of(stored.type().shape().lengths()).boxed().toList(),
                    null,
                    null);
        }
    }

    private final Registries registries;

    TensorResource(JobService service) {
        this.registries = service.registries();
    }

    @GET
    public TensorListing listTensors(@Context RoutingContext routing) {
        return new TensorListing(registries.tensorsOf(RequestTenant.of(routing)).table().list().stream()
                .map(TensorEntry::of)
                .toList());
    }

    @DELETE
    @Path("{name}")
    public void deleteTensor(@PathParam("name") String name, @Context RoutingContext routing) {
        registries.deleteTensor(RequestTenant.of(routing), name, Preconditions.of(routing.request()));
    }
}
