package io.warpline.service.registry;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.problem.Code;
import io.warpline.problem.NameRule;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.PerTenant;
import io.warpline.store.Versions;
import io.warpline.tensor.TensorType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What one tenant's names of tensors stand for in this process, with the quota and the expiry of jobs' outputs.
 *
 * <p>Jobs look names up without a lock. The table's own lock guards the counts and is never held across the disk, so event loops may
 * take it.
 */
public final class TensorTable {
    static final String KIND = "tensor";

    final PendingTensors pending = new PendingTensors();

    private final TensorLocks locks = new TensorLocks();
    private final PerTenant.Slot slot;
    private final LongSupplier clock;
    private final Map<String, StoredTensor> entries = new ConcurrentHashMap<>();
    private final ExpiredTensors expired = new ExpiredTensors();

    @GuardedBy("this")
    private final TensorQuota quota;

    /** The name whose new version is being committed. No job may keep an output under it, or the write's condition would not hold. */
    @GuardedBy("this")
    private @Nullable String committing;

    TensorTable(PerTenant.Slot slot, long quotaBytes, LongSupplier clock) {
        this.slot = slot;
        this.quota = new TensorQuota(quotaBytes);
        this.clock = clock;
    }

    public TensorLocks locks() {
        return locks;
    }

    /** It does not count as a use. */
    public TensorType typeOf(String name) {
        return find(name).type();
    }

    /** By name, and without the damaged ones. */
    public List<StoredTensor> list() {
        Set<String> damaged = pending.requireListable();
        return entries.values().stream()
                .filter(entry -> !hasExpired(entry) && !damaged.contains(entry.name()))
                .sorted(Comparator.comparing(StoredTensor::name))
                .toList();
    }

    /** The present version, which {@code memory} holds from now on. */
    public StoredTensor use(String name, Reservation memory) {
        while (true) {
            StoredTensor entry = touch(name);
            if (entry.tensor().tryRetain()) {
                memory.attach(entry.tensor());
                return entry;
            }
        }
    }

    /** The present version, whose ttl begins again. The caller does not hold it, and may only look at its type. */
    public StoredTensor touch(String name) {
        StoredTensor entry = find(name);
        entry.touch(clock.getAsLong());
        return entry;
    }

    /** Throws a {@link Problem} if a job could not keep outputs of these names and types now. */
    public synchronized void requireRoomToKeep(List<String> names, List<TensorType> types) {
        for (String name : names) {
            StoredTensor present = entries.get(NameRule.STORED.check(KIND, name));
            if (name.equals(committing) || pending.has(name) || (present != null && !present.isKept())) {
                throw Problem.of(
                        Code.CONFLICT,
                        "The tensor '%s' was saved with PUT, and a job's output cannot replace it. Store under another name, or delete it.",
                        name);
            }
        }
        requireRoom(names, types, true);
    }

    /**
     * Keeps all of a job's outputs, which the caller holds too, or none. It never blocks.
     *
     * @param updated what the job has read under these names
     */
    public List<StoredTensor> keep(
            String jobId, List<String> names, List<SharedTensor> outputs, Duration ttl, List<StoredTensor> updated) {
        List<StoredTensor> kept = new ArrayList<>();
        List<@Nullable StoredTensor> replaced = new ArrayList<>();
        synchronized (this) {
            requireRoomToKeep(names, outputs.stream().map(SharedTensor::type).toList());
            for (StoredTensor read : updated) {
                if (!read.equals(entries.get(read.name()))) {
                    throw Problem.of(
                            Code.CONFLICT,
                            "The tensor '%s' was deleted while this job was updating it, so no output was kept.",
                            read.name());
                }
            }
            for (SharedTensor output : outputs) {
                if (!output.tryRetain()) {
                    throw new IllegalStateException("A job's output is gone");
                }
                kept.add(new StoredTensor(names.get(kept.size()), output, jobId, ttl, clock.getAsLong()));
                replaced.add(replace(kept.getLast().name(), kept.getLast()));
            }
        }
        replaced.forEach(TensorTable::release);
        return kept;
    }

    /** Throws a {@link Problem} if saving tensors of these names and types would pass the quota. */
    public void requireRoom(List<String> names, List<TensorType> types) {
        requireRoom(names, types, false);
    }

    /** Drops a job's output, and passes over any other name. Jobs that hold the tensor keep it. It never blocks. */
    public void dropIfKept(String name) {
        StoredTensor entry = entries.get(name);
        if (entry != null && entry.isKept() && remove(entry)) {
            release(entry);
        }
    }

    /** Begins the ttl again, if the name stands for a job's output. Returns whether it stands for any tensor. */
    synchronized boolean renew(String name) {
        Optional<StoredTensor> entry = lookUp(name);
        entry.ifPresent(found -> found.touch(clock.getAsLong()));
        return entry.isPresent() || pending.has(name);
    }

