package io.warpline.http;

import io.vertx.core.http.HttpServerRequest;
import io.warpline.engine.schedule.Failures;
import io.warpline.http.transfer.ProblemBody;
import io.warpline.http.transfer.Refusal;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Makes the routes of Quarkus REST, and the lack of one, answer with problems too. */
public final class ProblemMappers {
    @ServerExceptionMapper
    public Response problem(Problem problem, HttpServerRequest request) {
        ProblemBody body = ProblemBody.of(String.valueOf(request.path()), problem);
        return Response.status(problem.code().status())
                .header("Retry-After", problem.code().isRetryable() ? Refusal.RETRY_AFTER_SECONDS : null)
                .type(body.mediaType())
                .entity(body.bytes().getBytes())
                .build();
    }

    @ServerExceptionMapper
    public Response noRoute(WebApplicationException exception, HttpServerRequest request) {
        String path = Problem.quote(String.valueOf(request.path()));
        return problem(
                switch (exception.getResponse().getStatus()) {
                    case 404 -> Refusal.unknownRoute(String.valueOf(request.path()));
                    case 405 ->
                        Problem.of(
                                Code.METHOD_NOT_ALLOWED,
                                "%s does not take %s. /q/openapi lists the routes.",
                                path,
                                Problem.quote(request.method().name()));
                    case 406 -> Problem.of(Code.NOT_ACCEPTABLE, "%s answers only in application/json.", path);
                    case 400, 415 -> Problem.malformed("The request to %s has a header that cannot be read.", path);
                    default -> Failures.problemOf(exception);
                },
                request);
    }
}
