package io.warpline.http.transfer;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;

/** Answers with a problem at once. The connection then drops the rest of the body. */
public final class Refusal {
    public static final String RETRY_AFTER_SECONDS = "1";

    private Refusal() {}

    public static Problem unknownRoute(String path) {
        return Problem.of(Code.NOT_FOUND, "There is no route %s. /q/openapi lists the routes.", Problem.quote(path));
    }

    public static void send(ClientConnection client, Problem problem) {
        client.stopWatching();
        HttpServerResponse response = client.response();
        if (response.closed()) {
            return;
        }
        boolean stalled = problem.code() == Code.REQUEST_TIMEOUT;
        if (stalled) {
            response.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
        }
        if (problem.code().isRetryable()) {
            response.putHeader("Retry-After", RETRY_AFTER_SECONDS);
        }
        ProblemBody body = ProblemBody.of(client.path(), problem);
        var _ = response.setStatusCode(problem.code().status())
                .putHeader(HttpHeaders.CONTENT_TYPE, body.mediaType())
                .end(body.bytes());
        if (stalled) {
            var _ = client.request().connection().close();
        }
    }
}
