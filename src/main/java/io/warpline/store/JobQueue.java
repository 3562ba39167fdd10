package io.warpline.store;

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
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;

/**
 * Hands jobs to this replica, and takes their outcomes.
 *
 * <pre>
 *   queued ──claim──► running ──finish──► succeeded, failed
 *      ▲                 │
 *      └─────────────────┘ given back, or taken from a dead replica as a suspect
 * </pre>
 */
public final class JobQueue {
    /** Turns a claim back into a queued job. */
    static final String REQUEUE = "UPDATE jobs SET state = 'queued', owner = NULL, alone = 0";

    /** {@code turn} is how many jobs its tenant would hold before it. */
    private record Queued(long seq, long bodyBytes, long dueMillis, int turn) {}

    /** It is equal only to itself. */
    private static final class Ending {
        final Claim claim;
        final String state;
        final byte[] outcome;
        final Payload outputs;

        Ending(Claim claim, Outcome outcome, Payload outputs) {
            this.claim = claim;
            this.state = outcome.state().label();
            this.outcome = Details.write(outcome);
            this.outputs = outputs;
        }
    }

    private final Database database;
    private final Payloads payloads;
    private final Ledger ledger;
    private final InstantSource clock;
    private final Database.Bulk<Ending, Boolean> ending = this::end;

    JobQueue(Database database, Payloads payloads, Ledger ledger, InstantSource clock) {
        this.database = database;
        this.payloads = payloads;
        this.ledger = ledger;
        this.clock = clock;
    }

    /**
     * Each tenant's most urgent jobs that are not suspects, beginning with the tenant that holds the fewest. Only the last one's body may
     * pass {@code maxBytes}. Each tenant has an equal part of {@code maxJobs}, so call again while it returns any.
     *
     * @param held how many jobs a tenant has running here
     */
    public List<Claim> claim(int maxJobs, long maxBytes, ToIntFunction<String> held) {
        return read(
                database.write(sql -> take(sql, false, next(sql, false, maxJobs, held, Integer.MAX_VALUE), maxBytes)));
    }

    /** The next job of each tenant that holds none here, so that no tenant waits for another's long jobs to end. */
    public List<Claim> claimForNewcomers(int maxJobs, long maxBytes, ToIntFunction<String> held) {
        return read(database.write(sql -> take(sql, false, next(sql, false, maxJobs, held, 1), maxBytes)));
    }

    /** Whether a job waits that was in flight when a process died. */
    public boolean hasSuspects() {
        return database.read(
                sql -> sql.createQuery("SELECT seq FROM jobs WHERE state = 'queued' AND suspect = 1 LIMIT 1")
                        .mapTo(Long.class)
                        .findOne()
                        .isPresent());
    }

    /** One such job, which is on record as running alone from now on. */
    public List<Claim> claimSuspect() {
        return read(database.write(sql -> take(sql, true, next(sql, true, 1, _ -> 0, 1), 1)));
    }

    /** Copies the body into memory of its size. Throws a {@link Problem} if it is damaged. */
    public void readBody(Claim claim, MemorySegment target) {
        Payload body = claim.body();
        if (body.name() == null && body.bytes() == null) {
            body = body.withBytes(database.read(sql -> sql.select("SELECT bytes FROM bodies WHERE job = ?", claim.seq())
                            .mapTo(byte[].class)
                            .findOne())
                    .orElse(null));
        }
        payloads.read(body, target).ifPresent(reason -> {
            throw Damage.ofJob(claim.id(), "body", reason);
        });
    }

    /**
     * Returns false, and changes nothing, if the job has been cancelled or taken over.
     *
     * @throws Problem a retryable one whenever a failure cannot be stored. The job has no other way to end, and running it again would
     *     not help, so it waits for the database to be mended.
     */
    public boolean finish(Claim claim, Outcome outcome, List<Tensor> outputs) {
        Payload payload =
                outputs.isEmpty() ? Payload.NONE : payloads.stage(NpyFiles.piecesOf(outputs), Payloads.Room.RESERVED);
        boolean counts;
        try {
            counts = payloads.commit(payload.name(), () -> database.write(ending, new Ending(claim, outcome, payload)));
        } catch (Problem e) {
            if (outcome.failure() != null && e.code() == Code.INTERNAL) {
                database.outage.begin(e.detail());
                throw Problem.of(Code.UNAVAILABLE, "%s", e.detail());
            }
            throw e;
        }
        if (!counts) {
            payloads.abandon(payload.name());
        }
        return counts;
    }

