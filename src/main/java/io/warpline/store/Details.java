package io.warpline.store;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** A job's order or outcome as JSON. Unknown fields are those of a later release. */
final class Details {
    static final String UNREADABLE = "it is not as it was written";

    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private Details() {}

    static byte[] write(Record details) {
        try {
            return JSON.writeValueAsBytes(details);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Null if it is damaged. */
    static <T extends Record> @Nullable T read(byte @Nullable [] json, @Nullable Long checksum, Class<T> type) {
        try {
            return json != null && Checksums.matches(checksum, json) ? JSON.readValue(json, type) : null;
        } catch (IOException e) {
            return null;
        }
    }
}
