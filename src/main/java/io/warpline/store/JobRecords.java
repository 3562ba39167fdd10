package io.warpline.store;

import io.warpline.job.JobStatus;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.sql.Database;
import io.warpline.store.sql.Sql;
import io.warpline.tensor.Tensor;
import io.warpline.wire.npy.NpyFiles;
import java.lang.foreign.MemorySegment;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.result.ResultIterable;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** Finds, lists, cancels and forgets jobs, whichever replica has them. */
public final class JobRecords {
    private static final Logger LOG = Logger.getLogger(JobRecords.class);

    private static final String COLUMNS = """
        SELECT seq, id, state, operation, accepted_ms, ended_ms, attempts, details, outcome_checksum, fingerprint, reserved_bytes,
            size_bytes, payload, outputs_checksum AS checksum""";
    private static final String STATUS = COLUMNS + ", NULL AS bytes FROM jobs WHERE ";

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
            Payload payload,
            long reservedBytes) {}

    /** The bytes of all tenants' jobs. */
    public record Totals(long queuedBytes, long endedBytes, long waitingJobs) {}

    private final Database database;
    private final Payloads payloads;
    private final Ledger ledger;
    private final Retention retention;
    private final InstantSource clock;
    private final Database.Bulk<String, String> fetching = (sql, ids) -> {
        Retention.markFetched(sql, ids);
        return ids;
    };

    JobRecords(Database database, Payloads payloads, Ledger ledger, Retention retention, InstantSource clock) {
        this.database = database;
        this.payloads = payloads;
        this.ledger = ledger;
        this.retention = retention;
        this.clock = clock;
    }

    public Optional<JobRecord> find(String tenant, String id) {
        return database.read(sql -> find(sql, tenant, id));
    }

    public Optional<JobRecord> findWithOutputs(String tenant, String id) {
        return database.read(
                sql -> select(sql, COLUMNS + ", outputs AS bytes FROM jobs WHERE id = ? AND tenant = ?", id, tenant)
                        .findOne());
    }

    public Optional<JobRecord> findByKey(String tenant, String key) {
        return database.read(sql -> select(sql, STATUS + "tenant = ? AND idempotency_key = ?", tenant, key)
                .findOne());
    }

    /** The newest first. */
    public List<JobRecord> list(String tenant, Set<JobStatus.State> states, long beforeSeq, int limit) {
        List<JobRecord> found = new ArrayList<>();
        // The index is by state, so a query for several would sort them all.
        for (JobStatus.State state : states) {
            found.addAll(database.read(sql -> select(
                            sql,
                            STATUS + "tenant = ? AND state = ? AND seq < ? ORDER BY seq DESC LIMIT ?",
                            tenant,
                            state.label(),
                            beforeSeq,
                            limit)
                    .list()));
        }
        // A job that moved on between two queries is found twice.
        Map<Long, JobRecord> newest = new TreeMap<>(Comparator.reverseOrder());
        found.forEach(job -> newest.put(job.seq(), job));
        return newest.values().stream().limit(limit).toList();
    }

    /** Which of these jobs are queued or running. */
    public Set<String> unfinishedAmong(List<String> ids) {
        return ids.isEmpty()
                ? Set.of()
                : database.read(sql -> sql.createQuery("SELECT id FROM jobs WHERE ended_ms IS NULL AND id = ANY(:ids)")
                        .bind("ids", Sql.texts(ids, id -> id))
                        .mapTo(String.class)
                        .set());
    }

    /** Copies the outputs, as .npy files, into memory of their size. Returns false if the job has been forgotten since it was found. */
    public boolean readOutputs(String tenant, JobRecord job, MemorySegment target) {
        String id = job.status().id();
        Optional<String> damage = payloads.read(job.payload(), target);
        if (damage.isPresent() && find(tenant, id).isPresent()) {
            throw Damage.ofJob(id, "result", damage.get());
        }
        return damage.isEmpty();
    }

    /** Notes that a client has had the job's outcome. If that fails, the job only stays for longer. */
    public void markFetched(String id) {
        try {
            var _ = database.write(fetching, id);
        } catch (Problem e) {
            LOG.debug("The job stays on record as not fetched", e);
        }
    }

    /**
     * Records a job that ran without being queued here. If the id is known already, that job stays as it is.
     *
     * @throws Problem a retryable one if there is no room for it, which also shows as an outage, since its source must wait
     */
    public JobStatus addEnded(String id, String tenant, String operation, Outcome outcome, List<Tensor> outputs) {
        Optional<JobRecord> known = find(tenant, id);
        if (known.isPresent()) {
            return known.get().status();
        }
        Payload payload;
        try {
            requireRoom(tenant);
            payload = payloads.stage(NpyFiles.piecesOf(outputs), Payloads.Room.SPARE);
        } catch (Problem full) {
            if (full.code() == Code.OVERLOADED || full.code() == Code.INSUFFICIENT_STORAGE) {
                payloads.outage.begin("Results that are too large for Kafka wait for room. " + full.detail());
            }
            throw full;
        }
        byte[] details = Details.write(outcome);
        return payloads.commit(
                payload.name(),
                () -> database.write(sql -> {
                    int added = sql.createUpdate("""
                    INSERT INTO jobs (id, tenant, operation, state, accepted_ms, due_ms, ended_ms, attempts, size_bytes, payload, details, outputs,
                        outcome_checksum, outputs_checksum)
                    VALUES (:id, :tenant, :operation, :state, :now, :now, :now, 1, :sizeBytes, :name, :details, :bytes, :detailsChecksum, :checksum)
                    ON CONFLICT DO NOTHING""")
                            .bindMethods(payload)
                            .bind("id", id)
                            .bind("tenant", tenant)
                            .bind("operation", operation)
                            .bind("state", outcome.state().label())
                            .bind("now", clock.millis())
                            .bind("details", details)
                            .bind("detailsChecksum", Checksums.of(details))
                            .execute();
                    if (added == 0) {
                        Payloads.drop(sql, Stream.of(payload.name()));
                    } else {
                        Payloads.keep(sql, Stream.of(payload.name()));
                        ledger.add(sql, Stream.of(Ledger.Entry.ended(tenant, payload.sizeBytes())));
                    }
                    return find(sql, tenant, id).orElseThrow().status();
                }));
    }

    /** Cancels a job that has not ended, or forgets one that has. Returns the job as it was. */
    public Optional<JobRecord> remove(String tenant, String id) {
        return database.writeDeleting(sql -> {
            Optional<JobRecord> found = select(sql, STATUS + "id = ? AND tenant = ? FOR UPDATE", id, tenant)
                    .findOne();
            found.ifPresent(job -> {
                if (job.outcome() == null) {
                    cancel(sql, tenant, job);
                } else {
                    retention.forget(
                            sql,
                            tenant,
                            List.of(new Retention.Ended(
                                    job.seq(),
                                    job.payload().sizeBytes(),
                                    job.payload().name())));
                }
            });
            return found;
        });
    }

    public Totals totals() {
        return database.read(sql -> {
            List<Ledger.Entry> totals = Ledger.totals(sql);
            return new Totals(
                    totals.stream().mapToLong(Ledger.Entry::queuedBytes).sum(),
                    totals.stream().mapToLong(Ledger.Entry::endedBytes).sum(),
                    // The needless condition makes SQLite read the index of queued jobs, and not that of all.
                    sql.createQuery("SELECT count(*) FROM jobs WHERE state = 'queued' AND suspect IN (0, 1)")
                            .mapTo(Long.class)
                            .one());
        });
    }

    private void requireRoom(String tenant) {
        if (!database.write(sql -> retention.hasRoom(retention.makeRoom(sql, Ledger.totalOf(sql, tenant), 0)))) {
            throw retention.refusal();
        }
    }

    private void cancel(Handle sql, String tenant, JobRecord job) {
        byte[] details = Details.write(Outcome.CANCELLED);
        sql.createUpdate("""
                UPDATE jobs SET state = 'cancelled', ended_ms = :now, details = :details, outcome_checksum = :checksum,
                    size_bytes = 0, payload = NULL, owner = NULL
                WHERE seq = :seq""")
                .bind("now", clock.millis())
                .bind("details", details)
                .bind("checksum", Checksums.of(details))
                .bind("seq", job.seq())
                .execute();
        JobQueue.releaseInputs(sql, job.seq());
        Retention.markFetched(sql, List.of(job.status().id()));
        Payloads.drop(sql, Stream.of(job.payload().name()));
        ledger.add(
                sql,
                Stream.of(
                        Ledger.Entry.queued(tenant, job.payload().sizeBytes(), job.reservedBytes())
                                .negated(),
                        Ledger.Entry.ended(tenant, 0)));
    }

    private static Optional<JobRecord> find(Handle sql, String tenant, String id) {
        return select(sql, STATUS + "id = ? AND tenant = ?", id, tenant).findOne();
    }

    private static ResultIterable<JobRecord> select(Handle sql, String query, Object... values) {
        return sql.select(query, values).map(JobRecords::recordOf);
    }

    /** An ended job whose outcome cannot be read counts as failed, with that as its problem. */
    private static JobRecord recordOf(ResultSet row, StatementContext context) throws SQLException {
        String id = row.getString("id");
        JobStatus.State state = JobStatus.State.named(row.getString("state"));
        Outcome outcome = null;
        if (state.hasEnded()) {
            outcome = Details.read(row.getBytes("details"), Sql.optionalLong(row, "outcome_checksum"), Outcome.class);
            if (outcome == null || outcome.state() != state) {
                outcome = Outcome.of(Damage.ofJob(id, "record", Details.UNREADABLE));
                state = JobStatus.State.FAILED;
            }
        }
        Outcome.Failure failure = outcome == null ? null : outcome.failure();
        return new JobRecord(
                row.getLong("seq"),
                new JobStatus(
                        id,
                        state,
                        row.getString("operation"),
                        Instant.ofEpochMilli(row.getLong("accepted_ms")),
                        state.hasEnded() ? Instant.ofEpochMilli(row.getLong("ended_ms")) : null,
                        row.getInt("attempts"),
                        failure == null ? null : failure.problem()),
                outcome,
                row.getString("fingerprint"),
                Payload.of(row),
                row.getLong("reserved_bytes"));
    }
}
