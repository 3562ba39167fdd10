package io.warpline.kafka;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Warpline's own settings for Kafka. Those of the clients come from {@code KAFKA_*}.
 *
 * @param tenant whose jobs the records are
 * @param replyTopics null if a record may name none
 * @param maxResultBytes of a result's value
 * @param bufferBytes of records that are consumed and not answered
 */
public record KafkaOptions(
        String tenant,
        String jobsTopic,
        String resultsTopic,
        String deadLettersTopic,
        @Nullable Pattern replyTopics,
        long maxResultBytes,
        long bufferBytes) {
    private static final Pattern TOPIC = Pattern.compile("[\\w.-]{1,249}");

    public static boolean isTopicName(String text) {
        return TOPIC.matcher(text).matches();
    }

    /** A result among the jobs would be answered in turn, for ever. */
    boolean allowsRepliesOn(String topic) {
        return replyTopics != null
                && isTopicName(topic)
                && !topic.equals(jobsTopic)
                && !topic.equals(deadLettersTopic)
                && replyTopics.matcher(topic).matches();
    }
}
