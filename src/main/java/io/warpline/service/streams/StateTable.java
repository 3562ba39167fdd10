package io.warpline.service.streams;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.device.Budget;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The state of the keys of one partition. One thread at a time uses it, but any may close it.
 *
 * <p>Its clock is the latest timestamp among the partition's records so far. Keys age by that and not by the wall, so a record finds
 * the same state however late it is run.
 */
public final class StateTable implements AutoCloseable {
    /** What a key takes besides its own bytes and its state's: its slot, its entry in the map, and the headers of two arrays. */
    private static final int OVERHEAD_BYTES = 112;

    /** A key and its state. It is comparable so that keys which are chosen to collide cannot make the map slow. */
    static final class Slot implements Comparable<Slot> {
        final byte[] key;
        private final int hash;

        /** Null while the key has none. */
        private byte @Nullable [] state;

        /** How many of its records the batch under way has, and so the wave of its next one. */
        int queued;

        private Slot(byte[] key) {
            this.key = key;
            this.hash = Arrays.hashCode(key);
        }

        byte @Nullable [] state() {
            return state;
        }

        @Override
        public int compareTo(Slot other) {
            return Arrays.compare(key, other.key);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Slot slot && Arrays.equals(key, slot.key);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    private final Budget budget;
    private final Map<Slot, Slot> slots = new HashMap<>();
    private long sizeBytes;
    private long clockMillis;

    @GuardedBy("this")
    private long reservedBytes;

    @GuardedBy("this")
    private boolean isClosed;

    public StateTable(Budget budget) {
        this.budget = budget;
    }

    public int size() {
        return slots.size();
    }

    public long clockMillis() {
        return clockMillis;
    }

    public void setClock(long millis) {
        clockMillis = millis;
    }

    /** Takes a record of the changelog. Throws a {@link Problem} if it is not one that this release can read. */
    public void restore(byte @Nullable [] key, byte @Nullable [] state) {
        if (key == null || (state != null && !KeyState.hasKnownFormat(state))) {
            throw Problem.of(Code.INTERNAL, "The stream's changelog has a record that this release did not write.");
        }
        put(key, state);
    }

    /** Makes the memory that it has reserved what it now takes, or says that there is no room for that. */
    public synchronized boolean reserve() {
        long change = sizeBytes - reservedBytes;
        if (isClosed || (change > 0 && !budget.tryTake(change))) {
            return false;
        }
        budget.giveBack(Math.max(0, -change));
        reservedBytes = sizeBytes;
        return true;
    }

    /** Why {@link #reserve} has failed. */
    public Problem full() {
        return Problem.of(
                Code.INSUFFICIENT_STORAGE,
                "There is no room for more state: this stream has %s in this replica, and may have %s if others leave it that. It waits, and loses nothing. Add replicas, set 'state_ttl', or raise WARPLINE_KAFKA_STREAM_STATE_SIZE and the heap.",
                ByteSizes.describe(budget.used()),
                ByteSizes.describe(budget.limit()));
    }

    @Override
    public synchronized void close() {
        budget.giveBack(reservedBytes);
        reservedBytes = 0;
        isClosed = true;
    }

    /** A new key's is empty. Call {@link #release} when the batch is done with it. */
    Slot slotOf(byte[] key) {
        Slot fresh = new Slot(key);
        return Objects.requireNonNullElse(slots.putIfAbsent(fresh, fresh), fresh);
    }

    void set(Slot slot, byte @Nullable [] state) {
        sizeBytes += costOf(slot, state) - costOf(slot, slot.state);
        slot.state = state;
    }

    void release(Slot slot) {
        slot.queued = 0;
        if (slot.state == null) {
            slots.remove(slot);
        }
    }

    void put(byte[] key, byte @Nullable [] state) {
        Slot slot = slotOf(key);
        set(slot, state);
        release(slot);
    }

    /** Up to so many keys whose last record came before that time on the clock. */
    List<Slot> idleSince(long millis, int limit) {
        return slots.keySet().stream()
                .filter(slot -> slot.state != null && KeyState.clockOf(slot.state) < millis)
                .limit(limit)
                .toList();
    }

    private static long costOf(Slot slot, byte @Nullable [] state) {
        return state == null ? 0 : (long) OVERHEAD_BYTES + slot.key.length + state.length;
    }
}
