package io.warpline.service.streams;

import io.warpline.wire.record.SchemaRegistry;
import org.jspecify.annotations.Nullable;

/**
 * The operator's settings for streams.
 *
 * @param maxResultBytes of one result, and of one key's state
 * @param maxStateBytes of all the keys that this process holds
 */
public record StreamOptions(
        TopicRule topics, @Nullable SchemaRegistry schemas, long maxResultBytes, long maxStateBytes) {}
