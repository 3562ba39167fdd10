package io.warpline.http.kserve;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.smallrye.common.annotation.NonBlocking;
import io.vertx.ext.web.RoutingContext;
import io.warpline.engine.schedule.Failures;
import io.warpline.http.transfer.ProblemBody;
import io.warpline.http.transfer.RequestTenant;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.JobService;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Context;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** The Open Inference Protocol, but for inference itself, which {@link InferenceExchange} does. */
@Path(ModelResource.ROOT)
public final class ModelResource {
    public static final String ROOT = ProblemBody.INFERENCE_ROOT;
    public static final String MODELS = ROOT + "/models/";

    /** Of every model. A pipeline's own revision is in the header of its results. */
    static final String VERSION = "1";

    private static final List<String> EXTENSIONS =
            List.of("binary_tensor_data", "model_configuration", "parameters", "schedule_policy", "statistics");

    public record ServerMetadata(String name, String version, List<String> extensions) {}

    public record IndexEntry(String name, String version, String state) {}

    public record ServerLive(boolean live) {}

    public record Readiness(boolean ready) {}

    public record ModelReadiness(String name, boolean ready) {}

    public record Statistics(@JsonProperty("model_stats") List<ModelStatistics.ModelStats> modelStats) {}

    private final JobService service;
    private final ModelStatistics statistics;
    private final String release;

    ModelResource(
            JobService service,
            ModelStatistics statistics,
            @ConfigProperty(name = "quarkus.application.version") String release) {
        this.service = service;
        this.statistics = statistics;
        this.release = release;
    }

    /** Null stands for the present version. */
    static void requireVersion(@Nullable String version) {
        if (version != null && !version.equals(VERSION)) {
            throw Problem.of(
                    Code.NOT_FOUND,
                    "There is no version %s. Every model has only version %s.",
                    Problem.quote(version),
                    VERSION);
        }
    }

    @Operation(summary = "Gives the server's name, release and extensions.")
    @GET
    public ServerMetadata describeServer() {
        return new ServerMetadata("warpline", release, EXTENSIONS);
    }

    @Operation(summary = "Answers 200 while every device works.")
    @GET
    @Path("health/live")
    @NonBlocking
    public ServerLive checkLive() {
        if (service.devices().stream().anyMatch(load -> load.failure() != null)) {
            throw Failures.DEVICE_LOST;
        }
        return new ServerLive(true);
    }

    @Operation(summary = "Answers 200 while jobs are accepted.")
    @GET
    @Path("health/ready")
    @NonBlocking
    public Readiness checkReady() {
        if (service.isDraining()) {
            throw Failures.SHUTTING_DOWN;
        }
        return new Readiness(checkLive().live());
    }

    @Operation(summary = "Lists the models. All are ready.")
    @POST
    @Path("repository/index")
    public List<IndexEntry> listModels(@Context RoutingContext routing) {
        return namesOf(routing)
                .map(name -> new IndexEntry(name, VERSION, "READY"))
                .toList();
    }

    @Operation(summary = "Gives the statistics of every model.")
    @GET
    @Path("models/stats")
    public Statistics readAllStatistics(@Context RoutingContext routing) {
        return new Statistics(namesOf(routing)
                .map(name -> statistics.read(RequestTenant.of(routing), name))
                .toList());
    }

    @Operation(summary = "Gives a model's inputs and outputs.")
    @GET
    @Path("models/{model}")
    public Model.ModelMetadata describeModel(@PathParam("model") String model, @Context RoutingContext routing) {
        return find(model, routing).metadata();
    }

    @Operation(summary = "Gives a model's inputs and outputs.")
    @GET
    @Path("models/{model}/versions/{version}")
    public Model.ModelMetadata describeModelOfVersion(
            @PathParam("model") String model, @PathParam("version") String version, @Context RoutingContext routing) {
        requireVersion(version);
        return describeModel(model, routing);
    }

    @Operation(summary = "Gives a model's configuration.")
    @GET
    @Path("models/{model}/config")
    public Model.ModelConfig readConfig(@PathParam("model") String model, @Context RoutingContext routing) {
        return find(model, routing).config();
    }

    @Operation(summary = "Gives a model's configuration.")
    @GET
    @Path("models/{model}/versions/{version}/config")
    public Model.ModelConfig readConfigOfVersion(
            @PathParam("model") String model, @PathParam("version") String version, @Context RoutingContext routing) {
        requireVersion(version);
        return readConfig(model, routing);
    }

    @Operation(summary = "Answers 200 if the model can be run.")
    @GET
    @Path("models/{model}/ready")
    public ModelReadiness checkModel(@PathParam("model") String model, @Context RoutingContext routing) {
        return new ModelReadiness(find(model, routing).name(), checkReady().ready());
    }

    @Operation(summary = "Answers 200 if the model can be run.")
    @GET
    @Path("models/{model}/versions/{version}/ready")
    public ModelReadiness checkModelOfVersion(
            @PathParam("model") String model, @PathParam("version") String version, @Context RoutingContext routing) {
        requireVersion(version);
        return checkModel(model, routing);
    }

    @Operation(summary = "Gives a model's statistics.")
    @GET
    @Path("models/{model}/stats")
    public Statistics readStatistics(@PathParam("model") String model, @Context RoutingContext routing) {
        return new Statistics(List.of(
                statistics.read(RequestTenant.of(routing), find(model, routing).name())));
    }

    @Operation(summary = "Gives a model's statistics.")
    @GET
    @Path("models/{model}/versions/{version}/stats")
    public Statistics readStatisticsOfVersion(
            @PathParam("model") String model, @PathParam("version") String version, @Context RoutingContext routing) {
        requireVersion(version);
        return readStatistics(model, routing);
    }

    private Model find(String model, RoutingContext routing) {
        return Model.find(service.registries().pipelinesOf(RequestTenant.of(routing)), model);
    }

    private Stream<String> namesOf(RoutingContext routing) {
        var pipelines = service.registries().pipelinesOf(RequestTenant.of(routing));
        return Stream.concat(
                Catalogue.NAMES.stream().filter(name -> pipelines.lookUp(name).isEmpty()),
                pipelines.list().stream().map(saved -> saved.definition().name()));
    }
}
