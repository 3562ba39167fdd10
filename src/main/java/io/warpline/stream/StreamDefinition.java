package io.warpline.stream;

import io.warpline.job.EncodedTensor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A stream as its document has it. Its pipeline has not been looked up.
 *
 * @param params with keys in lower case
 * @param inputs those of the pipeline's that lie in the record
 * @param state its other inputs
 * @param stateTtl how long an idle key is remembered, or null for ever
 */
public record StreamDefinition(
        String pipeline,
        Map<String, String> params,
        Source source,
        List<RecordInput> inputs,
        List<State> state,
        @Nullable Duration stateTtl,
        List<Sink> sinks,
        boolean isPaused) {
    public enum Format {
        JSON,
        RAW,
        NPY,
        AVRO
    }

    /**
     * The topic that is read.
     *
     * @param schema Avro's, as JSON. Without one, each record names its own in the schema registry.
     * @param isFromLatest whether a new stream skips the records that the topic already has
     */
    public record Source(
            String topic, Format format, @Nullable String schema, boolean isFromLatest) {}

    /**
     * An input that each key carries from one record to the next.
     *
     * @param initial which may be loaded any number of times, and from any thread
     * @param next the output that replaces it
     */
    public record State(String name, EncodedTensor initial, String next, boolean mustStayFinite) {}

    /**
     * A topic that results are written to.
     *
     * @param outputs null for all that are not state
     * @param when a boolean output, of which some element must be true for the result to be written
     * @param copy for each further field of a result, in order, the JSON pointer to it in the record
     */
    public record Sink(
            String topic,
            @Nullable List<String> outputs,
            @Nullable String when,
            Format format,
            Map<String, String> copy) {}

    public boolean hasState() {
        return !state.isEmpty();
    }

    /** The pointers that any sink copies, each once. */
    public List<String> copiedFields() {
        return sinks.stream()
                .flatMap(sink -> sink.copy().values().stream())
                .distinct()
                .toList();
    }
}
