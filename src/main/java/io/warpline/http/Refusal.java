package io.warpline.http;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;

/** Answers with a problem at once. The connection then drops the rest of the body. */
final class Refusal {
    static final String RETRY_AFTER_SECONDS = "1";

    private Refusal() {}

    static void send(Peer peer, Problem problem) {
        peer.stopWatching();
        HttpServerResponse response = peer.response;
        if (response.closed()) {
            return;
        }
        boolean stalled = problem.code() == Code.REQUEST_TIMEOUT;
        if (stalled) {
            response.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
        }
        if (problem.code().isPassing()) {
            response.putHeader("Retry-After", RETRY_AFTER_SECONDS);
        }
        ProblemBody body = ProblemBody.of(peer.path(), problem);
        var _ = response.setStatusCode(problem.code().status())
                .putHeader(HttpHeaders.CONTENT_TYPE, body.mediaType())
                .end(body.bytes());
        if (stalled) {
            var _ = peer.request.connection().close();
        }
    }
}
