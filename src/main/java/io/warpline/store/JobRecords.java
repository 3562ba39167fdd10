package io.warpline.store;

import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import io.warpline.wire.JobStatus;
import io.warpline.wire.NpyFiles;
import java.lang.foreign.MemorySegment;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds, lists, cancels and forgets jobs, whichever replica has them. */
public final class JobRecords {
    private static final int MAX_EXPIRED_AT_ONCE = 2000;
    private static final int MAX_IDS_IN_QUERY = 10_000;
    private static final String STATUS =
            "SELECT seq, id, state, operation, accepted_ms, ended_ms, attempts, details, fingerprint, size_bytes, payload";

    /**
     * A job as the store has it.
     *
     * @param seq its place in the list
     * @param outcome null until it ends
     * @param payload its bytes are there only after {@link #findWithOutputs}
     */
    public record JobRecord(
            long seq,
            JobStatus status,
            @Nullable Outcome outcome,
            @Nullable String fingerprint,
            Payload payload) {}

    /** The bytes of all tenants' jobs. */
    public record Totals(long queuedBytes, long endedBytes, long waitingJobs) {}

    private record Expiring(long seq, long endedMillis, Payload payload) {}

    private final Database database;
    private final Payloads payloads;
    private final Ledger ledger;
    private final InstantSource clock;
    private final Store.Limits limits;

    JobRecords(Database database, Payloads payloads, Ledger ledger, InstantSource clock, Store.Limits limits) {
        this.database = database;
        this.payloads = payloads;
        this.ledger = ledger;
        this.clock = clock;
        this.limits = limits;
    }

    public Optional<JobRecord> find(String tenant, String id) {
        return database.read(sql -> find(sql, tenant, id, ""));
    }

    public Optional<JobRecord> findWithOutputs(String tenant, String id) {
        return database
                .read(sql -> sql.query(
                        STATUS + ", outputs FROM jobs WHERE id = ? AND tenant = ?", JobRecords::recordOf, id, tenant))
                .stream()
                .findFirst();
    }

    public Optional<JobRecord> findByKey(String tenant, String key) {
        return database.read(sql -> select(sql, "tenant = ? AND idempotency_key = ?", tenant, key)).stream()
                .findFirst();
    }

    /** The newest first. */
    public List<JobRecord> list(String tenant, Set<JobStatus.State> states, long beforeSeq, int limit) {
        List<JobRecord> found = new ArrayList<>();
        // The index is by state, so a query for several would sort them all.
        for (JobStatus.State state : states) {
            found.addAll(database.read(sql -> select(
                    sql,
                    "tenant = ? AND state = ? AND seq < ? ORDER BY seq DESC LIMIT ?",
                    tenant,
                    state.label(),
                    beforeSeq,
                    limit)));
        }
        // A job that moved on between two queries is found twice.
        Map<Long, JobRecord> newest = new TreeMap<>(Comparator.reverseOrder());
        found.forEach(job -> newest.put(job.seq(), job));
        return newest.values().stream().limit(limit).toList();
    }

    /** Which of these jobs are queued or running. */
    public Set<String> unfinishedAmong(List<String> ids) {
        Set<String> unfinished = new HashSet<>();
        for (int from = 0; from < ids.size(); from += MAX_IDS_IN_QUERY) {
            List<String> some = ids.subList(from, Math.min(ids.size(), from + MAX_IDS_IN_QUERY));
            unfinished.addAll(database.read(sql -> sql.texts(
                    "SELECT id FROM jobs WHERE ended_ms IS NULL AND id IN " + Sql.listOf(some), some.toArray())));
        }
        return unfinished;
    }

    /** Copies the outputs, as .npy files, into memory of their size. Returns false if they are gone. */
    public boolean readOutputs(JobRecord job, MemorySegment target) {
        return payloads.read(job.payload(), target);
    }

    /** Records a job that ran without being queued here. If the id is known already, that job stays as it is. */
    public JobStatus addEnded(String id, String tenant, String operation, Outcome outcome, List<Tensor> outputs) {
        Payload payload = payloads.stage(NpyFiles.piecesOf(outputs));
        long now = clock.millis();
        try {
            return database.write(sql -> {
                if (sql.update(
                                """
        INSERT INTO jobs (id, tenant, operation, state, accepted_ms, due_ms, ended_ms, attempts, size_bytes, payload, details, outputs)
        VALUES (?, ?, ?, ?, ?, ?, ?, 1, ?, ?, ?, ?) ON CONFLICT DO NOTHING""",
                                id,
                                tenant,
                                operation,
                                outcome.state().label(),
                                now,
                                now,
                                now,
                                payload.sizeBytes(),
                                payload.name(),
                                Details.write(outcome),
                                payload.bytes())
                        == 0) {
                    Payloads.drop(sql, Stream.of(payload.name()));
                } else {
                    Payloads.keep(sql, Stream.of(payload.name()));
                    ledger.add(sql, Stream.of(Ledger.Entry.ended(tenant, payload.sizeBytes())));
                }
                return find(sql, tenant, id, "").orElseThrow().status();
            });
        } catch (Problem e) {
            payloads.abandonIfUncommitted(payload.name(), e);
            throw e;
        }
    }

