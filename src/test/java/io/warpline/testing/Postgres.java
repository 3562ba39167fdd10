package io.warpline.testing;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

public final class Postgres extends Server {
    /** The environment variable that turns on the tests which need PostgreSQL and S3. */
    public static final String ENABLED = "WARPLINE_TEST_SERVERS";

    private int databases;

    public Postgres() throws IOException {
        start();
    }

    /** The URL of an empty database. */
    public String newDatabase() throws SQLException {
        String name = "test" + ++databases;
        execute(urlOf("postgres"), "CREATE DATABASE " + name);
        return urlOf(name);
    }

    public static void execute(String url, String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        }
    }

    @Override
    protected ProcessBuilder command() {
        return new ProcessBuilder(
                "bin/postgres", Integer.toString(port), folder.resolve("data").toString());
    }

    @Override
    protected void probe() throws SQLException {
        DriverManager.getConnection(urlOf("postgres")).close();
    }

    /** Its processes all end at once, and the next start recovers from the log. */
    @Override
    protected String crashSignal() {
        return "QUIT";
    }

    private String urlOf(String database) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?user=warpline";
    }
}
