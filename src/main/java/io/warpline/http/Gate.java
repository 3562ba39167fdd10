package io.warpline.http;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Context;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.warpline.connection.HttpLimits;
import io.warpline.engine.Failures;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.JobService;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.regex.Pattern;

/** Stands before every route. It turns away other sites' pages, and gives each request its tenant. */
@Singleton
final class Gate {
    private static final String TENANT = "warpline.tenant";
    static final int ORDER = JobRoutes.ORDER - 1;

    /** Neither has an escape or a step upwards, so the router cannot take it for another path. */
    private static final Pattern PAGE = Pattern.compile("/(index\\.html)?|/page/[\\w/-]+\\.\\w+");

    private static final Pattern OPERATORS = Pattern.compile("/(q|v2/health)/[\\w/-]+(\\.json|\\.ya?ml)?");

    private static final Map<String, String> PAGE_HEADERS = Map.of(
            "Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
            "X-Content-Type-Options", "nosniff");

    private final Access access;
    private final HttpLimits limits;

    Gate(Access access, HttpLimits limits) {
        this.access = access;
        this.limits = limits;
    }

    static String tenantOf(RoutingContext routing) {
        return requireNonNull(routing.get(TENANT));
    }

    static RoutingContext assign(RoutingContext routing, String tenant) {
        return routing.put(TENANT, tenant);
    }

    /** Whether anybody may read it. */
    static boolean isPublic(String path) {
        return PAGE.matcher(path).matches() || OPERATORS.matcher(path).matches();
    }

    void install(@Observes Router router) {
        router.route().order(ORDER).handler(this::guard);
    }

    private void guard(RoutingContext routing) {
        Peer peer = new Peer(routing, limits);
        HttpMethod method = peer.request.method();
        if ((method.equals(HttpMethod.GET) || method.equals(HttpMethod.HEAD)) && isPublic(peer.path())) {
            peer.response.headers().addAll(PAGE_HEADERS);
            routing.next();
            return;
        }
        String authorization = peer.header(HttpHeaders.AUTHORIZATION);
        String tenant;
        try {
            access.origins().check(peer::header);
            tenant = access.authenticator().isOn()
                    ? access.authenticator().recognise(authorization)
                    : JobService.DEFAULT_TENANT;
        } catch (Problem problem) {
            refuse(peer, problem);
            return;
        }
        if (tenant != null) {
            assign(routing, tenant).next();
        } else {
            checkToken(peer, authorization);
        }
    }

    private void checkToken(Peer peer, String authorization) {
        peer.request.pause();
        // Quarkus REST needs the request's own context.
        Context context = peer.routing.vertx().getOrCreateContext();
        peer.call(
                Thread::startVirtualThread,
                () -> access.authenticator().check(authorization),
                tenant -> context.runOnContext(_ -> {
                    if (!peer.response.closed()) {
                        assign(peer.routing, tenant).next();
                    }
                }),
                failure -> refuse(peer, Failures.problemOf(failure)));
    }

    private void refuse(Peer peer, Problem problem) {
        access.onRefusal().accept(problem);
        if (problem.code() == Code.UNAUTHENTICATED) {
            peer.response.putHeader("WWW-Authenticate", "Bearer realm=\"warpline\"");
        }
        Refusal.send(peer, problem);
    }
}
