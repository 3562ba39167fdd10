package io.warpline.store;

import io.warpline.store.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;

/**
 * The bytes that each tenant's jobs take, kept up in the transactions that change them. A replica adds to rows of its own, so none
 * waits for another's commit.
 */
record Ledger(String replica) {
    /** Stands for a job's rows and index entries, so that a limit on bytes bounds the number of jobs too. */
    static final long OVERHEAD_BYTES = 1 << 10;

    private static final String TOTALS =
            "SELECT tenant, sum(queued_bytes) AS queued_bytes, sum(reserved_bytes) AS reserved_bytes, sum(ended_bytes) AS ended_bytes FROM ledger ";

    /** {@code reservedBytes} are kept for the results of the jobs that have not ended. */
    record Entry(String tenant, long queuedBytes, long reservedBytes, long endedBytes) {
        static Entry none(String tenant) {
            return new Entry(tenant, 0, 0, 0);
        }

        static Entry queued(String tenant, long bodyBytes, long reservedBytes) {
            return new Entry(tenant, bodyBytes + OVERHEAD_BYTES, reservedBytes, 0);
        }

        static Entry ended(String tenant, long sizeBytes) {
            return new Entry(tenant, 0, 0, sizeBytes + OVERHEAD_BYTES);
        }

        /** What its results will take, once all its jobs have ended. */
        long resultBytes() {
            return reservedBytes + endedBytes;
        }

        Entry negated() {
            return new Entry(tenant, -queuedBytes, -reservedBytes, -endedBytes);
        }

        Entry plus(Entry other) {
            return new Entry(
                    tenant,
                    queuedBytes + other.queuedBytes,
                    reservedBytes + other.reservedBytes,
                    endedBytes + other.endedBytes);
        }
    }

    /** For each tenant that has jobs. */
    static List<Entry> totals(Handle sql) {
        return sql.createQuery(
                        TOTALS
                                + "GROUP BY tenant HAVING sum(queued_bytes) <> 0 OR sum(reserved_bytes) <> 0 OR sum(ended_bytes) <> 0")
                .map(Ledger::entryOf)
                .list();
    }

    static Entry totalOf(Handle sql, String tenant) {
        return sql.select(TOTALS + "WHERE tenant = ? GROUP BY tenant", tenant)
                .map(Ledger::entryOf)
                .findOne()
                .orElse(Entry.none(tenant));
    }

    /** For all tenants. */
    static long reservedBytes(Handle sql) {
        return Math.max(
                0,
                sql.createQuery("SELECT coalesce(sum(reserved_bytes), 0) FROM ledger")
                        .mapTo(Long.class)
                        .one());
    }

    void add(Handle sql, Stream<Entry> entries) {
        Sql.batch(
                sql,
                """
                INSERT INTO ledger (replica, tenant, queued_bytes, reserved_bytes, ended_bytes) VALUES (:replica, :tenant, :queued, :reserved, :ended)
                ON CONFLICT (replica, tenant) DO UPDATE SET queued_bytes = ledger.queued_bytes + excluded.queued_bytes,
                    reserved_bytes = ledger.reserved_bytes + excluded.reserved_bytes, ended_bytes = ledger.ended_bytes + excluded.ended_bytes""",
                entries.collect(Collectors.toMap(Entry::tenant, entry -> entry, Entry::plus))
                        .values(),
                (row, entry) -> row.bind("replica", replica)
                        .bind("tenant", entry.tenant())
                        .bind("queued", entry.queuedBytes())
                        .bind("reserved", entry.reservedBytes())
                        .bind("ended", entry.endedBytes()));
    }

    /** Takes over the rows of replicas that are gone. */
    void inherit(Handle sql) {
        add(sql, sql.createQuery("""
                DELETE FROM ledger WHERE (replica, tenant) IN
                    (SELECT replica, tenant FROM ledger WHERE replica <> :replica AND replica NOT IN (SELECT id FROM replicas) FOR UPDATE SKIP LOCKED)
                RETURNING tenant, queued_bytes, reserved_bytes, ended_bytes""").bind("replica", replica).map(Ledger::entryOf).list().stream());
    }

    /**
     * Drops this replica's empty rows, and frees what is still reserved for tenants that have no job left to end. During a rolling
     * upgrade, a replica of format 3 ends jobs without freeing it. Only one replica at a time may call this.
     */
    void settle(Handle sql, Collection<Entry> totals) {
        add(
                sql,
                totals.stream()
                        .filter(total -> total.queuedBytes() == 0 && total.reservedBytes() != 0)
                        .map(total -> new Entry(total.tenant(), 0, -total.reservedBytes(), 0)));
        sql.createUpdate(
                        "DELETE FROM ledger WHERE replica = :replica AND queued_bytes = 0 AND reserved_bytes = 0 AND ended_bytes = 0")
                .bind("replica", replica)
                .execute();
    }

    private static Entry entryOf(ResultSet row, StatementContext context) throws SQLException {
        return new Entry(
                row.getString("tenant"),
                row.getLong("queued_bytes"),
                row.getLong("reserved_bytes"),
                row.getLong("ended_bytes"));
    }
}
