package io.warpline.job;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The W3C headers of the trace that a job continues, unparsed. */
public record TraceContext(String traceparent, String tracestate) {
    /** As much as the standard asks a service to pass on. */
    private static final int MAX_LENGTH = 512;

    /** Null if the job has none. {@code headers} gives an empty text for a missing one. */
    public static @Nullable TraceContext from(UnaryOperator<String> headers) {
        String parent = headers.apply("traceparent");
        if (parent.isEmpty() || parent.length() > MAX_LENGTH) {
            return null;
        }
        String state = headers.apply("tracestate");
        return new TraceContext(parent, state.length() > MAX_LENGTH ? "" : state);
    }
}
