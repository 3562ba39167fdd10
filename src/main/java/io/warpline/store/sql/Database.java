package io.warpline.store.sql;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.warpline.problem.Code;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import io.warpline.problem.RepeatFilter;
import io.warpline.problem.Unwritable;
import java.io.IOException;
import java.nio.file.Path;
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
public final class Database implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Database.class);

    /** Some work may succeed while other work keeps failing, as on a read-only server. Whatever fails is tried again sooner than this. */
    public static final Duration QUIET_TIME = Duration.ofSeconds(5);

    public interface Work<T> {
        T run(Handle sql);
    }

    /** The items that wait with the same instance are passed to it together. */
    public interface Bulk<I, O> {
        /** Returns a result for each item, in order. */
        List<O> run(Handle sql, List<I> items);
    }

    public final Outage outage = new Outage("database", QUIET_TIME);

    private final Dialect dialect;
    private final HikariDataSource pool;
    private final Jdbi jdbi;
    private final GroupCommit writer;
    private final @Nullable Reserve reserve;
    private final RepeatFilter refusals = new RepeatFilter();

    /** @param reserve null where the disk is not ours */
    private Database(Dialect dialect, HikariConfig config, @Nullable Reserve reserve) throws IOException {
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

    /** Opens SQLite. The file {@code reserve} holds room on its disk. */
    public static Database embedded(Path file, Path reserve) throws IOException {
        return new Database(Dialect.SQLITE, Pools.sqlite(file), new Reserve(reserve));
    }

    /** Opens PostgreSQL. */
    public static Database shared(String url, @Nullable String user, @Nullable String password) throws IOException {
        return new Database(Dialect.POSTGRESQL, Pools.postgres(url, user, password), null);
    }

    public boolean isShared() {
        return dialect == Dialect.POSTGRESQL;
    }

    /** Runs at once, each statement by itself. It is for reading, and for a write that must not wait behind others. */
    public <T> T read(Work<T> work) {
        try (Handle sql = jdbi.open()) {
            T result = work.run(sql);
            outage.end();
            return result;
        } catch (JdbiException e) {
            throw problemOf(SqlErrors.causeOf(e), false);
        }
    }

    /** The work is atomic, and on disk when this returns. It may be rolled back and run again. */
    public <T> T write(Work<T> work) {
        return write((sql, _) -> List.of(work.run(sql)), work);
    }

    /** The same for work that deletes, which must succeed on a full disk too. */
    public <T> T writeDeleting(Work<T> work) {
        try {
            return write(work);
        } catch (Problem problem) {
            if (problem.code() != Code.INSUFFICIENT_STORAGE || reserve == null || !reserve.spend()) {
                throw problem;
            }
            return write(work);
        }
    }

    public void restoreReserve() {
        if (reserve != null) {
            reserve.restore();
        }
    }

    /** Writes, for work that is quicker done for many items at once. */
    public <I, O> O write(Bulk<I, O> bulk, I item) {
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
                ? Unwritable.dataFolder(cause)
                : Problem.of(
                        Code.UNAVAILABLE, "The database does not answer. The log has the cause. Try again shortly.");
    }
}
