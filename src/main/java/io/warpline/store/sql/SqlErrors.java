package io.warpline.store.sql;

import io.warpline.problem.Causes;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jdbi.v3.core.JdbiException;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** Tells the errors that time or an operator can end from those that the same statement will always meet. */
final class SqlErrors {
    enum Kind {
        /** The database is out of reach, busy, or not letting us work. */
        OUTAGE,
        /** An outage in which PostgreSQL answers, but is not the primary. */
        READ_ONLY,
        /** An outage of the data folder's disk. */
        DISK,
        PERMANENT
    }

    private static final Set<SQLiteErrorCode> SQLITE_OUTAGES = EnumSet.of(
            SQLiteErrorCode.SQLITE_BUSY,
            SQLiteErrorCode.SQLITE_LOCKED,
            SQLiteErrorCode.SQLITE_PROTOCOL,
            SQLiteErrorCode.SQLITE_SCHEMA,
            SQLiteErrorCode.SQLITE_INTERRUPT,
            SQLiteErrorCode.SQLITE_NOMEM);

    private static final Set<SQLiteErrorCode> SQLITE_DISK = EnumSet.of(
            SQLiteErrorCode.SQLITE_FULL,
            SQLiteErrorCode.SQLITE_IOERR,
            SQLiteErrorCode.SQLITE_READONLY,
            SQLiteErrorCode.SQLITE_PERM,
            SQLiteErrorCode.SQLITE_CANTOPEN);

    /** Classes and codes of SQLSTATE. */
    private static final List<String> POSTGRES_OUTAGES = List.of(
            "08", // The connection
            "23503", // Another replica swept a version just as a job took hold of it
            "25", // A transaction that took too long
            "26", // A pooler lost a prepared statement
            "28", // The password
            "3D", // No such database
            "3F", // No such schema
            "40", // A serialisation failure or a deadlock
            "42501", // A privilege
            "42P01", // No such table, which is also how a schema looks without the privilege to use it
            "42P05", // A pooler mixed up prepared statements
            "53", // The disk, memory or connections
            "55", // A lock
            "57", // A shutdown, or a cancelled statement
            "58", // The server's own input and output
            "F0", // Its configuration
            "XX000"); // An error with no code of its own, which may be a proxy's

    private SqlErrors() {}

    static Kind kindOf(SQLException error) {
        if (error instanceof SQLiteException) {
            SQLiteErrorCode primary = SQLiteErrorCode.getErrorCode(error.getErrorCode());
            if (SQLITE_DISK.contains(primary)) {
                return Kind.DISK;
            }
            return SQLITE_OUTAGES.contains(primary) ? Kind.OUTAGE : Kind.PERMANENT;
        }
        String state = error.getSQLState();
        if ("25006".equals(state)) {
            return Kind.READ_ONLY;
        }
        // The pool's errors are transient whatever kept it from connecting, or have no state.
        return error instanceof SQLTransientException
                        || state == null
                        || POSTGRES_OUTAGES.stream().anyMatch(state::startsWith)
                ? Kind.OUTAGE
                : Kind.PERMANENT;
    }

    /** Whether PostgreSQL gave up waiting for a lock, or found a deadlock. */
    static boolean isAboutLocks(SQLException error) {
        return "55P03".equals(error.getSQLState()) || "40P01".equals(error.getSQLState());
    }

    /** The driver's own error. JDBI's repeats the statement's values, and one with no such cause is a bug. */
    static SQLException causeOf(JdbiException wrapper) {
        SQLException cause = ExceptionUtils.throwableOfType(wrapper, SQLException.class);
        if (cause == null) {
            throw wrapper;
        }
        return cause;
    }

    /** One line, without the statement and the rows that PostgreSQL adds. */
    static String reasonOf(SQLException error) {
        return Causes.reasonOf(Objects.requireNonNullElse(error.getNextException(), error))
                .lines()
                .findFirst()
                .orElse("");
    }
}
