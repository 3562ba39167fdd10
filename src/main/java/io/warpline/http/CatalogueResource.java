package io.warpline.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.warpline.ops.Catalogue;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the operations. */
@Path(JobRoutes.OPERATIONS)
public final class CatalogueResource {
    public record Listing(List<OperationEntry> ops) {}

    public record OperationEntry(
            String name, String summary, List<String> inputs, List<ParamEntry> params, List<String> outputs) {
        static OperationEntry of(Operation operation) {
            return new OperationEntry(
                    operation.name(),
                    operation.summary(),
                    operation.inputs(),
                    operation.params().stream().map(ParamEntry::of).toList(),
                    operation.outputs());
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

    @GET
    public Listing listOperations() {
        return new Listing(Catalogue.OPERATIONS.stream().map(OperationEntry::of).toList());
    }

    @GET
    @Path("{op}")
    public OperationEntry describeOperation(@PathParam("op") String name) {
        return OperationEntry.of(Catalogue.find(name));
    }
}
