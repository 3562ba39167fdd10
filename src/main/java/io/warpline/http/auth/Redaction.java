package io.warpline.http.auth;

import io.prometheus.client.exporter.common.TextFormat;
import io.smallrye.health.api.HealthContentFilter;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.json.JsonArrayBuilder;
import jakarta.json.JsonObject;
import jakarta.json.JsonObjectBuilder;
import jakarta.json.spi.JsonProvider;
import java.util.Objects;
import java.util.Set;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/**
 * Keeps names out of the routes that need no key. Only operators get the metrics of each tenant and pipeline, and the causes in a
 * probe's answer, which quote other programs' errors. A management port is the operators' own, so all who reach it get both.
 */
@Singleton
final class Redaction implements HealthContentFilter {
    private static final int ORDER = AuthFilter.ORDER + 2;
    private static final String IS_OPERATOR = "warpline.is-operator";
    private static final Set<String> HEALTHY = Set.of("up", "working");

    private final JsonProvider json = JsonProvider.provider();
    private final Access access;
    private final boolean hasManagementPort;

    Redaction(
            Access access,
            @ConfigProperty(name = "quarkus.management.enabled", defaultValue = "false") boolean hasManagementPort) {
        this.access = access;
        this.hasManagementPort = hasManagementPort;
    }

    /** These come before Quarkus's own routes, and match every spelling of a path that those do. */
    void install(@Observes Router router) {
        if (hasManagementPort) {
            return;
        }
        router.route("/q/metrics*").order(ORDER).handler(this::scrape);
        router.route("/q/health*").order(ORDER).handler(routing -> {
            routing.vertx().getOrCreateContext().putLocal(IS_OPERATOR, isOperator(routing));
            routing.next();
        });
    }

    @Override
    public JsonObject filter(JsonObject health) {
        Context request = Vertx.currentContext();
        if (hasManagementPort || (request != null && Objects.equals(request.getLocal(IS_OPERATOR), true))) {
            return health;
        }
        JsonArrayBuilder checks = json.createArrayBuilder();
        health.getJsonArray("checks").forEach(check -> checks.add(withoutCauses(check.asJsonObject())));
        return json.createObjectBuilder(health).add("checks", checks).build();
    }

    private JsonObjectBuilder withoutCauses(JsonObject check) {
        JsonObjectBuilder redacted = json.createObjectBuilder(check);
        JsonObject data = check.getJsonObject("data");
        if (data == null) {
            return redacted;
        }
        JsonObjectBuilder states = json.createObjectBuilder();
        for (String name : data.keySet()) {
            String state = data.getString(name, "");
            states.add(name, HEALTHY.contains(state) ? state : "down");
        }
        return redacted.add("data", states);
    }

    private void scrape(RoutingContext routing) {
        if (isOperator(routing)) {
            routing.next();
            return;
        }
        // Quarkus's route chooses likewise.
        String accept = header(routing, "Accept");
        String type = accept.contains("text/plain") || accept.contains("text/html")
                ? TextFormat.CONTENT_TYPE_004
                : TextFormat.CONTENT_TYPE_OPENMETRICS_100;
        var _ = routing.vertx()
                .executeBlocking(() -> access.namelessScrape().apply(type), false)
                .onSuccess(text -> {
                    var _ = routing.response()
                            .putHeader(HttpHeaders.CONTENT_TYPE, type)
                            .end(text);
                })
                .onFailure(routing::fail);
    }

    private boolean isOperator(RoutingContext routing) {
        return access.operators().sent(name -> header(routing, name));
    }

    private static String header(RoutingContext routing, String name) {
        return Objects.requireNonNullElse(routing.request().getHeader(name), "");
    }
}
