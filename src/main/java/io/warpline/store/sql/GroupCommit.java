package io.warpline.store.sql;

import com.zaxxer.hikari.HikariDataSource;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.sql.Database.Bulk;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;

/**
 * The one thread that writes. Whatever has gathered during a commit goes into the next, so many writes share one flush of the disk,
 * and a lone one does not wait.
 */
final class GroupCommit implements AutoCloseable {
    private static final int MAX_WAITING = 65_536;
    private static final int MAX_IN_GROUP = 4096;

    private record Write(Bulk<Object, Object> bulk, Object item, CompletableFuture<Object> result) {}

    private final Jdbi jdbi;
    private final HikariDataSource pool;
    private final Dialect dialect;
    private final BlockingQueue<Write> waiting = new LinkedBlockingQueue<>(MAX_WAITING);
    private final Thread thread;
    private volatile boolean closed;

    GroupCommit(Jdbi jdbi, HikariDataSource pool, Dialect dialect) {
        this.jdbi = jdbi;
        this.pool = pool;
        this.dialect = dialect;
        this.thread = Thread.ofPlatform().daemon().name("store-writer").start(this::work);
    }

    /** If it throws because the connection broke, the write may have happened all the same. */
    @SuppressWarnings("unchecked") // Each item and each result meets only its own bulk.
    <I, O> O commit(Bulk<I, O> bulk, I item) throws SQLException {
        Write write = new Write((Bulk<Object, Object>) bulk, item, new CompletableFuture<>());
        if (!waiting.offer(write)) {
            throw Problem.of(Code.OVERLOADED, "%d writes wait for the store. Try again shortly.", MAX_WAITING);
        }
        if (closed) {
            failWaiting(new SQLException("The store is closed"));
        }
        try {
            return (O) write.result().join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof SQLException cause) {
                throw cause;
            }
            if (e.getCause() instanceof JdbiException wrapper) {
                throw SqlErrors.causeOf(wrapper);
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
    }

    private void work() {
        try {
            while (!closed) {
                List<Write> group = new ArrayList<>(List.of(waiting.take()));
                waiting.drainTo(group, MAX_IN_GROUP);
                try (Handle sql = jdbi.open()) {
                    commitAll(sql, group);
                } catch (SQLException | RuntimeException | Error e) {
                    // If this thread ended, every later write would wait for ever.
                    group.forEach(write -> write.result().completeExceptionally(e));
                }
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
        failWaiting(new SQLException("The store is closed"));
    }

    /** One write's fault must not fail the others, so after a failure each half is tried by itself. */
    private void commitAll(Handle sql, List<Write> group) throws SQLException {
        Map<Bulk<Object, Object>, List<Write>> byBulk =
                group.stream().collect(Collectors.groupingBy(Write::bulk, LinkedHashMap::new, Collectors.toList()));
        List<Object> results = new ArrayList<>();
        Connection connection = sql.getConnection();
        try {
            connection.setAutoCommit(false);
            dialect.limitTransaction(sql);
            for (var writes : byBulk.entrySet()) {
                results.addAll(writes.getKey()
                        .run(sql, writes.getValue().stream().map(Write::item).toList()));
            }
            connection.commit();
        } catch (SQLException | RuntimeException e) {
            rollBack(connection, e, group);
            if (group.size() == 1) {
                group.getFirst().result().completeExceptionally(e);
            } else {
                commitAll(sql, group.subList(0, group.size() / 2));
                commitAll(sql, group.subList(group.size() / 2, group.size()));
            }
            return;
        }
        Iterator<Object> next = results.iterator();
        byBulk.values().forEach(writes -> writes.forEach(write -> write.result().complete(next.next())));
    }

    /** If it throws, the writes that have no result fail with that. A fault that may be another's is never permanent for them. */
    private void rollBack(Connection connection, Exception cause, List<Write> group) throws SQLException {
        try {
            connection.rollback();
        } catch (SQLException broken) {
            pool.evictConnection(connection);
            // SQLite rolls back by itself after some errors. PostgreSQL has lost the connection, and may have
            // committed.
            if (dialect == Dialect.SQLITE && group.size() == 1) {
                group.getFirst().result().completeExceptionally(cause);
            }
            SQLException same = ExceptionUtils.throwableOfType(cause, SQLException.class);
            throw same != null && SqlErrors.kindOf(same) != SqlErrors.Kind.PERMANENT
                    ? same
                    : new SQLTransientException("The transaction was lost", cause);
        }
    }

    private void failWaiting(SQLException cause) {
        for (Write write = waiting.poll(); write != null; write = waiting.poll()) {
            write.result().completeExceptionally(cause);
        }
    }
}
