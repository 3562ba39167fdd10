package io.warpline.http.transfer;

import static java.util.Objects.requireNonNull;

import io.vertx.ext.web.RoutingContext;

/** Whose request it is. Every route but the public ones can ask. */
public final class RequestTenant {
    private static final String KEY = "warpline.tenant";

    private RequestTenant() {}

    public static String of(RoutingContext routing) {
        return requireNonNull(routing.get(KEY));
    }

    public static RoutingContext assign(RoutingContext routing, String tenant) {
        return routing.put(KEY, tenant);
    }
}
