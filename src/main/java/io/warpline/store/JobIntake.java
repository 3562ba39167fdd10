package io.warpline.store;

import static java.util.Objects.requireNonNull;

import io.warpline.job.JobStatus;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.sql.Database;
import io.warpline.store.sql.Sql;
import io.warpline.tensor.ByteSizes;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/** Writes new jobs, and reserves room for their results. */
public final class JobIntake {
    /** Each step of priority puts a job this far ahead in the queue, so one that has waited long enough passes any newcomer. */
    private static final Duration PRIORITY_STEP = Duration.ofMinutes(10);

    /** A client's name for a job, and a digest of what the job is. Both are hexadecimal. */
    public record Key(String name, String fingerprint) {}

    /**
     * A job that has been checked.
     *
     * @param operation what it is counted by
     * @param resultBytes of its outputs as .npy files
     */
    public record NewJob(
            String id,
            String tenant,
            String operation,
            int priority,
            JobOrder order,
            long resultBytes,
            @Nullable Key key) {}

    private enum Verdict {
        ADDED,
        KEY_IS_TAKEN,
        VERSION_IS_GONE,
        QUEUE_IS_FULL,
        RESULTS_ARE_FULL,
        DISK_IS_FULL
    }

    /** It is equal only to itself. */
    private static final class Row {
        final NewJob job;
        final Payload body;
        final byte[] order;
        final long acceptedMillis;
        final List<String> versions;
        final Ledger.Entry entry;

        Row(NewJob job, Payload body, long acceptedMillis) {
            this.job = job;
            this.body = body;
            this.acceptedMillis = acceptedMillis;
            this.order = Details.write(job.order());
            this.versions = Stream.concat(
                            job.order().pipelines().values().stream(), job.order().tensors().values().stream())
                    .toList();
            // Rows that grow leave the database's pages half empty.
            long resultBytes = hasResultFile() ? job.resultBytes() : 2 * job.resultBytes();
            this.entry = Ledger.Entry.queued(job.tenant(), body.sizeBytes(), resultBytes + Ledger.OVERHEAD_BYTES);
        }

        boolean hasResultFile() {
            return job.resultBytes() > Payloads.MAX_INLINE_BYTES;
        }

        /** A body in a file is on the disk already. */
        long diskBytes() {
            return entry.reservedBytes() + (body.name() == null ? body.sizeBytes() : 0);
        }
    }

    private final Database database;
    private final Payloads payloads;
    private final Ledger ledger;
    private final Retention retention;
    private final InstantSource clock;
    private final long maxQueuedBytes;
    private final Database.Bulk<Row, Verdict> insertion = this::insert;

    JobIntake(
            Database database,
            Payloads payloads,
            Ledger ledger,
            Retention retention,
            InstantSource clock,
            long maxQueuedBytes) {
        this.database = database;
        this.payloads = payloads;
        this.ledger = ledger;
        this.retention = retention;
        this.clock = clock;
        this.maxQueuedBytes = maxQueuedBytes;
    }

    /**
     * Queues a job, which is on disk when this returns.
     *
     * @return empty if another job has its key, or a version that it names has just been swept
     * @throws Problem if there is no room for it or for its result
     */
    public Optional<JobStatus> add(NewJob job, MemorySegment body) {
        if (body.byteSize() + Ledger.OVERHEAD_BYTES > maxQueuedBytes) {
            throw Problem.tooLarge(
                    "The body has %s, and asynchronous jobs may take %s in all. Send a smaller batch, or raise WARPLINE_MAX_QUEUED_SIZE.",
                    ByteSizes.describe(body.byteSize()), ByteSizes.describe(maxQueuedBytes));
        }
        Row row = new Row(job, payloads.stage(List.of(body), Payloads.Room.SPARE), clock.millis());
        Verdict verdict = payloads.commit(row.body.name(), () -> database.write(insertion, row));
        if (verdict != Verdict.ADDED) {
            payloads.abandon(row.body.name());
        }
        return switch (verdict) {
            case ADDED ->
                Optional.of(new JobStatus(
                        job.id(),
                        JobStatus.State.QUEUED,
                        job.operation(),
                        Instant.ofEpochMilli(row.acceptedMillis),
                        null,
                        0,
                        null));
            case KEY_IS_TAKEN, VERSION_IS_GONE -> Optional.empty();
            case QUEUE_IS_FULL ->
                throw Problem.of(
                        Code.OVERLOADED,
                        "Asynchronous jobs that have not ended may take %s (WARPLINE_MAX_QUEUED_SIZE). Try again when some have.",
                        ByteSizes.describe(maxQueuedBytes));
            case RESULTS_ARE_FULL -> throw retention.refusal();
            case DISK_IS_FULL -> throw payloads.noRoom();
        };
    }

