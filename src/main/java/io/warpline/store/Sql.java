package io.warpline.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Statements on one connection. */
final class Sql {
    interface Row<T> {
        T read(ResultSet row) throws SQLException;
    }

    final Dialect dialect;
    private final Connection connection;

    Sql(Connection connection, Dialect dialect) {
        this.connection = connection;
        this.dialect = dialect;
    }

    /** A list of as many parameters as there are values, in parentheses. */
    static String listOf(Collection<?> values) {
        return "(?" + ",?".repeat(values.size() - 1) + ")";
    }

    static @Nullable Object[] values(@Nullable Object... values) {
        return values;
    }

    <T> List<T> query(String sql, Row<T> reader, @Nullable Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet rows = bind(statement, values).executeQuery()) {
            List<T> read = new ArrayList<>();
            while (rows.next()) {
                read.add(reader.read(rows));
            }
            return read;
        }
    }

    /** Of a query that gives one number. */
    long number(String sql, @Nullable Object... values) throws SQLException {
        return query(sql, row -> row.getLong(1), values).getFirst();
    }

    List<String> texts(String sql, @Nullable Object... values) throws SQLException {
        return query(sql, row -> row.getString(1), values);
    }

    /** Returns how many rows changed. */
    int update(String sql, @Nullable Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            return bind(statement, values).executeUpdate();
        }
    }

    /** Runs the statement for each item, in one round trip, and returns the items for which it changed a row. */
    <T> List<T> updateEach(String sql, List<T> items, Function<T, @Nullable Object[]> values) throws SQLException {
        if (items.isEmpty()) {
            return List.of();
        }
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (T item : items) {
                bind(statement, values.apply(item)).addBatch();
            }
            int[] changed = statement.executeBatch();
            return IntStream.range(0, changed.length)
                    .filter(index -> changed[index] > 0)
                    .mapToObj(items::get)
                    .toList();
        }
    }

    void script(String statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(statements);
        }
    }

    private static PreparedStatement bind(PreparedStatement statement, @Nullable Object[] values) throws SQLException {
        for (int index = 0; index < values.length; index++) {
            statement.setObject(index + 1, values[index]);
        }
        return statement;
    }
}
