package io.warpline.kafka.streams;

import io.warpline.service.streams.StateTable;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What a stream commits beside a partition's offset. Later releases must be able to read it.
 *
 * @param sourceId the UUID of the topic that the offset is in
 * @param clockMillis see {@link StateTable}
 * @param keys how many have state, by which a restore knows that the changelog is whole
 */
record Checkpoint(String sourceId, long clockMillis, long keys) {
    private static final Pattern TEXT = Pattern.compile("(\\S+) (\\d{1,18}) (\\d{1,18})");

    /** Empty if an operator's tool has set the offset. */
    static Optional<Checkpoint> of(@Nullable OffsetAndMetadata commit) {
        return Optional.ofNullable(commit)
                .map(made -> TEXT.matcher(made.metadata()))
                .filter(Matcher::matches)
                .map(text ->
                        new Checkpoint(text.group(1), Long.parseLong(text.group(2)), Long.parseLong(text.group(3))));
    }

    OffsetAndMetadata at(long offset) {
        return new OffsetAndMetadata(offset, sourceId + " " + clockMillis + " " + keys);
    }
}