    private List<Verdict> insert(Handle sql, List<Row> rows) {
        Map<Row, Verdict> verdicts = refusals(sql, rows);
        List<Row> admitted =
                rows.stream().filter(row -> !verdicts.containsKey(row)).toList();
        Sql.batch(sql, """
            INSERT INTO jobs (id, tenant, operation, state, accepted_ms, due_ms, idempotency_key, fingerprint, size_bytes, payload, details,
                reserved_bytes, order_checksum, body_checksum)
            VALUES (:id, :tenant, :operation, 'queued', :accepted, :due, :key, :fingerprint, :size, :payload, :order,
                :reserved, :orderChecksum, :bodyChecksum)
            ON CONFLICT DO NOTHING""", admitted, JobIntake::bind);
        Map<String, Long> seqs = sql.createQuery("SELECT id, seq FROM jobs WHERE id = ANY(:ids)")
                .bind("ids", Sql.texts(admitted, row -> row.job.id()))
                .map((row, _) -> Map.entry(row.getString("id"), row.getLong("seq")))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue);
        List<Row> added =
                admitted.stream().filter(row -> seqs.containsKey(row.job.id())).toList();
        Sql.batch(
                sql,
                "INSERT INTO bodies (job, bytes) VALUES (:job, :bytes)",
                added.stream().filter(row -> row.body.name() == null).toList(),
                (body, row) -> body.bind("job", seqs.get(row.job.id())).bind("bytes", row.body.bytes()));
        Sql.batch(
                sql,
                "INSERT INTO holds (job, version) VALUES (:job, :version)",
                added.stream()
                        .flatMap(row -> row.versions.stream().map(version -> Map.entry(row.job.id(), version)))
                        .toList(),
                (hold, held) -> hold.bind("job", seqs.get(held.getKey())).bind("version", held.getValue()));
        Payloads.keep(sql, added.stream().map(row -> row.body.name()));
        ledger.add(sql, added.stream().map(row -> row.entry));
        added.forEach(row -> verdicts.put(row, Verdict.ADDED));
        return rows.stream()
                .map(row -> verdicts.getOrDefault(row, Verdict.KEY_IS_TAKEN))
                .toList();
    }

    private Map<Row, Verdict> refusals(Handle sql, List<Row> rows) {
        Set<String> versions = Versions.existing(
                sql,
                rows.stream().flatMap(row -> row.versions.stream()).distinct().toList());
        Map<String, Ledger.Entry> totals = new HashMap<>();
        rows.stream()
                .collect(Collectors.toMap(row -> row.job.tenant(), row -> row.entry.reservedBytes(), Long::sum))
                .forEach((tenant, neededBytes) ->
                        totals.put(tenant, retention.makeRoom(sql, Ledger.totalOf(sql, tenant), neededBytes)));
        long roomForRows = payloads.headroom.roomForRows(
                sql, rows.stream().mapToLong(Row::diskBytes).sum());
        long roomForFiles = rows.stream().anyMatch(Row::hasResultFile) ? payloads.headroom.roomForFiles(sql) : 0;
        long takenBytes = 0;
        Map<Row, Verdict> refusals = new HashMap<>();
        for (Row row : rows) {
            Ledger.Entry total = requireNonNull(totals.get(row.job.tenant()));
            if (!versions.containsAll(row.versions)) {
                refusals.put(row, Verdict.VERSION_IS_GONE);
            } else if (total.queuedBytes() + row.entry.queuedBytes() > maxQueuedBytes) {
                refusals.put(row, Verdict.QUEUE_IS_FULL);
            } else if (!retention.hasRoom(total)) {
                refusals.put(row, Verdict.RESULTS_ARE_FULL);
            } else if (takenBytes + row.diskBytes() > (row.hasResultFile() ? roomForFiles : roomForRows)) {
                refusals.put(row, Verdict.DISK_IS_FULL);
            } else {
                totals.put(row.job.tenant(), total.plus(row.entry));
                takenBytes += row.diskBytes();
            }
        }
        return refusals;
    }

    private static void bind(PreparedBatch insert, Row row) {
        NewJob job = row.job;
        Key key = job.key();
        insert.bind("id", job.id())
                .bind("tenant", job.tenant())
                .bind("operation", job.operation())
                .bind("accepted", row.acceptedMillis)
                .bind("due", row.acceptedMillis - job.priority() * PRIORITY_STEP.toMillis())
                .bind("key", key == null ? null : key.name())
                .bind("fingerprint", key == null ? null : key.fingerprint())
                .bind("size", row.body.sizeBytes())
                .bind("payload", row.body.name())
                .bind("order", row.order)
                .bind("reserved", row.entry.reservedBytes())
                .bind("orderChecksum", Checksums.of(row.order))
                .bind("bodyChecksum", row.body.checksum());
    }
}
