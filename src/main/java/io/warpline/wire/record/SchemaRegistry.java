package io.warpline.wire.record;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/** A registry of Avro schemas that speaks Confluent's API. */
public final class SchemaRegistry {
    public SchemaRegistry(URI url, @Nullable String user, @Nullable String password) {}
}
