package io.warpline.http;

import io.vertx.core.http.HttpHeaders;
import io.warpline.problem.Names;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a client's {@code Prefer} headers ask of a job. As RFC 7240 has it, whatever is not understood is ignored.
 *
 * @param patience how long it would rather wait for the result than have a 202
 */
record Preference(boolean isAsync, Duration patience) {
    static final CharSequence HEADER = HttpHeaders.createOptimized("Prefer");
    static final String ASYNC = "respond-async";

    private static final Preference NONE = new Preference(false, Duration.ZERO);
    private static final Pattern SEPARATOR = Pattern.compile("[,;]");
    private static final Pattern WAIT = Pattern.compile("wait\\s*=\\s*\"?(\\d{1,9}(\\.\\d{1,9})?)\"?");

    static Preference of(List<String> headers) {
        if (headers.isEmpty()) {
            return NONE;
        }
        List<String> tokens = headers.stream()
                .flatMap(header -> SEPARATOR.splitAsStream(Names.lower(header)))
                .map(String::strip)
                .toList();
        return new Preference(
                tokens.contains(ASYNC),
                tokens.stream()
                        .map(WAIT::matcher)
                        .filter(Matcher::matches)
                        .findFirst()
                        .map(wait -> Duration.parse("PT" + wait.group(1) + "S"))
                        .orElse(Duration.ZERO));
    }
}
