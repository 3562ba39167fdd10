package io.warpline.store;

import io.warpline.store.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A job's body or outputs: in the database if they are small, and else under a name. */
@SuppressWarnings("ArrayRecordComponent") // Payloads are never compared.
public record Payload(
        long sizeBytes,
        @Nullable String name,
        byte @Nullable [] bytes,
        @Nullable Long checksum) {
    static final Payload NONE = new Payload(0, null, null, null);

    /** From the columns {@code size_bytes}, {@code payload}, {@code bytes} and {@code checksum}. */
    static Payload of(ResultSet row) throws SQLException {
        return new Payload(
                row.getLong("size_bytes"),
                row.getString("payload"),
                row.getBytes("bytes"),
                Sql.optionalLong(row, "checksum"));
    }

    Payload withBytes(byte @Nullable [] found) {
        return new Payload(sizeBytes, name, found, checksum);
    }
}
