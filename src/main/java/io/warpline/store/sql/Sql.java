package io.warpline.store.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/** What the store's statements share, beyond JDBI's own. */
public final class Sql {
    /** The database's clock, which is the same for every replica. */
    public static final String NOW_MILLIS = "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)";

    private Sql() {}

    /** For {@code = ANY(:name)}. */
    public static <T> long[] longs(Collection<T> items, ToLongFunction<T> value) {
        return items.stream().mapToLong(value).toArray();
    }

    public static <T> String[] texts(Collection<T> items, Function<T, String> value) {
        return items.stream().map(value).toArray(String[]::new);
    }

    public static @Nullable Long optionalLong(ResultSet row, String column) throws SQLException {
        long value = row.getLong(column);
        return row.wasNull() ? null : value;
    }

    /**
     * Runs the statement for each item, in one round trip.
     *
     * @return how many rows each changed, but not for an {@code INSERT}, since PostgreSQL's driver merges those
     */
    public static <T> int[] batch(
            Handle sql, String statement, Collection<T> items, BiConsumer<PreparedBatch, T> binder) {
        if (items.isEmpty()) {
            return new int[0];
        }
        try (PreparedBatch batch = sql.prepareBatch(statement)) {
            for (T item : items) {
                binder.accept(batch, item);
                batch.add();
            }
            return batch.execute();
        }
    }
}
