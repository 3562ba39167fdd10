package io.warpline.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.sqlite.SQLiteConfig;

/** One SQLite file, brought up to this release's format. Each statement is a transaction, and is on disk when it returns. */
final class Database implements AutoCloseable {
    /** The resource {@code store/N.sql} makes format N of the one before. A released one never changes. */
    static final int FORMAT = 1;

    interface Row<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final Connection connection;

    Database(Path file) throws SQLException, IOException {
        SQLiteConfig config = new SQLiteConfig();
        // A journal that stays allocated lets a full disk still be relieved by deleting.
        config.setJournalMode(SQLiteConfig.JournalMode.PERSIST);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        connection = config.createConnection("jdbc:sqlite:" + file.toUri());
        try {
            migrate();
        } catch (SQLException | IOException e) {
            connection.close();
            throw e;
        }
    }

    synchronized <T> List<T> query(String sql, Row<T> reader, Object... values) throws SQLException {
        try (PreparedStatement statement = prepare(sql, values);
                ResultSet rows = statement.executeQuery()) {
            List<T> read = new ArrayList<>();
            while (rows.next()) {
                read.add(reader.read(rows));
            }
            return read;
        }
    }

    synchronized void update(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = prepare(sql, values)) {
            statement.executeUpdate();
        }
    }

    @Override
    public synchronized void close() throws SQLException {
        connection.close();
    }

    private PreparedStatement prepare(String sql, Object... values) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int index = 0; index < values.length; index++) {
            statement.setObject(index + 1, values[index]);
        }
        return statement;
    }

    private void migrate() throws SQLException, IOException {
        int found = query("PRAGMA user_version", row -> row.getInt(1)).getFirst();
        if (found > FORMAT) {
            throw new IOException(
                    "It has format " + found + ", from a later release. This one reads up to format " + FORMAT + ".");
        }
        for (int format = found + 1; format <= FORMAT; format++) {
            try (Statement statement = connection.createStatement()) {
                String script =
                        IOUtils.resourceToString("store/" + format + ".sql", UTF_8, Database.class.getClassLoader());
                statement.executeUpdate("BEGIN; " + script + " PRAGMA user_version = " + format + "; COMMIT;");
            }
        }
    }
}
