package io.warpline.service.streams;

import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Records that a stream runs together, and what they change in their keys' state.
 *
 * <p>They run in waves. A wave has at most one record of each key, so a key's records keep their order while different keys share
 * launches. The tables change at once, so that the next batch need not wait for this one to be committed. If it never is, it is undone.
 */
public final class Batch {
    /** Each wave waits for the one before. So one busy key could otherwise make a batch, and with it every other key, wait for long. */
    private static final int MAX_WAVES = 256;

    /** A key whose state has changed. Null is no state. */
    public static final class Change {
        private final StateTable table;
        private final StateTable.Slot slot;
        private final int partition;
        private final byte @Nullable [] before;
        private byte @Nullable [] after;

        private Change(StateTable table, StateTable.Slot slot, int partition) {
            this.table = table;
            this.slot = slot;
            this.partition = partition;
            this.before = slot.state();
        }

        public int partition() {
            return partition;
        }

        public byte[] key() {
            return slot.key;
        }

        public byte @Nullable [] state() {
            return after;
        }
    }

    /** How running it has ended. Unless it is done, it must be undone. */
    public enum End {
        DONE,
        /** Its results would take more memory than it was allowed. */
        TOO_LARGE,
        /** Its keys' state would. */
        STATE_FULL
    }

    /** The slot is null in a stream without state. */
    private record Queued(RecordRun run, StateTable table, StateTable.@Nullable Slot slot) {}

    private final BoundStream stream;
    private final long nowMillis;
    private final List<List<Queued>> waves = new ArrayList<>();
    private final List<Change> changes = new ArrayList<>();

    /** Each table's clock as the batch found it. */
    private final Map<StateTable, Long> clocks = new HashMap<>();

    private final List<Problem> problems = new ArrayList<>();
    private int recordCount;
    private long sizeBytes;

    public Batch(BoundStream stream, long nowMillis) {
        this.stream = stream;
        this.nowMillis = nowMillis;
    }

    /** Adds a partition's next record. Null if its key has had its share of this batch. */
    public @Nullable RecordRun add(
            StateTable table, int partition, byte @Nullable [] key, byte @Nullable [] value, long timestampMillis) {
        StateTable.Slot slot = key != null && stream.definition().hasState() ? table.slotOf(key) : null;
        if (slot != null && slot.queued == MAX_WAVES) {
            return null;
        }
        RecordRun run = pass(table, value, timestampMillis);
        if (slot == null && stream.definition().hasState()) {
            return refuse(run, Problem.invalid("The record has no key, and the stream keeps state for each key."));
        }
        int wave = slot == null ? 0 : slot.queued++;
        if (slot != null && wave == 0) {
            changes.add(new Change(table, slot, partition));
        }
        if (wave == waves.size()) {
            waves.add(new ArrayList<>());
        }
        waves.get(wave).add(new Queued(run, table, slot));
        return run;
    }

    /** Adds one that is already known to be bad. */
    public RecordRun addRefused(StateTable table, long timestampMillis, Problem problem) {
        return refuse(pass(table, null, timestampMillis), problem);
    }

    /** Drops up to so many keys that will have been idle for too long by this time on the table's clock, and says how many. Such a batch must have no records. */
    public int expire(StateTable table, int partition, long clockMillis, int limit) {
        Duration ttl = stream.definition().stateTtl();
        List<StateTable.Slot> idle = ttl == null ? List.of() : table.idleSince(clockMillis - ttl.toMillis(), limit);
        clocks.putIfAbsent(table, table.clockMillis());
        for (StateTable.Slot slot : idle) {
            changes.add(new Change(table, slot, partition));
            table.set(slot, null);
        }
        return idle.size();
    }

    /** It blocks. A lone record may have more than {@code maxBytes}. Throws a {@link Problem} that is no record's fault, after which it must be undone. */
    public End run(long maxBytes) {
        for (List<Queued> wave : waves) {
            if (!run(wave, recordCount == 1 ? Long.MAX_VALUE : maxBytes)) {
                return End.TOO_LARGE;
            }
        }
        for (Change change : changes) {
            change.after = change.slot.state();
            change.table.release(change.slot);
        }
        changes.removeIf(Batch::changesNothing);
        return clocks.keySet().stream().allMatch(StateTable::reserve) ? End.DONE : End.STATE_FULL;
    }

    /** Each key's state after its last record, once the batch has run. */
    public List<Change> changes() {
        return changes;
    }

    /** Of its bad records, once it has run. */
    public List<Problem> problems() {
        return problems;
    }

    /** Of its results and its state. */
    public long sizeBytes() {
        return sizeBytes;
    }

    /** Later batches must be undone first. */
    public void undo() {
        changes.forEach(change -> change.table.put(change.key(), change.before));
        clocks.forEach((table, millis) -> {
            table.setClock(millis);
            // If another has taken what this batch freed, the next batch finds that out.
            var _ = table.reserve();
        });
    }

    /** One producer with a wrong clock must not make every key look idle, so no record counts as later than now. */
    private RecordRun pass(StateTable table, byte @Nullable [] value, long timestampMillis) {
        if (!clocks.containsKey(table)) {
            clocks.put(table, table.clockMillis());
        }
        table.setClock(Math.max(table.clockMillis(), Math.min(timestampMillis, nowMillis)));
        recordCount++;
        return new RecordRun(value, timestampMillis, table.clockMillis());
    }

    private RecordRun refuse(RecordRun run, Problem problem) {
        run.refuse(problem);
        problems.add(problem);
        return run;
    }

    private boolean run(List<Queued> wave, long maxBytes) {
        List<RecordRun> runs = new ArrayList<>(wave.size());
        for (Queued queued : wave) {
            if (queued.run().value != null) {
                queued.run().state =
                        queued.slot() == null ? null : queued.slot().state();
                runs.add(queued.run());
            }
        }
        sizeBytes += new Wave(stream, runs, maxBytes - sizeBytes).run();
        if (sizeBytes > maxBytes) {
            return false;
        }
        for (Queued queued : wave) {
            Problem problem = queued.run().problem();
            if (problem != null) {
                problems.add(problem);
            } else if (queued.slot() != null) {
                queued.table().set(queued.slot(), queued.run().state);
            }
        }
        return true;
    }

    /** Its records were all bad, or reset a key that had no state. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean changesNothing(Change change) {
        return change.after == change.before;
    }
}
