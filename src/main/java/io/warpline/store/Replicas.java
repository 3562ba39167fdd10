package io.warpline.store;

import io.warpline.store.sql.Database;
import io.warpline.store.sql.Sql;
import java.time.Duration;

/** This process among those that share the store. Its one lease covers all its claims, so a long job costs no writes of its own. */
public final class Replicas {
    private final Database database;
    private final Ledger ledger;

    Replicas(Database database, Ledger ledger) {
        this.database = database;
        this.ledger = ledger;
    }

    /** Takes or extends the lease, and says up to which {@linkplain Versions#revision revision} this replica serves. */
    public void renew(Duration lease, long seenRevision) {
        database.read(sql -> sql.createUpdate("""
                INSERT INTO replicas (id, lease_ends_ms, seen_revision) VALUES (:id, %s + :lease, :revision)
                ON CONFLICT (id) DO UPDATE SET lease_ends_ms = excluded.lease_ends_ms, seen_revision = excluded.seen_revision""".formatted(Sql.NOW_MILLIS))
                .bind("id", ledger.replica())
                .bind("lease", lease.toMillis())
                .bind("revision", seenRevision)
                .execute());
    }

    /** Whether every other replica that has a lease serves this revision. */
    public boolean haveSeen(long revision) {
        return database.read(sql -> sql.createQuery(
                                "SELECT count(*) FROM replicas WHERE id <> :id AND seen_revision < :revision AND lease_ends_ms > "
                                        + Sql.NOW_MILLIS)
                        .bind("id", ledger.replica())
                        .bind("revision", revision)
                        .mapTo(Long.class)
                        .one()
                == 0);
    }

    /** Queues, as suspects, the jobs of replicas that have no lease. Returns how many there were. */
    public int takeOver() {
        return database.write(sql -> {
            sql.execute("DELETE FROM replicas WHERE id IN (SELECT id FROM replicas WHERE lease_ends_ms <= "
                    + Sql.NOW_MILLIS + " FOR UPDATE SKIP LOCKED)");
            ledger.inherit(sql);
            return sql.createUpdate(JobQueue.REQUEUE + """
                    , suspect = 1, deaths = deaths + alone WHERE seq IN
                        (SELECT seq FROM jobs WHERE state = 'running' AND owner <> :id AND owner NOT IN (SELECT id FROM replicas) FOR UPDATE SKIP LOCKED)""")
                    .bind("id", ledger.replica())
                    .execute();
        });
    }

    /** Gives up the lease. */
    public void leave() {
        database.write(sql -> sql.execute("DELETE FROM replicas WHERE id = ?", ledger.replica()));
    }
}
