package io.warpline.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The bytes that each tenant's jobs take, kept up in the transactions that change them. A replica adds to rows of its own, so none
 * waits for another's commit.
 */
record Ledger(String replica) {
    /** Stands for a job's rows and index entries, so that a limit on bytes bounds the number of jobs too. */
    static final long OVERHEAD_BYTES = 1 << 10;

    record Entry(String tenant, long queuedBytes, long endedBytes) {
        static Entry queued(String tenant, long sizeBytes) {
            return new Entry(tenant, sizeBytes + OVERHEAD_BYTES, 0);
        }

        static Entry ended(String tenant, long sizeBytes) {
            return new Entry(tenant, 0, sizeBytes + OVERHEAD_BYTES);
        }

        Entry negated() {
            return new Entry(tenant, -queuedBytes, -endedBytes);
        }

        Entry plus(Entry other) {
            return new Entry(tenant, queuedBytes + other.queuedBytes, endedBytes + other.endedBytes);
        }
    }

    static List<Entry> totals(Sql sql) throws SQLException {
        return sql.query(
                "SELECT tenant, sum(queued_bytes), sum(ended_bytes) FROM ledger GROUP BY tenant", Ledger::entryOf);
    }

    void add(Sql sql, Stream<Entry> entries) throws SQLException {
        sql.updateEach(
                """
        INSERT INTO ledger VALUES (?, ?, ?, ?) ON CONFLICT (replica, tenant) DO UPDATE
        SET queued_bytes = ledger.queued_bytes + excluded.queued_bytes, ended_bytes = ledger.ended_bytes + excluded.ended_bytes""",
                List.copyOf(entries.collect(Collectors.toMap(Entry::tenant, entry -> entry, Entry::plus))
                        .values()),
                entry -> Sql.values(replica, entry.tenant(), entry.queuedBytes(), entry.endedBytes()));
    }

    /** Takes over the rows of replicas that are gone. */
    void inherit(Sql sql) throws SQLException {
        add(sql, sql.query("""
        DELETE FROM ledger WHERE (replica, tenant) IN
            (SELECT replica, tenant FROM ledger WHERE replica <> ? AND replica NOT IN (SELECT id FROM replicas)%s)
        RETURNING tenant, queued_bytes, ended_bytes""".formatted(sql.dialect.skippingLocked), Ledger::entryOf, replica).stream());
    }

    private static Entry entryOf(ResultSet row) throws SQLException {
        return new Entry(row.getString(1), row.getLong(2), row.getLong(3));
    }
}
