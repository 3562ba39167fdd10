package io.warpline.wire.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.warpline.wire.bytes.Segments;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * What a kind of JSON text may hold.
 *
 * @param sendOne the advice for a text with several values
 */
record JsonDialect(JsonFactory factory, String sendOne) {
    private static final int MAX_RECORD_DEPTH = 1000;

    static final JsonDialect JOB = new JsonDialect(
            builder(JsonSource.MAX_DEPTH, JsonSource.MAX_TEXT_LENGTH, JsonSource.MAX_TEXT_LENGTH)
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .build(),
            "Send one job in a request.");

    /** An Avro schema may be one long string. */
    static final JsonDialect STREAM = new JsonDialect(
            builder(JsonSource.MAX_DEPTH, Integer.MAX_VALUE, JsonSource.MAX_TEXT_LENGTH)
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .build(),
            "Send one stream in a request.");

    /** A record was written for other readers too, so it is held to little more than being JSON. It must be in UTF-8. */
    static final JsonDialect RECORD = new JsonDialect(
            builder(MAX_RECORD_DEPTH, Integer.MAX_VALUE, StreamReadConstraints.DEFAULT_MAX_NAME_LEN)
                    .disable(JsonFactory.Feature.CHARSET_DETECTION)
                    .build(),
            "Send one value in a record.");

    /** Bytes on the heap are parsed where they lie. */
    JsonParser open(MemorySegment text) throws IOException {
        return text.heapBase().orElse(null) instanceof byte[] array
                ? factory.createParser(array, (int) text.address(), (int) text.byteSize())
                : factory.createParser(Segments.stream(text));
    }

    private static JsonFactoryBuilder builder(int maxDepth, int maxStringLength, int maxNameLength) {
        return new JsonFactoryBuilder()
                .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
                .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
                .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(maxDepth)
                        .maxStringLength(maxStringLength)
                        .maxNameLength(maxNameLength)
                        .build());
    }
}
