package io.warpline.testing;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Reaches into a database, as an operator would. */
public final class Databases {
    private Databases() {}

    /** Of the embedded store in a data folder. */
    public static String urlOf(Path dataFolder) {
        return "jdbc:sqlite:" + dataFolder.resolve("warpline.db");
    }

    public static void execute(String url, String statements) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(statements);
        }
    }

    /** What a query of one column gives. */
    public static List<String> column(String url, String query) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                ResultSet rows = connection.createStatement().executeQuery(query)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }
}
