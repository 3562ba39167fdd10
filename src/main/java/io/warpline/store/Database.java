package io.warpline.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.warpline.problem.Code;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jboss.logging.Logger;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Handles;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/**
 * SQLite or PostgreSQL, in this release's format. Every method blocks, and fails with a {@link Problem}: an {@link Code#INTERNAL} one
 * if it is no use trying again.
 */
final class Database implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Database.class);

    /** Some work may succeed while other work keeps failing, as on a read-only server. Whatever fails is tried again sooner than this. */
    static final Duration QUIET_TIME = Duration.ofSeconds(5);

    interface Work<T> {
        T run(Handle sql);
    }

    final Dialect dialect;
    final Headroom headroom;
    final Outage outage = new Outage("database", QUIET_TIME);

    private final HikariDataSource pool;
    private final Jdbi jdbi;
    private final GroupCommit writer;
    private final @Nullable Reserve reserve;
    private final RepeatFilter refusals = new RepeatFilter();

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
        jdbi = Jdbi.create(pool);
        // The writer ends its transactions itself, and the pool rolls back whatever is left.
        jdbi.getConfig(Handles.class).setForceEndTransactions(false);
        dialect.configure(jdbi);
        try {
            Migrations.run(jdbi, dialect);
        } catch (IOException e) {
            pool.close();
            throw e;
        }
        writer = new GroupCommit(jdbi, pool, dialect);
    }

    /** Runs at once, each statement by itself. It is for reading, and for a write that must not wait behind others. */
    <T> T read(Work<T> work) {
        try (Handle sql = jdbi.open()) {
            T result = work.run(sql);
            outage.end();
            return result;
        } catch (JdbiException e) {
            throw problemOf(SqlErrors.causeOf(e), false);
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
            if (refusals.isNew(reason)) {
                LOG.errorf("The database refused a statement: %s", reason);
            }
            return Problem.of(Code.INTERNAL, "The database refused the work, and would do so again: %s", reason);
        }
        if (kind == SqlErrors.Kind.READ_ONLY && pool.isRunning()) {
            // After a failover these lead to the old primary. New ones find the new.
            pool.getHikariPoolMXBean().softEvictConnections();
        }
        outage.begin(SqlErrors.reasonOf(cause));
        return kind == SqlErrors.Kind.DISK && isWrite
                ? FolderBlobs.cannotWrite(cause)
                : Problem.of(
                        Code.UNAVAILABLE, "The database does not answer. The log has the cause. Try again shortly.");
    }
}
