package io.warpline.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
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
            for (String pair : StringUtils.split(query, "&;")) {
                String name = URLDecoder.decode(StringUtils.substringBefore(pair, '='), UTF_8);
                String value = URLDecoder.decode(StringUtils.substringAfter(pair, '='), UTF_8);
                if (value.isBlank()) {
                    // Some clients write None this way, and others an empty list.
                    throw Problem.invalid(
                            "The query gives %s no value. Give it one, or leave it out. Write none for Python's None, and [] for an empty list.",
                            Problem.quote(name));
                }
                arguments.merge(Names.lower(name), value, (first, second) -> first + "," + second);
            }
        } catch (IllegalArgumentException e) {
            throw Problem.malformed("The query %s has a broken percent escape.", Problem.quote(query));
        }
        return arguments;
    }
}
