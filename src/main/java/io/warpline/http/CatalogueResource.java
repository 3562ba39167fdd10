package io.warpline.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.vertx.ext.web.RoutingContext;
import io.warpline.http.transfer.RequestTenant;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.PipelineDefinition;
import io.warpline.service.JobService;
import io.warpline.service.registry.PipelineRegistry;
import io.warpline.service.registry.Registries;
import io.warpline.service.registry.SavedPipeline;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Context;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the operations, and the saved pipelines with them. */
@Path(JobRoutes.OPERATIONS)
public final class CatalogueResource {
    public record Listing(List<OperationEntry> ops) {}

    public record OperationEntry(
            String name,
            String summary,
            List<String> inputs,
            List<ParamEntry> params,
            List<String> outputs,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String revision) {
        static OperationEntry of(Operation operation) {
            return new OperationEntry(
                    operation.name(),
                    operation.summary(),
                    operation.inputs(),
                    operation.params().stream().map(ParamEntry::of).toList(),
                    operation.outputs(),
                    null);
        }

        static OperationEntry of(SavedPipeline pipeline) {
            PipelineDefinition definition = pipeline.definition();
            return new OperationEntry(
                    definition.name(),
                    definition.summary(),
                    definition.inputNames(),
                    definition.params().stream().map(ParamEntry::of).toList(),
                    definition.outputNames(),
                    pipeline.version());
        }
    }

    public record ParamEntry(
            String name,
            String type,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> choices,
            boolean required,

            @JsonInclude(JsonInclude.Include.NON_NULL) @JsonProperty("default") @Nullable
            String defaultText,

            String description) {
        static ParamEntry of(Param<?> param) {
            return new ParamEntry(
                    param.name(),
                    param.type(),
                    param.choices(),
                    param.defaultText() == null,
                    param.defaultText(),
                    param.description());
        }
    }

    private final Registries registries;

    CatalogueResource(JobService service) {
        this.registries = service.registries();
    }

    @GET
    public Listing listOperations(@Context RoutingContext routing) {
        return new Listing(entriesOf(registries.pipelinesOf(RequestTenant.of(routing))));
    }

    private static List<OperationEntry> entriesOf(PipelineRegistry pipelines) {
        return Stream.concat(
                        Catalogue.OPERATIONS.stream()
                                .filter(operation ->
                                        pipelines.lookUp(operation.name()).isEmpty())
                                .map(OperationEntry::of),
                        pipelines.list().stream().map(OperationEntry::of))
                .toList();
    }

    @GET
    @Path("{op}")
    public OperationEntry describeOperation(@PathParam("op") String name, @Context RoutingContext routing) {
        PipelineRegistry pipelines = registries.pipelinesOf(RequestTenant.of(routing));
        return pipelines
                .lookUp(name)
                .map(OperationEntry::of)
                .orElseGet(() -> OperationEntry.of(
                        Catalogue.find(pipelines.find(name).routine().name())));
    }
}
