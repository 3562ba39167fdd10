package io.warpline.store;

import org.jspecify.annotations.Nullable;

/** A job's body or outputs: in the database if they are small, and else under a name. */
@SuppressWarnings("ArrayRecordComponent") // Payloads are never compared.
public record Payload(long sizeBytes, @Nullable String name, byte @Nullable [] bytes) {
    static final Payload NONE = new Payload(0, null, null);
}