    Optional<StoredTensor> lookUp(String name) {
        return Optional.ofNullable(entries.get(name)).filter(entry -> !hasExpired(entry));
    }

    /** Drops the saved tensors that are not among these, and makes those of these that it lacks pending. */
    void follow(List<Versions.Key> saved) {
        Map<String, StoredTensor> gone = new HashMap<>(entries);
        pending.replaceAll(saved.stream()
                .filter(key -> {
                    StoredTensor present = gone.remove(key.name());
                    return present == null || !key.version().equals(present.version());
                })
                .toList());
        slot.filled();
        gone.values().stream().filter(entry -> !entry.isKept() && remove(entry)).forEach(TensorTable::release);
    }

    boolean isOccupied() {
        return !entries.isEmpty() || !pending.isEmpty();
    }

    synchronized long usedBytes() {
        return quota.usedBytes();
    }

    void dropExpired() {
        entries.values().stream().filter(this::hasExpired).forEach(this::expire);
    }

    /** Lets go of every tensor, and leaves the store as it is. */
    void close() {
        entries.values().stream().filter(this::remove).forEach(TensorTable::release);
    }

    /** Null unless the name stands for a job's output. */
    @Nullable
    String keptTag(String name) {
        StoredTensor entry = entries.get(name);
        return entry == null || !entry.isKept() || hasExpired(entry) ? null : entry.tag();
    }

    /** Returns the entry, which the caller must release, or null if the tensor is a saved one. */
    @Nullable
    StoredTensor removeIfKept(String name, Precondition condition) {
        while (true) {
            StoredTensor entry = find(name);
            if (!entry.isKept()) {
                return null;
            }
            condition.require(KIND, name, entry.tag());
            if (remove(entry)) {
                return entry;
            }
        }
    }

    /** Returns the tag of the job's output that has the name, if one does. */
    synchronized @Nullable String beginCommit(String name) {
        committing = name;
        return keptTag(name);
    }

    synchronized void endCommit() {
        committing = null;
    }

    synchronized void beginWrite(String name, TensorType type) {
        requireRoom(List.of(name), List.of(type));
        quota.beginWrite(type);
    }

    synchronized void endWrite(TensorType type) {
        quota.endWrite(type);
    }

    private synchronized void requireRoom(List<String> names, List<TensorType> types, boolean areKept) {
        slot.requireRoom();
        List<StoredTensor> replaced = new ArrayList<>();
        for (String name : names) {
            StoredTensor old = entries.get(name);
            if (old != null) {
                replaced.add(old);
            }
        }
        quota.requireRoom(types, areKept, replaced);
    }

    private synchronized boolean remove(StoredTensor entry) {
        return entry.equals(entries.get(entry.name())) && replace(entry.name(), null) != null;
    }

    /** Makes the name what the store now has. Returns the old entry, which the caller must release. */
    @Nullable
    StoredTensor settle(String name, @Nullable StoredTensor entry) {
        StoredTensor old = replace(name, entry);
        pending.remove(name);
        return old;
    }

    static void release(@Nullable StoredTensor entry) {
        if (entry != null) {
            entry.tensor().close();
        }
    }

    private StoredTensor find(String name) {
        pending.requireServed(name);
        StoredTensor entry = entries.get(name);
        while (entry != null && hasExpired(entry)) {
            expire(entry);
            entry = entries.get(name);
        }
        if (entry == null) {
            throw expired.explain(name)
                    .orElseGet(() -> Names.unknown(Code.NOT_FOUND, "stored tensor", name, entries.keySet()))
                    .withMissing(name);
        }
        return entry;
    }

    /** A tensor is in use for as long as a job is updating it, or waits to. */
    private boolean hasExpired(StoredTensor entry) {
        return entry.hasExpired(clock.getAsLong()) && !locks.isWantedExclusively(entry.name());
    }

    private void expire(StoredTensor entry) {
        synchronized (this) {
            if (!hasExpired(entry) || !entry.equals(entries.get(entry.name()))) {
                return;
            }
            // In this order, a job that finds no entry finds the reason.
            expired.add(entry.name(), requireNonNull(entry.ttl()));
            remove(entry);
        }
        release(entry);
    }

    /** Returns the old entry, which the caller must release. */
    private synchronized @Nullable StoredTensor replace(String name, @Nullable StoredTensor entry) {
        StoredTensor old = entry == null ? entries.remove(name) : entries.put(name, entry);
        if (entry != null) {
            expired.forget(name);
            slot.filled();
        }
        quota.replace(old, entry);
        return old;
    }
}
