package io.warpline.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.problem.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import org.apache.commons.io.IOUtils;

/** Brings a database up to this release's format. The resource {@code store/DIALECT/N.sql} makes format N, and never changes once released. */
final class Migrations {
    static final int FORMAT = 3;

    /** The format of the first release. Its script makes a whole store from an empty database. */
    private static final int BASELINE = 3;

    private static final int EMPTY = 0;

    /** "warpline" in ASCII. Replicas that start together take turns under this lock. */
    private static final long LOCK = 0x776172706c696e65L;

    private record Found(int format, int readableFrom) {}

    private Migrations() {}

    /** Call it in a transaction. */
    static void run(Sql sql) throws SQLException {
        Found found = sql.dialect == Dialect.SQLITE ? inSqlite(sql) : inPostgres(sql);
        if (found.readableFrom() > FORMAT) {
            throw new SQLException("It has format " + found.format()
                    + ", from a later release. This one reads up to format " + FORMAT + ".");
        }
        if (found.format() != EMPTY && found.format() < BASELINE) {
            throw new SQLException("It has format " + found.format()
                    + ", from before the first release. The oldest that this one reads is format " + BASELINE
                    + ". Start with an empty store.");
        }
        for (int format = Math.max(found.format() + 1, BASELINE); format <= FORMAT; format++) {
            sql.script(script("store/" + Names.lower(sql.dialect.name()) + "/" + format + ".sql"));
        }
    }

    private static Found inSqlite(Sql sql) throws SQLException {
        int format = (int) sql.number("PRAGMA user_version");
        return new Found(format, format);
    }

    private static Found inPostgres(Sql sql) throws SQLException {
        sql.texts("SELECT CAST(pg_advisory_xact_lock(?) AS TEXT)", LOCK);
        return sql.number(
                                "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema AND tablename = 'store_format'")
                        == 0
                ? new Found(EMPTY, EMPTY)
                : sql.query(
                                "SELECT format, readable_from FROM store_format",
                                row -> new Found(row.getInt(1), row.getInt(2)))
                        .getFirst();
    }

    private static String script(String resource) {
        try {
            return IOUtils.resourceToString(resource, UTF_8, Migrations.class.getClassLoader());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
