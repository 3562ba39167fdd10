package io.warpline.http.transfer;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.warpline.service.registry.Precondition;

/** The headers that make a write conditional. */
public final class Preconditions {
    private Preconditions() {}

    public static Precondition of(HttpServerRequest request) {
        return Precondition.parse(
                request.headers().getAll(HttpHeaders.IF_MATCH),
                request.headers().getAll(HttpHeaders.IF_NONE_MATCH));
    }
}
