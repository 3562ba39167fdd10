package io.warpline.http;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.warpline.connection.HttpLimits;
import io.warpline.http.auth.AuthFilter;
import io.warpline.http.kserve.InferenceExchange;
import io.warpline.http.kserve.ModelResource;
import io.warpline.http.kserve.ModelStatistics;
import io.warpline.http.streams.StreamExchange;
import io.warpline.http.streams.StreamResource;
import io.warpline.http.transfer.ClientConnection;
import io.warpline.http.transfer.Refusal;
import io.warpline.kafka.streams.StreamSupervisor;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.JobService;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Objects;
import java.util.regex.Pattern;

/** The routes that carry tensors. They read their bodies on the event loop, which Quarkus REST would not. */
@Singleton
final class JobRoutes {
    static final String JOBS = "/v1/jobs";
    private static final String PLANS = "/v1/plans";
    private static final String PREPARED = "/v1/prepared";
    private static final String KEPT = "/v1/kept";
    private static final String REGIONS = "/v1/regions";
    static final String OPERATIONS = "/v1/ops";

    static final String TENSORS = "/v1/tensors";
    static final String PIPELINES = "/v1/pipelines";

    private static final String JOB_PREFIX = JOBS + "/";
    private static final String INFER = "/infer";
    private static final String RESULT = "/result";
    private static final String OPERATION_PREFIX = OPERATIONS + "/";
    private static final String TENSOR_PREFIX = TENSORS + "/";
    private static final String PIPELINE_PREFIX = PIPELINES + "/";
    private static final String STREAM_PREFIX = StreamResource.ROOT + "/";
    private static final String TRY = "/try";
    private static final Pattern BROKEN_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");

    /** Before every route that matches by pattern. */
    private static final int ORDER = AuthFilter.ORDER + 1;

    private final JobService service;
    private final HttpLimits limits;
    private final ModelStatistics statistics;
    private final StreamSupervisor streams;

    JobRoutes(JobService service, HttpLimits limits, ModelStatistics statistics, StreamSupervisor streams) {
        this.service = service;
        this.limits = limits;
        this.statistics = statistics;
        this.streams = streams;
    }

    void install(@Observes Router router) {
        router.route().order(ORDER).handler(this::route);
    }

    /** Compares the path as text, since the router's patterns cost more than the rest of a small job's routing. */
    private void route(RoutingContext routing) {
        String path = Objects.requireNonNullElse(routing.request().path(), "");
        path = path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
        HttpMethod method = routing.request().method();
        boolean isPost = method.equals(HttpMethod.POST);
        if (isPost && path.startsWith(OPERATION_PREFIX)) {
            new JobExchange(new ClientConnection(routing, limits), service)
                    .begin(withColons(path.substring(OPERATION_PREFIX.length())));
        } else if (isPost && path.startsWith(ModelResource.MODELS) && path.endsWith(INFER)) {
            new InferenceExchange(new ClientConnection(routing, limits), service, statistics).begin(withColons(path));
        } else if (isPost && path.equals(JOBS)) {
            new JobExchange(new ClientConnection(routing, limits), service).begin(null);
        } else if (isPost && path.equals(PLANS)) {
            new PlanExchange(new ClientConnection(routing, limits), service).begin();
        } else if (isPost && path.equals(PREPARED)) {
            new RegistryExchange(new ClientConnection(routing, limits), service).prepare();
        } else if (isPost && path.equals(KEPT)) {
            new RegistryExchange(new ClientConnection(routing, limits), service).updateKept();
        } else if (isPost && path.equals(REGIONS)) {
            new RegistryExchange(new ClientConnection(routing, limits), service).shareRegion();
        } else if (method.equals(HttpMethod.PUT) && path.startsWith(TENSOR_PREFIX)) {
            new RegistryExchange(new ClientConnection(routing, limits), service)
                    .putTensor(path.substring(TENSOR_PREFIX.length()));
        } else if (method.equals(HttpMethod.GET) && path.startsWith(TENSOR_PREFIX)) {
            new RegistryExchange(new ClientConnection(routing, limits), service)
                    .getTensor(path.substring(TENSOR_PREFIX.length()));
        } else if (method.equals(HttpMethod.PUT) && path.startsWith(PIPELINE_PREFIX)) {
            new RegistryExchange(new ClientConnection(routing, limits), service)
                    .putPipeline(path.substring(PIPELINE_PREFIX.length()));
        } else if (method.equals(HttpMethod.PUT) && path.startsWith(STREAM_PREFIX)) {
            new StreamExchange(new ClientConnection(routing, limits), service, streams)
                    .put(path.substring(STREAM_PREFIX.length()));
        } else if (isPost && isBetween(path, STREAM_PREFIX, TRY)) {
            new StreamExchange(new ClientConnection(routing, limits), service, streams)
                    .tryRecord(path.substring(STREAM_PREFIX.length(), path.length() - TRY.length()));
        } else if (method.equals(HttpMethod.GET) && isBetween(path, JOB_PREFIX, RESULT)) {
            new ResultExchange(new ClientConnection(routing, limits), service)
                    .get(path.substring(JOB_PREFIX.length(), path.length() - RESULT.length()));
        } else if (path.equals(JOBS) && !method.equals(HttpMethod.GET)) {
            refuseMethod(routing, JOBS, "GET, POST", "GET, or POST with a job document");
        } else if (path.equals(PLANS)) {
            refuseMethod(routing, PLANS, "POST", "POST with a job document");
        } else if (path.equals(PREPARED)) {
            refuseMethod(routing, PREPARED, "POST", "POST with a pipeline's document");
        } else if (path.equals(KEPT)) {
            refuseMethod(routing, KEPT, "POST", "POST with the names to release, renew or describe");
        } else if (path.equals(REGIONS)) {
            refuseMethod(routing, REGIONS, "POST", "POST with a descriptor, over the Unix socket");
        } else if (BROKEN_ESCAPE.matcher(routing.request().uri()).find()) {
            Refusal.send(
                    new ClientConnection(routing, limits),
                    Problem.malformed(
                            "The address %s has a broken percent escape.",
                            Problem.quote(routing.request().uri())));
        } else {
            routing.next();
        }
    }

    private static boolean isBetween(String path, String prefix, String suffix) {
        return path.startsWith(prefix) && path.endsWith(suffix) && path.length() >= prefix.length() + suffix.length();
    }

    /** Many clients escape the colon of {@code builtin:NAME} and {@code prepared:HASH}. No other sign that a name may have is ever escaped. */
    private static String withColons(String path) {
        return path.replace("%3A", ":").replace("%3a", ":");
    }

    private void refuseMethod(RoutingContext routing, String path, String allowed, String inWords) {
        routing.response().putHeader(HttpHeaders.ALLOW, allowed);
        Refusal.send(
                new ClientConnection(routing, limits),
                Problem.of(Code.METHOD_NOT_ALLOWED, "%s takes only %s.", path, inWords));
    }
}