    /** The jobs that this replica has claimed and not finished. */
    public Set<String> claimed() {
        return database.read(
                sql -> sql.select("SELECT id FROM jobs WHERE state = 'running' AND owner = ?", ledger.replica())
                        .mapTo(String.class)
                        .set());
    }

    /** Queues claimed jobs again, with no blame. */
    public void giveBack(Collection<String> ids) {
        if (!ids.isEmpty()) {
            database.write(
                    sql -> sql.createUpdate(REQUEUE + " WHERE id = ANY(:ids) AND state = 'running' AND owner = :owner")
                            .bind("ids", Sql.texts(ids, id -> id))
                            .bind("owner", ledger.replica())
                            .execute());
        }
    }

    /** Lets go of what jobs needed only until they ended. */
    static void releaseInputs(Handle sql, long... jobs) {
        sql.createUpdate("DELETE FROM bodies WHERE job = ANY(:jobs)")
                .bind("jobs", jobs)
                .execute();
        sql.createUpdate("DELETE FROM holds WHERE job = ANY(:jobs)")
                .bind("jobs", jobs)
                .execute();
    }

    /** No tenant gets so many that it would hold more than {@code maxHeld}. */
    private static List<Queued> next(
            Handle sql, boolean suspects, int maxJobs, ToIntFunction<String> held, int maxHeld) {
        int flag = suspects ? 1 : 0;
        // It hops from tenant to tenant in the index, where DISTINCT would read every job.
        List<String> tenants =
                sql.createQuery("""
                WITH RECURSIVE waiting(name) AS (
                    SELECT min(tenant) FROM jobs WHERE state = 'queued' AND suspect = :suspect
                    UNION ALL
                    SELECT (SELECT min(tenant) FROM jobs WHERE state = 'queued' AND suspect = :suspect AND tenant > name)
                    FROM waiting WHERE name IS NOT NULL)
                SELECT name FROM waiting WHERE name IS NOT NULL""").bind("suspect", flag).mapTo(String.class).list();
        List<Queued> jobs = new ArrayList<>();
        for (String tenant : tenants) {
            AtomicInteger turn = new AtomicInteger(held.applyAsInt(tenant));
            int limit = Math.min(Math.ceilDiv(maxJobs, tenants.size()), maxHeld - turn.get());
            if (limit <= 0) {
                continue;
            }
            sql.createQuery("""
                    SELECT seq, size_bytes, due_ms FROM jobs WHERE state = 'queued' AND suspect = :suspect AND tenant = :tenant
                    ORDER BY due_ms, seq LIMIT :limit FOR UPDATE SKIP LOCKED""")
                    .bind("suspect", flag)
                    .bind("tenant", tenant)
                    .bind("limit", limit)
                    .map((row, _) -> new Queued(
                            row.getLong("seq"),
                            row.getLong("size_bytes"),
                            row.getLong("due_ms"),
                            turn.getAndIncrement()))
                    .forEach(jobs::add);
        }
        jobs.sort(Comparator.comparingInt(Queued::turn).thenComparingLong(Queued::dueMillis));
        return jobs.subList(0, Math.min(maxJobs, jobs.size()));
    }

    private List<Queued> take(Handle sql, boolean suspects, List<Queued> jobs, long maxBytes) {
        List<Queued> taken = new ArrayList<>();
        long roomBytes = maxBytes;
        for (Queued job : jobs) {
            if (roomBytes > 0) {
                taken.add(job);
                roomBytes -= job.bodyBytes();
            }
        }
        if (!taken.isEmpty()) {
            sql.createUpdate(
                            "UPDATE jobs SET state = 'running', attempts = attempts + 1, owner = :owner, alone = :alone WHERE seq = ANY(:jobs)")
                    .bind("owner", ledger.replica())
                    .bind("alone", suspects ? 1 : 0)
                    .bind("jobs", Sql.longs(taken, Queued::seq))
                    .execute();
        }
        return taken;
    }

