package io.warpline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

public final class Postgres extends Server {
    /** The environment variable that turns on the tests which need PostgreSQL and S3. */
    public static final String ENABLED = "WARPLINE_TEST_SERVERS";

    private final List<String> arguments;
    private int databases;

    public Postgres() throws IOException {
        arguments = List.of();
        start();
    }

    /** A standby that follows {@code primary}. */
    public Postgres(Postgres primary) throws IOException {
        arguments = List.of(Integer.toString(primary.port));
        start();
    }

    /** The URL of an empty database. */
    public String newDatabase() throws SQLException {
        String name = "test" + ++databases;
        Databases.execute(urlOf("postgres"), "CREATE DATABASE " + name);
        return urlOf(name);
    }

    /** Also for the connections that are open, as when a server is demoted. */
    public void setReadOnly(boolean isReadOnly) throws SQLException {
        String url = urlOf("postgres") + "&options=-c%20default_transaction_read_only=off";
        Databases.execute(url, "ALTER SYSTEM SET default_transaction_read_only = " + isReadOnly);
        var _ = Databases.column(url, "SELECT pg_reload_conf()");
    }

    /** Makes a standby the primary. */
    public void promote() throws SQLException {
        assertThat(Databases.column(urlOf("postgres"), "SELECT pg_promote()")).containsExactly("t");
    }

    @Override
    protected ProcessBuilder command() {
        ProcessBuilder command = new ProcessBuilder(
                "bin/postgres", Integer.toString(port), folder.resolve("data").toString());
        command.command().addAll(arguments);
        return command;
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
