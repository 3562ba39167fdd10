package io.warpline.http;

import static java.util.Objects.requireNonNull;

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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

            @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonProperty("optional_inputs")
            List<String> optionalInputs,

            @JsonInclude(JsonInclude.Include.NON_DEFAULT) @JsonProperty("more_inputs")
            boolean moreInputs,

            List<ParamEntry> params,
            List<String> outputs,

            @JsonInclude(JsonInclude.Include.NON_DEFAULT) @JsonProperty("more_outputs")
            boolean moreOutputs,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String revision,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String family,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            ExampleJob example) {
        static OperationEntry of(Operation operation, Catalogue.Family family) {
            return new OperationEntry(
                    operation.name(),
                    operation.summary(),
                    operation.inputNames().listed(),
                    operation.inputNames().optional(),
                    operation.inputNames().takesFurther(),
                    operation.params().stream().map(ParamEntry::of).toList(),
                    operation.outputs(),
                    operation.hasAnyOutputs(),
                    null,
                    family.title(),
                    ExampleJob.of(operation));
        }

        static OperationEntry of(SavedPipeline pipeline) {
            PipelineDefinition definition = pipeline.definition();
            return new OperationEntry(
                    definition.name(),
                    definition.summary(),
                    definition.inputNames(),
                    List.of(),
                    false,
                    definition.params().stream().map(ParamEntry::of).toList(),
                    definition.outputNames(),
                    false,
                    pipeline.version(),
                    null,
                    null);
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

    private static final Map<String, OperationEntry> BUILT_INS = builtIns();

    private final Registries registries;

    CatalogueResource(JobService service) {
        this.registries = service.registries();
    }

    @GET
    public Listing listOperations(@Context RoutingContext routing) {
        return new Listing(entriesOf(registries.pipelinesOf(RequestTenant.of(routing))));
    }

    private static Map<String, OperationEntry> builtIns() {
        Map<String, OperationEntry> entries = new LinkedHashMap<>();
        for (Catalogue.Family family : Catalogue.FAMILIES) {
            family.operations()
                    .forEach(operation -> entries.put(operation.name(), OperationEntry.of(operation, family)));
        }
        return entries;
    }

    private static List<OperationEntry> entriesOf(PipelineRegistry pipelines) {
        return Stream.concat(
                        BUILT_INS.values().stream()
                                .filter(entry -> pipelines.lookUp(entry.name()).isEmpty()),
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
                .orElseGet(() -> requireNonNull(
                        BUILT_INS.get(pipelines.find(name).routine().name())));
    }
}
