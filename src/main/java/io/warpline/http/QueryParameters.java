package io.warpline.http;

import io.vertx.ext.web.RoutingContext;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.wire.Query;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;

/** The query of a route that takes a few known parameters. Whatever is wrong with it is a {@link Problem}. */
final class QueryParameters {
    private final Map<String, String> values;

    QueryParameters(RoutingContext routing, String... known) {
        values = Query.parse(routing.request().query());
        for (String name : values.keySet()) {
            if (!List.of(known).contains(name)) {
                throw Names.unknown(Code.INVALID_ARGUMENT, "parameter", name, List.of(known));
            }
        }
    }

    boolean has(String name) {
        return values.containsKey(name);
    }

    Optional<String> text(String name) {
        return Optional.ofNullable(values.get(name));
    }

    /** Its items, between commas or in repeats of the name. */
    Stream<String> list(String name) {
        return text(name).stream().flatMap(items -> Stream.of(items.split(",", -1)));
    }

    boolean isTrue(String name) {
        return Names.indexOf("value of '" + name + "'", text(name).orElse("false"), List.of("false", "true")) == 1;
    }

    long number(String name, long usual, long max) {
        long value = text(name).map(text -> NumberUtils.toLong(text, 0)).orElse(usual);
        if (value < 1 || value > max) {
            throw Problem.invalid(
                    "The parameter '%s' must be a whole number from 1 to %d, but is %s.",
                    name, max, Problem.quote(text(name).orElse("")));
        }
        return value;
    }
}
