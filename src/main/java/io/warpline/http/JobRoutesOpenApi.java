package io.warpline.http;

import io.quarkus.smallrye.openapi.OpenApiFilter;
import io.warpline.http.auth.AuthFilter;
import io.warpline.http.kserve.ModelResource;
import io.warpline.job.JobOptions;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.tensor.DType;
import io.warpline.wire.Format;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.PathItem;
import org.eclipse.microprofile.openapi.models.media.Content;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.media.Schema.SchemaType;
import org.eclipse.microprofile.openapi.models.parameters.Parameter;

/** Adds a path for each operation of the catalogue, and how each route refuses. The schemas and responses it refers to are in {@code openapi.yaml}. */
@OpenApiFilter(stages = OpenApiFilter.RunStage.BUILD)
public final class JobRoutesOpenApi implements OASFilter {
    @Override
    public void filterOpenAPI(OpenAPI api) {
        for (Operation operation : Catalogue.OPERATIONS) {
            api.getPaths().addPathItem(JobRoutes.OPERATIONS + "/" + operation.name(), pathOf(operation));
        }
        api.getPaths()
                .getPathItems()
                .forEach((path, item) -> item.getOperations().values().forEach(route -> addRefusals(path, route)));
        for (String registry : List.of(JobRoutes.TENSORS, JobRoutes.PIPELINES)) {
            PathItem entry = api.getPaths().getPathItem(registry + "/{name}");
            for (var write : List.of(entry.getPUT(), entry.getDELETE())) {
                write.getResponses()
                        .addAPIResponse("412", OASFactory.createAPIResponse().ref("PreconditionFailed"));
            }
        }
        api.getComponents()
                .getSchemas()
                .getOrDefault("Dtype", OASFactory.createSchema())
                .setEnumeration(List.copyOf(DType.LABELS));
    }

    private static void addRefusals(String path, org.eclipse.microprofile.openapi.models.Operation route) {
        if (AuthFilter.isPublic(path)) {
            route.setSecurity(List.of(OASFactory.createSecurityRequirement()));
        }
        if (path.startsWith("/v")) {
            route.getResponses()
                    .setDefaultValue(OASFactory.createAPIResponse()
                            .ref(path.startsWith(ModelResource.ROOT) ? "InferenceError" : "Problem"));
        }
    }

    private static PathItem pathOf(Operation operation) {
        Content content = OASFactory.createContent();
        for (Format format : Format.REQUESTS) {
            Schema schema = switch (format) {
                case NPY, NPZ -> reference("Binary");
                case JSON -> inputsOf(operation, "Tensor");
                case MULTIPART -> inputsOf(operation, "Binary");
            };
            content.addMediaType(
                    format.mediaType(), OASFactory.createMediaType().schema(schema));
        }
        return OASFactory.createPathItem()
                .POST(OASFactory.createOperation()
                        .operationId(operation.name())
                        .summary(operation.summary())
                        .parameters(Stream.concat(operation.params().stream(), JobOptions.PARAMS.stream())
                                .map(JobRoutesOpenApi::parameterOf)
                                .toList())
                        .addParameter(OASFactory.createParameter().ref("Prefer"))
                        .addParameter(OASFactory.createParameter().ref("IdempotencyKey"))
                        .addParameter(OASFactory.createParameter().ref("Release"))
                        .requestBody(OASFactory.createRequestBody()
                                .required(!operation.inputs().isEmpty())
                                .description(
                                        operation.inputSpelling().isEmpty()
                                                ? "It has no inputs."
                                                : "The inputs, in order: "
                                                        + String.join(", ", operation.inputSpelling()))
                                .content(content))
                        .responses(OASFactory.createAPIResponses()
                                .addAPIResponse(
                                        "200", OASFactory.createAPIResponse().ref("Result"))
                                .addAPIResponse(
                                        "202", OASFactory.createAPIResponse().ref("Accepted"))));
    }

    private static Schema inputsOf(Operation operation, String kind) {
        Schema schema = OASFactory.createSchema().addType(SchemaType.OBJECT);
        operation.inputs().forEach(schema::addRequired);
        operation.inputNames().listed().forEach(name -> schema.addProperty(name, reference(kind)));
        return operation.inputNames().takesFurther() ? schema.additionalPropertiesSchema(reference(kind)) : schema;
    }

    private static Parameter parameterOf(Param<?> param) {
        Schema schema = OASFactory.createSchema()
                .addType(
                        switch (param.type()) {
                            case "boolean" -> SchemaType.BOOLEAN;
                            case "integer" -> SchemaType.INTEGER;
                            case "number" -> SchemaType.NUMBER;
                            default -> SchemaType.STRING;
                        });
        param.choices().forEach(schema::addEnumeration);
        return OASFactory.createParameter()
                .name(param.name())
                .in(Parameter.In.QUERY)
                .description(param.description() + " Type: " + param.type()
                        + (param.defaultText() == null ? "." : ". Default: " + param.defaultText() + "."))
                .required(param.defaultText() == null)
                .schema(schema);
    }

    private static Schema reference(String name) {
        return OASFactory.createSchema().ref(name);
    }
}
