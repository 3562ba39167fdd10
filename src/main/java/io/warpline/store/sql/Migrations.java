package io.warpline.store.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.problem.Names;
import java.io.IOException;
import java.sql.SQLException;
import org.apache.commons.io.IOUtils;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;

/** Brings a database up to this release's format. The resource {@code store/DIALECT/N.sql} makes format N, and never changes once released. */
final class Migrations {
    static final int FORMAT = 4;

    /** The format of the first release. Its script makes a whole store from an empty database. */
    private static final int BASELINE = 3;

    private static final int EMPTY = 0;

    /** "warpline" in ASCII. Replicas that start together take turns under this lock. */
    private static final long LOCK = 0x776172706c696e65L;

    /** Replicas of the release before go on working meanwhile, and the tables may be locked in any order. */
    private static final int MAX_TRIES = 40;

    private record Found(int format, int readableFrom) {}

    private Migrations() {}

    static void run(Jdbi jdbi, Dialect dialect) throws IOException {
        for (int tries = 1; ; tries++) {
            try {
                jdbi.useTransaction(sql -> upgrade(sql, dialect));
                return;
            } catch (JdbiException e) {
                SQLException cause = SqlErrors.causeOf(e);
                if (!SqlErrors.isAboutLocks(cause) || tries == MAX_TRIES) {
                    throw new IOException(SqlErrors.reasonOf(cause), cause);
                }
            }
        }
    }

    private static void upgrade(Handle sql, Dialect dialect) throws IOException {
        Found found = dialect == Dialect.SQLITE ? inSqlite(sql) : inPostgres(sql);
        if (found.readableFrom() > FORMAT) {
            throw new IOException("It has format " + found.format()
                    + ", from a later release. This one reads up to format " + FORMAT + ".");
        }
        if (found.format() != EMPTY && found.format() < BASELINE) {
            throw new IOException("It has format " + found.format()
                    + ", from before the first release. The oldest that this one reads is format " + BASELINE
                    + ". Start with an empty store.");
        }
        for (int format = Math.max(found.format() + 1, BASELINE); format <= FORMAT; format++) {
            String resource = "store/" + Names.lower(dialect.name()) + "/" + format + ".sql";
            sql.createScript(IOUtils.resourceToString(resource, UTF_8, Migrations.class.getClassLoader()))
                    .executeAsSeparateStatements();
        }
    }

    private static Found inSqlite(Handle sql) {
        int format = sql.createQuery("PRAGMA user_version").mapTo(Integer.class).one();
        return new Found(format, format);
    }

    private static Found inPostgres(Handle sql) {
        sql.execute("SELECT pg_advisory_xact_lock(?)", LOCK);
        // Under PostgreSQL's second of patience with a deadlock, so that the upgrade gives way and no running replica
        // has to.
        sql.execute("SET LOCAL lock_timeout = '500ms'");
        boolean exists = sql.createQuery(
                        "SELECT count(*) > 0 FROM pg_tables WHERE schemaname = current_schema AND tablename = 'store_format'")
                .mapTo(Boolean.class)
                .one();
        return exists
                ? sql.createQuery("SELECT format, readable_from FROM store_format")
                        .map((row, _) -> new Found(row.getInt("format"), row.getInt("readable_from")))
                        .one()
                : new Found(EMPTY, EMPTY);
    }
}
