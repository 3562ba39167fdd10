package io.warpline.kafka.consumer;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.warpline.kafka.client.Cluster;
import java.io.IOException;
import java.util.List;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What an offset's commit says about its topic, and about the records that may be in flight. A consumer that lets go of a partition in
 * good order names no records. So one that finds some knows that its predecessor died, and which to suspect, on whatever replica.
 *
 * @param stragglers offsets below {@code from} that were still unanswered
 * @param until no record from here on was started
 * @param crashes how often the record at the committed offset was running alone at a crash
 * @param alone the process that is running that record alone now
 * @param topicId null if another program, or the first release, made the commit
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record CommitMetadata(
        List<Long> stragglers,
        long from,
        long until,
        @JsonProperty("deaths") int crashes,
        @Nullable String alone,
        @Nullable String topicId) {
    static final CommitMetadata NONE = settled(null);

    private static final String PREFIX = "warpline:";
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    CommitMetadata {
        stragglers = List.copyOf(stragglers);
    }

    /** With nothing in flight. */
    static CommitMetadata settled(@Nullable String topicId) {
        return new CommitMetadata(List.of(), 0, 0, 0, null, topicId);
    }

    static CommitMetadata read(String metadata) {
        try {
            return metadata.startsWith(PREFIX)
                    ? JSON.readValue(metadata.substring(PREFIX.length()), CommitMetadata.class)
                    : NONE;
        } catch (IOException e) {
            return NONE;
        }
    }

    /** Whether a commit was made for a log that is gone: that of an earlier topic of this name, or one that was longer. */
    static boolean isStale(OffsetAndMetadata commit, String topicId, Cluster.Extent extent) {
        String madeFor = read(commit.metadata()).topicId();
        return commit.offset() > extent.end() || (madeFor != null && !madeFor.equals(topicId));
    }

    String text() {
        return PREFIX + JSON.valueToTree(this);
    }

    boolean suspects(long offset) {
        return offset < until && (offset >= from || stragglers.contains(offset));
    }
}
