package io.warpline.http.auth;

import io.vertx.core.Context;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.warpline.connection.HttpLimits;
import io.warpline.engine.schedule.Failures;
import io.warpline.http.transfer.ClientConnection;
import io.warpline.http.transfer.Refusal;
import io.warpline.http.transfer.RequestTenant;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.Tenants;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.regex.Pattern;

/** Stands before every route. It turns away other sites' pages, and gives each request its tenant. */
@Singleton
public final class AuthFilter {
    /** After Quarkus's own filters, and before every route. */
    public static final int ORDER = -1;

    /** Neither has an escape or a step upwards, so the router cannot take it for another path. */
    private static final Pattern PAGE = Pattern.compile("/(index\\.html)?|/page/[\\w/-]+\\.\\w+");

    private static final Pattern OPERATORS = Pattern.compile("/(q|v2/health)/[\\w/-]+(\\.json|\\.ya?ml)?");

    private static final Map<String, String> PAGE_HEADERS = Map.of(
            "Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
            "X-Content-Type-Options", "nosniff");

    private final Access access;
    private final HttpLimits limits;

    AuthFilter(Access access, HttpLimits limits) {
        this.access = access;
        this.limits = limits;
    }

    /** Whether anybody may read it. */
    public static boolean isPublic(String path) {
        return PAGE.matcher(path).matches() || OPERATORS.matcher(path).matches();
    }

    void install(@Observes Router router) {
        router.route().order(ORDER).handler(this::guard);
    }

    private void guard(RoutingContext routing) {
        ClientConnection client = new ClientConnection(routing, limits);
        HttpMethod method = client.request().method();
        if ((method.equals(HttpMethod.GET) || method.equals(HttpMethod.HEAD)) && isPublic(client.path())) {
            client.response().headers().addAll(PAGE_HEADERS);
            routing.next();
            return;
        }
        String authorization = client.header(HttpHeaders.AUTHORIZATION);
        String tenant;
        try {
            access.origins().check(client::header);
            tenant = access.authenticator().isOn() ? access.authenticator().recognise(authorization) : Tenants.DEFAULT;
        } catch (Problem problem) {
            refuse(client, problem);
            return;
        }
        if (tenant != null) {
            RequestTenant.assign(routing, tenant).next();
        } else {
            checkToken(client, authorization);
        }
    }

    private void checkToken(ClientConnection client, String authorization) {
        client.request().pause();
        // Quarkus REST needs the request's own context.
        Context context = client.routing().vertx().getOrCreateContext();
        client.call(
                Thread::startVirtualThread,
                () -> access.authenticator().check(authorization),
                tenant -> context.runOnContext(_ -> {
                    if (!client.response().closed()) {
                        RequestTenant.assign(client.routing(), tenant).next();
                    }
                }),
                failure -> refuse(client, Failures.problemOf(failure)));
    }

    private void refuse(ClientConnection client, Problem problem) {
        access.onRefusal().accept(problem);
        if (problem.code() == Code.UNAUTHENTICATED) {
            client.response().putHeader("WWW-Authenticate", "Bearer realm=\"warpline\"");
        }
        Refusal.send(client, problem);
    }
}
