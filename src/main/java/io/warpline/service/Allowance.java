package io.warpline.service;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of tensors that one source's jobs may hold together, so that a backlog leaves memory for synchronous jobs.
 *
 * <p>Room goes to the tenant that holds least, and to its jobs in their order. The next job is not overtaken while it waits, so it
 * cannot starve. Beside the limit there is a reserve for tenants that hold next to nothing, whose small jobs therefore never wait for
 * another tenant's to end.
 */
final class Allowance {

    /** The reserve is one part in this many of the limit, and a tenant may have one in this many of that. */
    private static final int RESERVE_SHARE = 4;

    /** One job's place in the queue, and then its bytes. Closing it gives up either. */
    final class Share implements AutoCloseable {
        /** Completes when the job may go on. */
        final CompletableFuture<Boolean> granted = new CompletableFuture<>();

        private final String tenant;
        private final long sizeBytes;
        private boolean isFromReserve;

        private Share(String tenant, long sizeBytes) {
            this.tenant = tenant;
            this.sizeBytes = sizeBytes;
        }

        @Override
        public void close() {
            announce(giveBack(this));
        }
    }

    private static final class Account {
        final SequencedSet<Share> waiting = new LinkedHashSet<>();
        long heldBytes;

        /** When it last got room, so that tenants that hold the same take turns. */
        long turn;
    }

    private final long limitBytes;

    /** Of the tenants that wait or hold something. */
    @GuardedBy("this")
    private final Map<String, Account> accounts = new LinkedHashMap<>();

    @GuardedBy("this")
    private long usedBytes;

    @GuardedBy("this")
    private long usedReserveBytes;

    @GuardedBy("this")
    private long turns;

    Allowance(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** A very large job counts as three quarters of the limit, so that it runs beside small ones but no other such. */
    Share ask(String tenant, long sizeBytes) {
        Share share = new Share(tenant, Math.clamp(sizeBytes, 1, limitBytes - limitBytes / 4));
        announce(enqueue(share));
        return share;
    }

    private synchronized List<Share> enqueue(Share share) {
        accounts.computeIfAbsent(share.tenant, _ -> new Account()).waiting.add(share);
        return grant();
    }

    private synchronized List<Share> giveBack(Share share) {
        Account account = requireNonNull(accounts.get(share.tenant));
        if (!account.waiting.remove(share)) {
            book(account, share, -share.sizeBytes);
        }
        if (account.heldBytes == 0 && account.waiting.isEmpty()) {
            accounts.remove(share.tenant);
        }
        return grant();
    }

    @GuardedBy("this")
    private List<Share> grant() {
        List<Share> granted = new ArrayList<>();
        for (Account next = next();
                next != null && usedBytes + next.waiting.getFirst().sizeBytes <= limitBytes;
                next = next()) {
            granted.add(admitFirst(next, false));
        }
        long reserveBytes = limitBytes / RESERVE_SHARE;
        for (Account account : accounts.values()) {
            while (!account.waiting.isEmpty()
                    && account.waiting.getFirst().sizeBytes
                            <= Math.min(
                                    reserveBytes - usedReserveBytes,
                                    reserveBytes / RESERVE_SHARE - account.heldBytes)) {
                granted.add(admitFirst(account, true));
            }
        }
        return granted;
    }

    @GuardedBy("this")
    private @Nullable Account next() {
        return accounts.values().stream()
                .filter(account -> !account.waiting.isEmpty())
                .min(Comparator.<Account>comparingLong(account -> account.heldBytes)
                        .thenComparingLong(account -> account.turn))
                .orElse(null);
    }

    @GuardedBy("this")
    private Share admitFirst(Account account, boolean fromReserve) {
        Share share = account.waiting.removeFirst();
        share.isFromReserve = fromReserve;
        account.turn = ++turns;
        book(account, share, share.sizeBytes);
        return share;
    }

    @GuardedBy("this")
    private void book(Account account, Share share, long change) {
        account.heldBytes += change;
        if (share.isFromReserve) {
            usedReserveBytes += change;
        } else {
            usedBytes += change;
        }
    }

    private static void announce(List<Share> shares) {
        shares.forEach(share -> share.granted.complete(true));
    }
}
