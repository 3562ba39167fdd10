package io.warpline.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.warpline.problem.Code;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** SQLite or PostgreSQL, in this release's format. Every method blocks, and fails with a {@link Problem}. */
final class Database implements AutoCloseable {
    interface Work<T> {
        T run(Sql sql) throws SQLException;
    }

    interface Change {
        void run(Sql sql) throws SQLException;
    }

    final Dialect dialect;
    final Headroom headroom;
    final Outage outage = new Outage("database");
    private final HikariDataSource pool;
    private final GroupCommit writer;
    private final @Nullable Reserve reserve;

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
            throw unavailable(e);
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
            if (reserve == null || !reserve.spend()) {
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

    void change(Change change) {
        write(sql -> {
            change.run(sql);
            return true;
        });
    }

    /** Writes, for work that is quicker done for many items at once. */
    <I, O> O write(GroupCommit.Bulk<I, O> bulk, I item) {
        try {
            O result = writer.commit(bulk, item);
            outage.end();
            return result;
        } catch (SQLException e) {
            if (dialect == Dialect.POSTGRESQL) {
                throw unavailable(e);
            }
            outage.begin(e);
            throw FolderBlobs.cannotWrite(e);
        }
    }

    @Override
    public void close() {
        writer.close();
        pool.close();
    }

    private Problem unavailable(SQLException cause) {
        outage.begin(cause);
        return Problem.of(Code.UNAVAILABLE, "The database does not answer. The log has the cause. Try again shortly.");
    }
}
