package io.warpline.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parameters and options as a query writes them. */
public final class Query {
    private Query() {}

    /** The keys are in lower case. A repeated name is a list, as HTTP libraries write one: {@code axis=0&axis=2}. */
    public static Map<String, String> parse(@Nullable String query) {
        if (query == null) {
            return Map.of();
        }
        Map<String, String> arguments = new HashMap<>();
        try {
            for (String pair : query.split("[&;]", -1)) {
                String[] sides = pair.split("=", 2);
                if (!pair.isEmpty()) {
                    arguments.merge(
                            Names.lower(URLDecoder.decode(sides[0], UTF_8)),
                            sides.length == 1 ? "" : URLDecoder.decode(sides[1], UTF_8),
                            (first, second) -> first + "," + second);
                }
            }
        } catch (IllegalArgumentException e) {
            throw Problem.malformed("The query %s has a broken percent escape.", Problem.quote(query));
        }
        return arguments;
    }
}
