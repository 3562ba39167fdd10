package io.warpline.service.background;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of tensors that one source's jobs may hold together, so that a backlog leaves memory for synchronous jobs.
 *
 * <p>Room goes to the tenant that holds least, and to its jobs in their order. The next job is not overtaken while it waits, so it
 * cannot starve. Beside the limit there is a reserve for tenants that hold next to nothing, whose small jobs therefore never wait for
 * another tenant's to end.
 *
 * <p>While no job waits, asking and giving back take no lock. Every small job of a stream passes here twice, on any core.
 */
final class ByteSemaphore {
    /** The reserve is one part in this many of the limit, and a tenant may have one in this many of that. */
    private static final int RESERVE_SHARE = 4;

    /** One job's place in the queue, and then its bytes. Closing it gives up either. */
    final class Permit implements AutoCloseable {
        /** Completes when the job may go on. */
        final CompletableFuture<Boolean> granted = new CompletableFuture<>();

        private final Account account;
        private final long sizeBytes;
        private boolean hasQueued;
        private boolean isFromReserve;

        private Permit(Account account, long sizeBytes) {
            this.account = account;
            this.sizeBytes = sizeBytes;
        }

        @Override
        public void close() {
            if (hasQueued) {
                announce(giveBack(this));
                return;
            }
            account.heldBytes.addAndGet(-sizeBytes);
            usedBytes.addAndGet(-sizeBytes);
            // A job that begins to wait raises this before it looks for room, so one of the two sees the other.
            if (hasWaiters) {
                announce(grant());
            }
        }
    }

    private static final class Account {
        final SequencedSet<Permit> waiting = new LinkedHashSet<>();
        final AtomicLong heldBytes = new AtomicLong();

        /** When it last got room from the queue, so that tenants that hold the same take turns. */
        long turn;
    }

    private final long limitBytes;

    private final AtomicLong usedBytes = new AtomicLong();

    /** An account lives as long as one of its permits. */
    private final LoadingCache<String, Account> accounts =
            Caffeine.newBuilder().weakValues().build(_ -> new Account());

    @GuardedBy("this")
    private final Set<Account> waiters = new LinkedHashSet<>();

    private volatile boolean hasWaiters;

    @GuardedBy("this")
    private long usedReserveBytes;

    @GuardedBy("this")
    private long turns;

    ByteSemaphore(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** A very large job counts as three quarters of the limit, so that it runs beside small ones but no other such. */
    Permit acquire(String tenant, long sizeBytes) {
        Permit permit = new Permit(accounts.get(tenant), Math.clamp(sizeBytes, 1, limitBytes - limitBytes / 4));
        if (!hasWaiters && take(permit)) {
            permit.account.heldBytes.addAndGet(permit.sizeBytes);
            permit.granted.complete(true);
        } else {
            announce(enqueue(permit));
        }
        return permit;
    }

    private boolean take(Permit permit) {
        long before =
                usedBytes.getAndUpdate(used -> used + permit.sizeBytes <= limitBytes ? used + permit.sizeBytes : used);
        return before + permit.sizeBytes <= limitBytes;
    }

    private synchronized List<Permit> enqueue(Permit permit) {
        permit.hasQueued = true;
        permit.account.waiting.add(permit);
        waiters.add(permit.account);
        hasWaiters = true;
        return grant();
    }

    private synchronized List<Permit> giveBack(Permit permit) {
        if (!permit.account.waiting.remove(permit)) {
            permit.account.heldBytes.addAndGet(-permit.sizeBytes);
            if (permit.isFromReserve) {
                usedReserveBytes -= permit.sizeBytes;
            } else {
                usedBytes.addAndGet(-permit.sizeBytes);
            }
        }
        return grant();
    }

    private synchronized List<Permit> grant() {
        List<Permit> granted = new ArrayList<>();
        for (Account next = next(); next != null && take(next.waiting.getFirst()); next = next()) {
            granted.add(admitFirst(next));
        }
        long reserveBytes = limitBytes / RESERVE_SHARE;
        for (Account account : waiters) {
            while (!account.waiting.isEmpty()
                    && account.waiting.getFirst().sizeBytes
                            <= Math.min(
                                    reserveBytes - usedReserveBytes,
                                    reserveBytes / RESERVE_SHARE - account.heldBytes.get())) {
                Permit permit = admitFirst(account);
                permit.isFromReserve = true;
                usedReserveBytes += permit.sizeBytes;
                granted.add(permit);
            }
        }
        waiters.removeIf(account -> account.waiting.isEmpty());
        hasWaiters = !waiters.isEmpty();
        return granted;
    }

    @GuardedBy("this")
    private @Nullable Account next() {
        return waiters.stream()
                .filter(account -> !account.waiting.isEmpty())
                .min(Comparator.<Account>comparingLong(account -> account.heldBytes.get())
                        .thenComparingLong(account -> account.turn))
                .orElse(null);
    }

    @GuardedBy("this")
    private Permit admitFirst(Account account) {
        Permit permit = account.waiting.removeFirst();
        account.turn = ++turns;
        account.heldBytes.addAndGet(permit.sizeBytes);
        return permit;
    }

    private static void announce(List<Permit> permits) {
        permits.forEach(permit -> permit.granted.complete(true));
    }
}
