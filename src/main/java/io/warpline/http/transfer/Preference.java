package io.warpline.http.transfer;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.warpline.problem.Names;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a client's {@code Prefer} headers ask of a job. As RFC 7240 has it, whatever is not understood is ignored.
 *
 * @param patience how long it would rather wait for the result than have a 202
 * @param waitsForKernels whether it would rather wait for its fused kernels than run at once
 */
public record Preference(boolean isAsync, Duration patience, boolean waitsForKernels) {
    private static final CharSequence HEADER = HttpHeaders.createOptimized("Prefer");
    public static final String ASYNC = "respond-async";
    private static final String COMPILED = "compiled";

    private static final Preference NONE = new Preference(false, Duration.ZERO, false);

    /** A client may send it with every small job, and parsing it would cost over half as much as reading such a job. */
    private static final Preference ONLY_COMPILED = new Preference(false, Duration.ZERO, true);

    private static final Pattern SEPARATOR = Pattern.compile("[,;]");
    private static final Pattern WAIT = Pattern.compile("wait\\s*=\\s*\"?(\\d{1,9}(\\.\\d{1,9})?)\"?");

    public static Preference of(HttpServerRequest request) {
        List<String> headers = request.headers().getAll(HEADER);
        if (headers.isEmpty()) {
            return NONE;
        }
        if (headers.equals(List.of(COMPILED))) {
            return ONLY_COMPILED;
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
                        .orElse(Duration.ZERO),
                tokens.contains(COMPILED));
    }
}