    /** Runs on the caller's thread, since the writer limits the rate. Leaves out jobs that have been cancelled or taken over since. */
    private List<Claim> read(List<Queued> taken) {
        if (taken.isEmpty()) {
            return List.of();
        }
        try {
            return read(taken, "(SELECT bytes FROM bodies WHERE job = seq)");
        } catch (Problem problem) {
            if (problem.code() != Code.INTERNAL) {
                throw problem;
            }
            // One body that the database cannot read must not hold up the other jobs, so each will fetch its own.
            return read(taken, "NULL");
        }
    }

    private List<Claim> read(List<Queued> taken, String bytes) {
        return database.read(sql -> sql.createQuery("""
                SELECT seq, id, tenant, operation, accepted_ms, attempts, deaths, details, order_checksum, reserved_bytes,
                    size_bytes, payload, %s AS bytes, body_checksum AS checksum
                FROM jobs WHERE state = 'running' AND owner = :owner AND seq = ANY(:jobs) ORDER BY due_ms, seq""".formatted(bytes))
                .bind("owner", ledger.replica())
                .bind("jobs", Sql.longs(taken, Queued::seq))
                .map(JobQueue::claimOf)
                .list());
    }

    /** The owner and the attempt fence off a replica that was only paused. */
    private List<Boolean> end(Handle sql, List<Ending> endings) {
        long now = clock.millis();
        int[] changed = Sql.batch(
                sql,
                """
                UPDATE jobs SET state = :state, ended_ms = :now, details = :outcome, outcome_checksum = :outcomeChecksum,
                    size_bytes = :size, payload = :payload, outputs = :outputs, outputs_checksum = :outputsChecksum, owner = NULL
                WHERE seq = :seq AND id = :id AND state = 'running' AND owner = :owner AND attempts = :attempt""",
                endings,
                (row, end) -> row.bind("state", end.state)
                        .bind("now", now)
                        .bind("outcome", end.outcome)
                        .bind("outcomeChecksum", Checksums.of(end.outcome))
                        .bind("size", end.outputs.sizeBytes())
                        .bind("payload", end.outputs.name())
                        .bind("outputs", end.outputs.bytes())
                        .bind("outputsChecksum", end.outputs.checksum())
                        .bind("seq", end.claim.seq())
                        .bind("id", end.claim.id())
                        .bind("owner", ledger.replica())
                        .bind("attempt", end.claim.attempt()));
        List<Ending> ended = IntStream.range(0, changed.length)
                .filter(index -> changed[index] > 0)
                .mapToObj(endings::get)
                .toList();
        releaseInputs(sql, Sql.longs(ended, end -> end.claim.seq()));
        Payloads.keep(sql, ended.stream().map(end -> end.outputs.name()));
        Payloads.drop(sql, ended.stream().map(end -> end.claim.body().name()));
        ledger.add(
                sql,
                ended.stream()
                        .map(end -> Ledger.Entry.queued(
                                        end.claim.tenant(), end.claim.body().sizeBytes(), end.claim.reservedBytes())
                                .negated()
                                .plus(Ledger.Entry.ended(end.claim.tenant(), end.outputs.sizeBytes()))));
        return IntStream.of(changed).mapToObj(rows -> rows > 0).toList();
    }

    private static Claim claimOf(ResultSet row, StatementContext context) throws SQLException {
        return new Claim(
                row.getLong("seq"),
                row.getString("id"),
                row.getString("tenant"),
                row.getString("operation"),
                Instant.ofEpochMilli(row.getLong("accepted_ms")),
                row.getInt("attempts"),
                row.getInt("deaths"),
                Details.read(row.getBytes("details"), Sql.optionalLong(row, "order_checksum"), JobOrder.class),
                Payload.of(row),
                row.getLong("reserved_bytes"));
    }
}