    /** Cancels a job that has not ended, or forgets one that has. Returns the job as it was. */
    public Optional<JobRecord> remove(String tenant, String id) {
        return database.relieve(sql -> {
            Optional<JobRecord> found = find(sql, tenant, id, sql.dialect.locking);
            if (found.isPresent() && found.get().outcome() == null) {
                cancel(sql, tenant, found.get());
            } else if (found.isPresent()) {
                forget(
                        sql,
                        tenant,
                        List.of(new Expiring(found.get().seq(), 0, found.get().payload())));
            }
            return found;
        });
    }

    public Totals totals() {
        List<Ledger.Entry> totals = database.read(Ledger::totals);
        return new Totals(
                totals.stream().mapToLong(Ledger.Entry::queuedBytes).sum(),
                totals.stream().mapToLong(Ledger.Entry::endedBytes).sum(),
                // The needless condition makes SQLite read the index of queued jobs, and not that of all.
                database.read(
                        sql -> sql.number("SELECT count(*) FROM jobs WHERE state = 'queued' AND suspect IN (0, 1)")));
    }

    /** Forgets the ended jobs that are too old, and the oldest of a tenant that has too many bytes. */
    void expire() {
        while (database.relieve(this::expireSome)) {
            payloads.sweep();
        }
    }

    /** Returns whether there may be more. */
    private boolean expireSome(Sql sql) throws SQLException {
        // Two replicas would each remove the same excess.
        if (sql.dialect == Dialect.POSTGRESQL
                && sql.texts("SELECT 'free' FROM store_format" + sql.dialect.skippingLocked)
                        .isEmpty()) {
            return false;
        }
        long oldest = clock.millis() - limits.retention().toMillis();
        boolean hasMore = false;
        for (Ledger.Entry total : Ledger.totals(sql)) {
            long excessBytes = total.endedBytes() - limits.maxEndedBytes();
            List<Expiring> expired = new ArrayList<>();
            for (Expiring job : sql.query(
                    "SELECT seq, ended_ms, size_bytes, payload FROM jobs WHERE tenant = ? AND ended_ms <= ? ORDER BY ended_ms LIMIT ?"
                            + sql.dialect.skippingLocked,
                    row -> new Expiring(
                            row.getLong(1), row.getLong(2), new Payload(row.getLong(3), row.getString(4), null)),
                    total.tenant(),
                    excessBytes > 0 ? Long.MAX_VALUE : oldest,
                    MAX_EXPIRED_AT_ONCE)) {
                if (excessBytes > 0 || job.endedMillis() <= oldest) {
                    expired.add(job);
                    excessBytes -= job.payload().sizeBytes() + Ledger.OVERHEAD_BYTES;
                }
            }
            forget(sql, total.tenant(), expired);
            hasMore |= expired.size() == MAX_EXPIRED_AT_ONCE;
        }
        return hasMore;
    }

    private void cancel(Sql sql, String tenant, JobRecord job) throws SQLException {
        sql.update(
                "UPDATE jobs SET state = 'cancelled', ended_ms = ?, details = ?, size_bytes = 0, payload = NULL, owner = NULL WHERE seq = ?",
                clock.millis(),
                Details.write(Outcome.CANCELLED),
                job.seq());
        JobQueue.releaseInputs(sql, List.of(job.seq()));
        Payloads.drop(sql, Stream.of(job.payload().name()));
        ledger.add(
                sql,
                Stream.of(
                        Ledger.Entry.queued(tenant, job.payload().sizeBytes()).negated(),
                        Ledger.Entry.ended(tenant, 0)));
    }

    private void forget(Sql sql, String tenant, List<Expiring> jobs) throws SQLException {
        sql.updateEach("DELETE FROM jobs WHERE seq = ?", jobs, job -> Sql.values(job.seq()));
        Payloads.drop(sql, jobs.stream().map(job -> job.payload().name()));
        ledger.add(
                sql,
                jobs.stream()
                        .map(job -> Ledger.Entry.ended(tenant, job.payload().sizeBytes())
                                .negated()));
    }

    private static Optional<JobRecord> find(Sql sql, String tenant, String id, String locking) throws SQLException {
        return select(sql, "id = ? AND tenant = ?" + locking, id, tenant).stream()
                .findFirst();
    }

    private static List<JobRecord> select(Sql sql, String condition, Object... values) throws SQLException {
        return sql.query(STATUS + ", NULL FROM jobs WHERE " + condition, JobRecords::recordOf, values);
    }

    private static JobRecord recordOf(ResultSet row) throws SQLException {
        JobStatus.State state = JobStatus.State.named(row.getString(3));
        Outcome outcome = state.hasEnded() ? Details.read(row.getBytes(8), Outcome.class) : null;
        Outcome.Failure failure = outcome == null ? null : outcome.failure();
        return new JobRecord(
                row.getLong(1),
                new JobStatus(
                        row.getString(2),
                        state,
                        row.getString(4),
                        Instant.ofEpochMilli(row.getLong(5)),
                        state.hasEnded() ? Instant.ofEpochMilli(row.getLong(6)) : null,
                        row.getInt(7),
                        failure == null ? null : failure.problem()),
                outcome,
                row.getString(9),
                new Payload(row.getLong(10), row.getString(11), row.getBytes(12)));
    }
}
