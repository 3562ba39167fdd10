package io.warpline.http;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;

/**
 * Answers with a problem at once, then discards the rest of the body. Many clients send all of it before they read, and
 * would see a reset connection in place of the problem.
 */
final class Refusal {
    private static final long MAX_DRAINED_BYTES = 16L << 30;
    static final String RETRY_AFTER_SECONDS = "1";

    private final Peer peer;
    private long drainedBytes;

    private Refusal(Peer peer) {
        this.peer = peer;
    }

    static void send(Peer peer, Problem problem) {
        peer.stopWatching();
        HttpServerResponse response = peer.response;
        if (response.closed()) {
            return;
        }
        // A client that has let answers pile up unread would pile up problems too.
        if (response.writeQueueFull()) {
            peer.watch(() -> 0, peer::hangUp);
            response.drainHandler(_ -> send(peer, problem));
            return;
        }
        response.drainHandler(null);
        boolean stalled = problem.code() == Code.REQUEST_TIMEOUT;
        if (!peer.request.isEnded()) {
            if (stalled || peer.expectsContinue()) {
                // The body may never come, and then the next request would be read in its place.
                response.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
            }
            new Refusal(peer).drain();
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

    private void drain() {
        peer.watch(() -> drainedBytes, peer::hangUp);
        peer.request.handler(chunk -> {
            drainedBytes += chunk.length();
            if (drainedBytes > MAX_DRAINED_BYTES) {
                peer.hangUp();
            }
        });
        peer.request.endHandler(_ -> peer.stopWatching());
        peer.request.exceptionHandler(_ -> peer.stopWatching());
        peer.request.resume();
    }
}
