package io.warpline.service.registry;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Shared and exclusive locks on the names of one tenant's tensors, granted in order of arrival. Nothing here blocks.
 *
 * <p>A request joins the queues of all its names at once. It therefore only ever waits for earlier requests, and none can deadlock.
 */
public final class TensorLocks {
    @GuardedBy("this")
    private final Map<String, NameQueue> queues = new HashMap<>();

    /** A lock on several names, which is held or still awaited. */
    public final class Lock implements AutoCloseable {
        private final CompletableFuture<Lock> granted = new CompletableFuture<>();
        private final Set<String> names;
        private final boolean isExclusive;
        private int namesAwaited;
        private boolean isClosed;

        private Lock(Set<String> names, boolean isExclusive) {
            this.names = names;
            this.isExclusive = isExclusive;
            this.namesAwaited = names.size();
        }

        /** It is cancelled if the lock is closed first. */
        public CompletableFuture<Lock> granted() {
            return granted;
        }

        /** Releases the lock, or stops waiting for it. Closing again does nothing. */
        @Override
        public void close() {
            granted.cancel(false);
            announce(dequeue(this));
        }
    }

    /** The caller must close it. {@code names} must not be empty. */
    public Lock request(Set<String> names, boolean isExclusive) {
        Lock lock = new Lock(names, isExclusive);
        announce(enqueue(lock));
        return lock;
    }

    /** Whether an exclusive lock on the name is held or awaited. */
    public synchronized boolean isWantedExclusively(String name) {
        NameQueue queue = queues.get(name);
        return queue != null && queue.exclusiveLocks > 0;
    }

    private synchronized List<Lock> enqueue(Lock lock) {
        List<Lock> granted = new ArrayList<>();
        for (String name : lock.names) {
            NameQueue queue = queues.computeIfAbsent(name, _ -> new NameQueue());
            queue.waiters.add(lock);
            queue.exclusiveLocks += lock.isExclusive ? 1 : 0;
            queue.advance(granted);
        }
        return granted;
    }

    private synchronized List<Lock> dequeue(Lock lock) {
        if (lock.isClosed) {
            return List.of();
        }
        lock.isClosed = true;
        List<Lock> granted = new ArrayList<>();
        for (String name : lock.names) {
            NameQueue queue = requireNonNull(queues.get(name));
            queue.waiters.remove(lock);
            queue.holders.remove(lock);
            queue.exclusiveLocks -= lock.isExclusive ? 1 : 0;
            queue.advance(granted);
            if (queue.holders.isEmpty()) {
                queues.remove(name);
            }
        }
        return granted;
    }

    private static void announce(List<Lock> granted) {
        granted.forEach(lock -> lock.granted.complete(lock));
    }

    private static final class NameQueue {
        final Set<Lock> holders = new HashSet<>();
        final SequencedSet<Lock> waiters = new LinkedHashSet<>();
        int exclusiveLocks;
        private boolean isHeldExclusively;

        /** Lets waiters in, and adds those that now hold all their names to {@code granted}. */
        void advance(List<Lock> granted) {
            while (!waiters.isEmpty()
                    && (holders.isEmpty() || !(isHeldExclusively || waiters.getFirst().isExclusive))) {
                Lock next = waiters.removeFirst();
                holders.add(next);
                isHeldExclusively = next.isExclusive;
                if (--next.namesAwaited == 0) {
                    granted.add(next);
                }
            }
        }
    }
}
