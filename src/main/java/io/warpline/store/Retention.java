package io.warpline.store;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.sql.Database;
import io.warpline.store.sql.Sql;
import io.warpline.tensor.ByteSizes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/**
 * Decides how long ended jobs stay. One that nobody has fetched stays for the whole of its time. Those that have been fetched give
 * way sooner, the oldest first, when their tenant needs the room.
 */
final class Retention {
    private static final int MAX_FORGOTTEN_AT_ONCE = 2000;

    /** {@code payload} names its outputs, unless they are in its row. */
    record Ended(long seq, long sizeBytes, @Nullable String payload) {}

    private final Database database;
    private final Ledger ledger;
    private final InstantSource clock;
    private final Store.Limits limits;

    Retention(Database database, Ledger ledger, InstantSource clock, Store.Limits limits) {
        this.database = database;
        this.ledger = ledger;
        this.clock = clock;
        this.limits = limits;
    }

    /** Lets these ended jobs give way. */
    static void markFetched(Handle sql, List<String> ids) {
        sql.createUpdate("""
                INSERT INTO fetched (job, tenant) SELECT seq, tenant FROM jobs WHERE id = ANY(:ids) AND ended_ms IS NOT NULL
                FOR UPDATE SKIP LOCKED ON CONFLICT DO NOTHING""").bind("ids", Sql.texts(ids, id -> id)).execute();
    }

    /** Whether the tenant may have another result. The last one that it is allowed may pass the limit. */
    boolean hasRoom(Ledger.Entry total) {
        return total.resultBytes() < limits.maxEndedBytes();
    }

    /** Forgets fetched jobs until the tenant has room for {@code neededBytes} and more, or has none left. Returns its new total. */
    Ledger.Entry makeRoom(Handle sql, Ledger.Entry total, long neededBytes) {
        long excessBytes = total.resultBytes() + neededBytes - limits.maxEndedBytes();
        if (excessBytes < 0) {
            return total;
        }
        List<Ended> fetched = sql.createQuery("""
                SELECT seq, size_bytes, payload FROM fetched JOIN jobs ON seq = job WHERE fetched.tenant = :tenant
                ORDER BY job LIMIT :limit FOR UPDATE SKIP LOCKED""")
                .bind("tenant", total.tenant())
                .bind("limit", Math.min(MAX_FORGOTTEN_AT_ONCE, excessBytes / Ledger.OVERHEAD_BYTES + 1))
                .map(Retention::endedOf)
                .list();
        int count = 0;
        while (count < fetched.size() && excessBytes >= 0) {
            excessBytes -= fetched.get(count++).sizeBytes() + Ledger.OVERHEAD_BYTES;
        }
        return total.plus(forget(sql, total.tenant(), fetched.subList(0, count)));
    }

    Problem refusal() {
        return Problem.of(
                Code.OVERLOADED,
                "Results that have not been fetched, with those of jobs that have not ended, may take %s (WARPLINE_MAX_RETAINED_SIZE). Fetch or delete some.",
                ByteSizes.describe(limits.maxEndedBytes()));
    }

    /** Returns what that has changed in the ledger. */
    Ledger.Entry forget(Handle sql, String tenant, List<Ended> jobs) {
        Ledger.Entry change = jobs.stream()
                .map(job -> Ledger.Entry.ended(tenant, job.sizeBytes()).negated())
                .reduce(Ledger.Entry.none(tenant), Ledger.Entry::plus);
        if (!jobs.isEmpty()) {
            sql.createUpdate("DELETE FROM jobs WHERE seq = ANY(:jobs)")
                    .bind("jobs", Sql.longs(jobs, Ended::seq))
                    .execute();
            Payloads.drop(sql, jobs.stream().map(Ended::payload));
            ledger.add(sql, Stream.of(change));
        }
        return change;
    }

    /** Forgets the jobs that are too old, and the fetched ones of tenants that are past the limit. */
    void expire() {
        boolean mayHaveMore = true;
        while (mayHaveMore) {
            mayHaveMore = database.writeDeleting(this::expireSome);
        }
    }

    private boolean expireSome(Handle sql) {
        // Two replicas would each remove the same excess.
        if (database.isShared()
                && sql.createQuery("SELECT format FROM store_format FOR UPDATE SKIP LOCKED")
                        .mapTo(Integer.class)
                        .findFirst()
                        .isEmpty()) {
            return false;
        }
        long oldest = clock.millis() - limits.retention().toMillis();
        boolean mayHaveMore = false;
        List<String> tenants = sql.select(
                        "SELECT DISTINCT tenant FROM ledger WHERE (SELECT min(ended_ms) FROM jobs WHERE tenant = ledger.tenant AND ended_ms IS NOT NULL) <= ?",
                        oldest)
                .mapTo(String.class)
                .list();
        for (String tenant : tenants) {
            List<Ended> old = sql.createQuery("""
                    SELECT seq, size_bytes, payload FROM jobs WHERE tenant = :tenant AND ended_ms <= :oldest
                    ORDER BY ended_ms LIMIT :limit FOR UPDATE SKIP LOCKED""")
                    .bind("tenant", tenant)
                    .bind("oldest", oldest)
                    .bind("limit", MAX_FORGOTTEN_AT_ONCE)
                    .map(Retention::endedOf)
                    .list();
            forget(sql, tenant, old);
            mayHaveMore |= old.size() == MAX_FORGOTTEN_AT_ONCE;
        }
        List<Ledger.Entry> totals = Ledger.totals(sql);
        for (Ledger.Entry total : totals) {
            mayHaveMore |= !makeRoom(sql, total, 0).equals(total);
        }
        ledger.settle(sql, totals);
        return mayHaveMore;
    }

    private static Ended endedOf(ResultSet row, StatementContext context) throws SQLException {
        return new Ended(row.getLong("seq"), row.getLong("size_bytes"), row.getString("payload"));
    }
}
