package io.warpline.kafka;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an offset's commit says, in its metadata, about the records that may be in flight. A consumer that lets go of a partition in
 * good order leaves none. So one that finds a mark knows that its predecessor died, and which records to suspect, on whatever replica.
 *
 * @param stragglers offsets below {@code from} that were still unanswered
 * @param until no record from here on was started
 * @param deaths how often the record at the committed offset was running alone at a death
 * @param alone the process that is running that record alone now
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record Mark(
        List<Long> stragglers,
        long from,
        long until,
        int deaths,
        @Nullable String alone) {
    static final Mark NONE = new Mark(List.of(), 0, 0, 0, null);

    private static final String PREFIX = "warpline:";
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    Mark {
        stragglers = List.copyOf(stragglers);
    }

    /** Metadata that another program wrote is no mark. */
    static Mark read(String metadata) {
        try {
            return metadata.startsWith(PREFIX) ? JSON.readValue(metadata.substring(PREFIX.length()), Mark.class) : NONE;
        } catch (IOException e) {
            return NONE;
        }
    }

    String text() {
        return PREFIX + JSON.valueToTree(this);
    }

    boolean suspects(long offset) {
        return offset < until && (offset >= from || stragglers.contains(offset));
    }
}
