package io.warpline.store;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is stored beside a job's body. It is JSON there, so every name in this file is part of the store's format.
 *
 * @param pipelines the version of each that the job was accepted with, by name, as with {@code tensors}
 */
public record JobOrder(
        @JsonProperty("heading") Headers headers,
        Map<String, String> pipelines,
        Map<String, String> tensors,
        @Nullable Trace trace) {
    /** What the job asks for besides its body. {@code operation} is null if the body is a job document. */
    public record Headers(
            @Nullable String operation,
            Map<String, String> arguments,
            String contentType,
            String accept,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean waitsForKernels) {}

    public record Trace(String traceparent, String tracestate) {}
}
