package io.warpline.store;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.warpline.problem.Code;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * SQLite or PostgreSQL, in this release's format. Every method blocks, and fails with a {@link Problem}: an {@link Code#INTERNAL} one
 * if it is no use trying again.
 */
final class Database implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Database.class);
    private static final int MAX_LOGGED_REASONS = 100;

    interface Work<T> {
        T run(Sql sql) throws SQLException;
    }

    final Dialect dialect;
    final Headroom headroom;
    final Outage outage = new Outage("database");
    private final HikariDataSource pool;
    private final GroupCommit writer;
    private final @Nullable Reserve reserve;

    /** Periodic work may meet the same refusal several times a second. */
    private final Cache<String, Boolean> logged = Caffeine.newBuilder()
            .maximumSize(MAX_LOGGED_REASONS)
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();

    /** @param reserve null where the disk is not ours */
    Database(Dialect dialect, HikariConfig config, Headroom headroom, @Nullable Reserve reserve) throws IOException {
        this.headroom = headroom;
        this.reserve = reserve;
        this.dialect = dialect;
        try {
            pool = new HikariDataSource(config);
        } catch (RuntimeException e) {
            throw new IOException(e.getMessage(), e);
        }
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            Migrations.run(new Sql(connection, dialect));
            connection.commit();
        } catch (SQLException e) {
            pool.close();
            throw new IOException(e.getMessage(), e);
        }
        writer = new GroupCommit(pool, dialect);
    }

    /** Runs at once, each statement by itself. It is for reading, and for a write that must not wait behind others. */
    <T> T read(Work<T> work) {
        try (Connection connection = pool.getConnection()) {
            T result = work.run(new Sql(connection, dialect));
            // SQLite can be read while its disk is full.
            if (dialect == Dialect.POSTGRESQL) {
                outage.end();
            }
            return result;
        } catch (SQLException e) {
            throw problemOf(e, false);
        }
    }

    /** The work is atomic, and on disk when this returns. It may be rolled back and run again. */
    <T> T write(Work<T> work) {
        return write((sql, _) -> List.of(work.run(sql)), work);
    }

    /** The same for work that deletes, which must succeed on a full disk too. */
    <T> T relieve(Work<T> work) {
        try {
            return write(work);
        } catch (Problem problem) {
            if (problem.code() != Code.INSUFFICIENT_STORAGE || reserve == null || !reserve.spend()) {
                throw problem;
            }
            return write(work);
        }
    }

    void restoreReserve() {
        if (reserve != null) {
            reserve.restore();
        }
    }

    /** Writes, for work that is quicker done for many items at once. */
    <I, O> O write(GroupCommit.Bulk<I, O> bulk, I item) {
        try {
            O result = writer.commit(bulk, item);
            outage.end();
            return result;
        } catch (SQLException e) {
            throw problemOf(e, true);
        }
    }

    @Override
    public void close() {
        writer.close();
        pool.close();
    }

    private Problem problemOf(SQLException cause, boolean isWrite) {
        SqlErrors.Kind kind = SqlErrors.kindOf(cause);
        if (kind == SqlErrors.Kind.PERMANENT) {
            String reason = SqlErrors.reasonOf(cause);
            if (logged.asMap().putIfAbsent(reason, true) == null) {
                LOG.errorf("The database refused a statement: %s", reason);
            }
            return Problem.of(Code.INTERNAL, "The database refused the work, and would do so again: %s", reason);
        }
        outage.begin(cause);
        return kind == SqlErrors.Kind.DISK && isWrite
                ? FolderBlobs.cannotWrite(cause)
                : Problem.of(
                        Code.UNAVAILABLE, "The database does not answer. The log has the cause. Try again shortly.");
    }
}
