package io.warpline.store;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import io.warpline.wire.NpyFiles;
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
import java.util.stream.Stream;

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
    private final GroupCommit.Bulk<Ending, Boolean> ending = this::end;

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
        return !database.read(sql -> sql.texts("SELECT id FROM jobs WHERE state = 'queued' AND suspect = 1 LIMIT 1"))
                .isEmpty();
    }

    /** One such job, which is on record as running alone from now on. */
    public List<Claim> claimSuspect() {
        return read(database.write(sql -> take(sql, true, next(sql, true, 1, _ -> 0, 1), 1)));
    }

    /** Copies the body into memory of its size. */
    public void readBody(Claim claim, MemorySegment target) {
        if (!payloads.read(claim.body(), target)) {
            throw Problem.of(Code.INTERNAL, "The job's body is missing from the store, or damaged.");
        }
    }

    /**
     * Returns false, and changes nothing, if the job has been cancelled or taken over.
     *
     * @throws Problem a passing one whenever a failure cannot be stored. The job has no other way to end, and running it again would
     *     not help, so it waits for the database to be mended.
     */
    public boolean finish(Claim claim, Outcome outcome, List<Tensor> outputs) {
        Payload payload = outputs.isEmpty() ? Payload.NONE : payloads.stage(NpyFiles.piecesOf(outputs));
        boolean counts;
        try {
            counts = database.write(ending, new Ending(claim, outcome, payload));
        } catch (Problem e) {
            payloads.abandonIfUncommitted(payload.name(), e);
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
        return Set.copyOf(database.read(
                sql -> sql.texts("SELECT id FROM jobs WHERE state = 'running' AND owner = ?", ledger.replica())));
    }

    /** Queues claimed jobs again, with no blame. */
    public void giveBack(Collection<String> ids) {
        if (!ids.isEmpty()) {
            database.write(sql -> sql.updateEach(
                    REQUEUE + " WHERE id = ? AND state = 'running' AND owner = ?",
                    List.copyOf(ids),
                    id -> Sql.values(id, ledger.replica())));
        }
    }

    /** Lets go of what jobs needed only until they ended. */
    static void releaseInputs(Sql sql, List<Long> jobs) throws SQLException {
        if (!jobs.isEmpty()) {
            sql.update("DELETE FROM bodies WHERE job IN " + Sql.listOf(jobs), jobs.toArray());
            sql.update("DELETE FROM holds WHERE job IN " + Sql.listOf(jobs), jobs.toArray());
        }
    }

    /** No tenant gets so many that it would hold more than {@code maxHeld}. */
    private static List<Queued> next(Sql sql, boolean suspects, int maxJobs, ToIntFunction<String> held, int maxHeld)
            throws SQLException {
        int flag = suspects ? 1 : 0;
        // It hops from tenant to tenant in the index, where DISTINCT would read every job.
        List<String> tenants = sql.texts("""
        WITH RECURSIVE waiting(name) AS (
            SELECT min(tenant) FROM jobs WHERE state = 'queued' AND suspect = ?
            UNION ALL
            SELECT (SELECT min(tenant) FROM jobs WHERE state = 'queued' AND suspect = ? AND tenant > name) FROM waiting WHERE name IS NOT NULL)
        SELECT name FROM waiting WHERE name IS NOT NULL""", flag, flag);
        List<Queued> jobs = new ArrayList<>();
        for (String tenant : tenants) {
            AtomicInteger turn = new AtomicInteger(held.applyAsInt(tenant));
            int limit = Math.min(Math.ceilDiv(maxJobs, tenants.size()), maxHeld - turn.get());
            if (limit <= 0) {
                continue;
            }
            jobs.addAll(sql.query(
                    "SELECT seq, size_bytes, due_ms FROM jobs WHERE state = 'queued' AND suspect = ? AND tenant = ? ORDER BY due_ms, seq LIMIT ?"
                            + sql.dialect.skippingLocked,
                    row -> new Queued(row.getLong(1), row.getLong(2), row.getLong(3), turn.getAndIncrement()),
                    flag,
                    tenant,
                    limit));
        }
        jobs.sort(Comparator.comparingInt(Queued::turn).thenComparingLong(Queued::dueMillis));
        return jobs.subList(0, Math.min(maxJobs, jobs.size()));
    }

    private List<Long> take(Sql sql, boolean suspects, List<Queued> jobs, long maxBytes) throws SQLException {
        int flag = suspects ? 1 : 0;
        List<Long> taken = new ArrayList<>();
        long roomBytes = maxBytes;
        for (Queued job : jobs) {
            if (roomBytes > 0) {
                taken.add(job.seq());
                roomBytes -= job.bodyBytes();
            }
        }
        if (!taken.isEmpty()) {
            sql.update(
                    "UPDATE jobs SET state = 'running', attempts = attempts + 1, owner = ?, alone = ? WHERE seq IN "
                            + Sql.listOf(taken),
                    Stream.concat(Stream.of(ledger.replica(), flag), taken.stream())
                            .toArray());
        }
        return taken;
    }

    /** Runs on the caller's thread, since the writer limits the rate. Leaves out jobs that have been cancelled or taken over since. */
    private List<Claim> read(List<Long> taken) {
        if (taken.isEmpty()) {
            return List.of();
        }
        return database.read(sql -> sql.query(
                """
        SELECT seq, id, tenant, operation, accepted_ms, attempts, deaths, details, size_bytes, payload, (SELECT bytes FROM bodies WHERE job = seq)
        FROM jobs WHERE state = 'running' AND owner = ? AND seq IN %s ORDER BY due_ms, seq""".formatted(Sql.listOf(taken)),
                JobQueue::claimOf,
                Stream.concat(Stream.of(ledger.replica()), taken.stream()).toArray()));
    }

    /** The owner and the attempt fence off a replica that was only paused. */
    private List<Boolean> end(Sql sql, List<Ending> endings) throws SQLException {
        long now = clock.millis();
        List<Ending> ended = sql.updateEach(
                """
        UPDATE jobs SET state = ?, ended_ms = ?, details = ?, size_bytes = ?, payload = ?, outputs = ?, owner = NULL
        WHERE seq = ? AND id = ? AND state = 'running' AND owner = ? AND attempts = ?""",
                endings,
                end -> Sql.values(
                        end.state,
                        now,
                        end.outcome,
                        end.outputs.sizeBytes(),
                        end.outputs.name(),
                        end.outputs.bytes(),
                        end.claim.seq(),
                        end.claim.id(),
                        ledger.replica(),
                        end.claim.attempt()));
        releaseInputs(sql, ended.stream().map(end -> end.claim.seq()).toList());
        Payloads.keep(sql, ended.stream().map(end -> end.outputs.name()));
        Payloads.drop(sql, ended.stream().map(end -> end.claim.body().name()));
        ledger.add(
                sql,
                ended.stream()
                        .map(end -> Ledger.Entry.ended(end.claim.tenant(), end.outputs.sizeBytes())
                                .plus(Ledger.Entry.queued(
                                                end.claim.tenant(),
                                                end.claim.body().sizeBytes())
                                        .negated())));
        return endings.stream().map(Set.copyOf(ended)::contains).toList();
    }

    private static Claim claimOf(ResultSet row) throws SQLException {
        return new Claim(
                row.getLong(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                Instant.ofEpochMilli(row.getLong(5)),
                row.getInt(6),
                row.getInt(7),
                Details.read(row.getBytes(8), JobOrder.class),
                new Payload(row.getLong(9), row.getString(10), row.getBytes(11)));
    }
}
