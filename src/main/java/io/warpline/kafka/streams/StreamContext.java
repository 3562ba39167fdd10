package io.warpline.kafka.streams;

import io.warpline.kafka.client.ClientSettings;
import io.warpline.kafka.client.Cluster;
import io.warpline.kafka.client.ProducerKind;
import io.warpline.service.streams.StreamListener;
import io.warpline.service.streams.Streams;

/**
 * What all streams share.
 *
 * @param maxResultBytes of one result, and of one key's state
 */
public record StreamContext(
        Streams streams,
        StreamNames names,
        ClientSettings settings,
        Cluster cluster,
        String deadLettersTopic,
        long maxResultBytes,
        StreamListener listener) {
    /** More than a record's key and headers are likely to take. */
    private static final int RECORD_MARGIN_BYTES = 32 << 10;

    /** The largest record that a stream writes. */
    int maxRecordBytes() {
        return Math.clamp(
                maxResultBytes + RECORD_MARGIN_BYTES, ProducerKind.ORDINARY.maxRequestBytes, Integer.MAX_VALUE);
    }
}
