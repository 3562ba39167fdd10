package io.warpline.store;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import io.warpline.wire.JobStatus;
import java.lang.foreign.MemorySegment;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes new jobs. */
public final class JobIntake {
    /** Each step of priority puts a job this far ahead in the queue, so one that has waited long enough passes any newcomer. */
    private static final Duration PRIORITY_STEP = Duration.ofMinutes(10);

    /** A client's name for a job, and a digest of what the job is. Both are hexadecimal. */
    public record Key(String name, String fingerprint) {}

    /** {@code operation} is what it is counted by. */
    public record NewJob(
            String id,
            String tenant,
            String operation,
            int priority,
            JobOrder order,
            @Nullable Key key) {}

    private enum Verdict {
        ADDED,
        KEY_IS_TAKEN,
        QUEUE_IS_FULL,
        VERSION_IS_GONE
    }

    /** It is equal only to itself. */
    private static final class Row {
        final NewJob job;
        final Payload body;
        final byte[] order;
        final long acceptedMillis;
        final List<String> versions;

        Row(NewJob job, Payload body, long acceptedMillis) {
            this.job = job;
            this.body = body;
            this.acceptedMillis = acceptedMillis;
            this.order = Details.write(job.order());
            this.versions = Stream.concat(
                            job.order().pipelines().values().stream(), job.order().tensors().values().stream())
                    .toList();
        }
    }

    private final Database database;
    private final Payloads payloads;
    private final Ledger ledger;
    private final InstantSource clock;
    private final long maxQueuedBytes;
    private final GroupCommit.Bulk<Row, Verdict> insertion = this::insert;

    JobIntake(Database database, Payloads payloads, Ledger ledger, InstantSource clock, long maxQueuedBytes) {
        this.database = database;
        this.payloads = payloads;
        this.ledger = ledger;
        this.clock = clock;
        this.maxQueuedBytes = maxQueuedBytes;
    }

    /**
     * Queues a job, which is on disk when this returns.
     *
     * @return empty if another job has its key, or a version that it names has just been swept
     * @throws Problem if the queue is full
     */
    public Optional<JobStatus> add(NewJob job, MemorySegment body) {
        if (body.byteSize() + Ledger.OVERHEAD_BYTES > maxQueuedBytes) {
            throw Problem.tooLarge(
                    "The body has %s, and asynchronous jobs may take %s in all. Send a smaller batch, or raise WARPLINE_MAX_QUEUED_SIZE.",
                    ByteSizes.describe(body.byteSize()), ByteSizes.describe(maxQueuedBytes));
        }
        Row row = new Row(job, payloads.stage(List.of(body)), clock.millis());
        Verdict verdict;
        try {
            verdict = database.write(insertion, row);
        } catch (Problem e) {
            payloads.abandonIfUncommitted(row.body.name(), e);
            throw e;
        }
        if (verdict == Verdict.ADDED) {
            return Optional.of(new JobStatus(
                    job.id(),
                    JobStatus.State.QUEUED,
                    job.operation(),
                    Instant.ofEpochMilli(row.acceptedMillis),
                    null,
                    0,
                    null));
        }
        payloads.abandon(row.body.name());
        if (verdict == Verdict.QUEUE_IS_FULL) {
            throw Problem.of(
                    Code.OVERLOADED,
                    "Asynchronous jobs that have not ended may take %s (WARPLINE_MAX_QUEUED_SIZE). Try again when some have.",
                    ByteSizes.describe(maxQueuedBytes));
        }
        return Optional.empty();
    }

    private List<Verdict> insert(Sql sql, List<Row> rows) throws SQLException {
        database.headroom.requireForRows(sql);
        Map<Row, Verdict> verdicts = refusals(sql, rows);
        List<Row> added = sql.updateEach(
                """
        INSERT INTO jobs (id, tenant, operation, state, accepted_ms, due_ms, idempotency_key, fingerprint, size_bytes, payload, details)
        VALUES (?, ?, ?, 'queued', ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING""", rows.stream().filter(row -> !verdicts.containsKey(row)).toList(), JobIntake::valuesOf);
        // As INSERT ... SELECT, this takes SQLite nearly twice as long.
        sql.updateEach(
                "INSERT INTO bodies VALUES ((SELECT seq FROM jobs WHERE id = ?), ?)",
                added.stream().filter(row -> row.body.name() == null).toList(),
                row -> Sql.values(row.job.id(), row.body.bytes()));
        sql.updateEach(
                "INSERT INTO holds VALUES ((SELECT seq FROM jobs WHERE id = ?), ?)",
                added.stream()
                        .flatMap(row -> row.versions.stream().map(version -> Map.entry(row.job.id(), version)))
                        .toList(),
                hold -> Sql.values(hold.getKey(), hold.getValue()));
        Payloads.keep(sql, added.stream().map(row -> row.body.name()));
        ledger.add(sql, added.stream().map(row -> Ledger.Entry.queued(row.job.tenant(), row.body.sizeBytes())));
        added.forEach(row -> verdicts.put(row, Verdict.ADDED));
        return rows.stream()
                .map(row -> verdicts.getOrDefault(row, Verdict.KEY_IS_TAKEN))
                .toList();
    }

    private Map<Row, Verdict> refusals(Sql sql, List<Row> rows) throws SQLException {
        Set<String> gone = new HashSet<>();
        for (String version :
                rows.stream().flatMap(row -> row.versions.stream()).distinct().toList()) {
            if (sql.number("SELECT count(*) FROM versions WHERE version = ?", version) == 0) {
                gone.add(version);
            }
        }
        Map<String, Long> queuedBytes = new HashMap<>();
        Ledger.totals(sql).forEach(total -> queuedBytes.put(total.tenant(), total.queuedBytes()));
        Map<Row, Verdict> refusals = new HashMap<>();
        for (Row row : rows) {
            long after = queuedBytes.getOrDefault(row.job.tenant(), 0L) + row.body.sizeBytes() + Ledger.OVERHEAD_BYTES;
            if (!Collections.disjoint(gone, row.versions)) {
                refusals.put(row, Verdict.VERSION_IS_GONE);
            } else if (after > maxQueuedBytes) {
                refusals.put(row, Verdict.QUEUE_IS_FULL);
            } else {
                queuedBytes.put(row.job.tenant(), after);
            }
        }
        return refusals;
    }

    private static @Nullable Object[] valuesOf(Row row) {
        NewJob job = row.job;
        Key key = job.key();
        return Sql.values(
                job.id(),
                job.tenant(),
                job.operation(),
                row.acceptedMillis,
                row.acceptedMillis - job.priority() * PRIORITY_STEP.toMillis(),
                key == null ? null : key.name(),
                key == null ? null : key.fingerprint(),
                row.body.sizeBytes(),
                row.body.name(),
                row.order);
    }
}
