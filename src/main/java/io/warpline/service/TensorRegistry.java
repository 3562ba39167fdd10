package io.warpline.service;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.engine.Engine;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.problem.Code;
import io.warpline.problem.NameRule;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.store.Store;
import io.warpline.store.Versions;
import io.warpline.tensor.ByteSizes;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One tenant's stored tensors: those that were saved, and the outputs that jobs have kept.
 *
 * <p>Jobs look names up without a lock. The registry's own lock guards the books and is never held across the disk, so event loops
 * may take it. {@link #commits} makes the store and the registry see changes in the same order.
 */
public final class TensorRegistry {
    static final int MAX_TENSORS = 10_000;

    private static final String KIND = "tensor";

    final TensorLocks locks = new TensorLocks();
    private final String tenant;
    private final PerTenant.Slot slot;
    private final Store store;
    private final TensorFiles files;
    private final long quotaBytes;
    private final LongSupplier clock;
    private final Map<String, StoredTensor> entries = new ConcurrentHashMap<>();
    private final ExpiredTensors expired = new ExpiredTensors();
    final PendingTensors pending = new PendingTensors();
    private final Object commits = new Object();

    /** Of the entries, and of the files that are being written. */
    @GuardedBy("this")
    private long usedBytes;

    @GuardedBy("this")
    private int writes;

    /** The name whose new version is being committed. No job may keep an output under it, or the write's condition would not hold. */
    @GuardedBy("this")
    private @Nullable String committing;

    TensorRegistry(
            String tenant, PerTenant.Slot slot, Store store, Engine engine, long quotaBytes, LongSupplier clock) {
        this.tenant = tenant;
        this.slot = slot;
        this.store = store;
        this.files = new TensorFiles(store.versions(), engine, Thread::startVirtualThread);
        this.quotaBytes = quotaBytes;
        this.clock = clock;
    }

    /** By name, and without the damaged ones. */
    public List<StoredTensor> list() {
        Set<String> damaged = pending.requireListable();
        return entries.values().stream()
                .filter(entry -> !hasExpired(entry) && !damaged.contains(entry.name()))
                .sorted(Comparator.comparing(StoredTensor::name))
                .toList();
    }

    boolean isOccupied() {
        return !entries.isEmpty() || !pending.isEmpty();
    }

    synchronized long usedBytes() {
        return usedBytes;
    }

    /** Throws a {@link Problem} if the condition does not hold now, which spares a write that is bound to fail. It may block. */
    void require(String name, Precondition condition) {
        if (condition.isConditional()) {
            condition.require(
                    KIND, name, store.versions().tensorVersion(tenant, name).orElse(keptTag(name)));
        }
    }

    /** It blocks on the disk. */
    void delete(String name, Precondition condition) {
        StoredTensor entry;
        synchronized (commits) {
            entry = pending.has(name) ? null : removeIfKept(name, condition);
            if (entry == null) {
                store.versions().deleteTensor(tenant, name, version -> {
                    if (version == null) {
                        throw Names.unknown(Code.NOT_FOUND, "stored tensor", name, List.of());
                    }
                    condition.require(KIND, name, version);
                });
                entry = settle(name, null);
            }
        }
        release(entry);
        store.reclaim();
    }

    /** Makes a new, durable version. It blocks on the disk, and is done with {@code tensor} when it returns. */
    Saved<StoredTensor> save(String name, Tensor tensor, Precondition condition) {
        beginWrite(NameRule.STORED.check(KIND, name), tensor.type());
        try {
            Versions.Key key = store.versions().writeTensor(tenant, name, tensor);
            StoredTensor entry = entryOf(key);
            // What is released is the new version if the commit fails, and the old one if it does not.
            StoredTensor unused = entry;
            boolean replaces;
            try {
                synchronized (commits) {
                    String kept = beginCommit(name);
                    try {
                        replaces = store.versions()
                                        .commitTensor(
                                                key,
                                                saved -> condition.require(KIND, name, saved == null ? kept : saved))
                                || kept != null;
                        unused = settle(name, entry);
                    } finally {
                        endCommit();
                    }
                }
            } finally {
                release(unused);
            }
            store.reclaim();
            return new Saved<>(entry, replaces);
        } finally {
            endWrite(tensor.type());
        }
    }

    /** Drops the saved tensors that the store no longer has, and notes those that must be {@linkplain #fetch fetched}. It blocks. */
    void refresh() {
        synchronized (commits) {
            Map<String, StoredTensor> gone = new HashMap<>(entries);
            pending.replaceAll(store.versions().tensorsOf(tenant).stream()
                    .filter(key -> {
                        StoredTensor present = gone.remove(key.name());
                        return present == null || !key.version().equals(present.version());
                    })
                    .toList());
            slot.filled();
            gone.values().stream()
                    .filter(entry -> entry.version() != null && remove(entry))
                    .forEach(this::release);
        }
    }

    /** Opens the pending tensors, whatever the quota is. It blocks, but holds up no other change. */
    void fetch() {
        for (Versions.Key key : pending.wanted()) {
            try {
                StoredTensor entry = entryOf(key);
                synchronized (commits) {
                    release(pending.isPending(key) ? settle(key.name(), entry) : entry);
                }
            } catch (Problem problem) {
                pending.refuse(key, problem);
            }
        }
    }

    /** A version that need not be the present one, which {@code lease} holds from now on. It may block. */
    SharedTensor useVersion(String name, String version, Reservation lease) {
        return lease.attach(files.open(tenant, name, version));
    }

    /** Whether this very tensor has been saved under the name. */
    boolean holds(String name, Tensor tensor) {
        StoredTensor entry = entries.get(name);
        try {
            return entry != null
                    && entry.type().equals(tensor.type())
                    && entry.tensor.data().mismatch(tensor.data()) < 0;
        } catch (Problem damaged) {
            return false;
        }
    }

    /** The present version, which {@code lease} holds from now on. */
    StoredTensor use(String name, Reservation lease) {
        while (true) {
            StoredTensor entry = touch(name);
            if (entry.tensor.tryRetain()) {
                lease.attach(entry.tensor);
                return entry;
            }
        }
    }

    /** The present version, whose ttl begins again. The caller does not hold it, and may only look at its type. */
    StoredTensor touch(String name) {
        StoredTensor entry = find(name);
        entry.touch(clock.getAsLong());
        return entry;
    }

    /** Throws a {@link Problem} if a job could not keep outputs of these names and types now. */
    synchronized void requireRoomToKeep(List<String> names, List<TensorType> types) {
        for (String name : names) {
            StoredTensor present = entries.get(NameRule.STORED.check(KIND, name));
            if (name.equals(committing) || pending.has(name) || (present != null && present.version() != null)) {
                throw Problem.of(
                        Code.CONFLICT,
                        "The tensor '%s' was saved with PUT, and a job's output cannot replace it. Store under another name, or delete it.",
                        name);
            }
        }
        requireRoom(names, types);
    }

    /**
     * Keeps all of a job's outputs, which the caller holds too, or none. It never blocks.
     *
     * @param updated what the job has read under these names
     */
    List<StoredTensor> keep(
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
        replaced.forEach(this::release);
        return kept;
    }

    /** Throws a {@link Problem} if tensors of these names and types would pass the quota. */
    synchronized void requireRoom(List<String> names, List<TensorType> types) {
        slot.requireRoom();
        List<TensorType> replaced = names.stream()
                .map(entries::get)
                .filter(Objects::nonNull)
                .map(StoredTensor::type)
                .toList();
        long needed = types.stream().mapToLong(TensorType::sizeBytes).sum();
        long others =
                usedBytes - replaced.stream().mapToLong(TensorType::sizeBytes).sum();
        if (needed > quotaBytes - others) {
            throw Problem.tooLarge(
                    "Stored tensors may take %s (WARPLINE_MAX_STORED_SIZE). The others take %s, and this needs %s. Delete some, or raise the limit.",
                    ByteSizes.describe(quotaBytes), ByteSizes.describe(others), ByteSizes.describe(needed));
        }
        if (names.size() > replaced.size() && entries.size() + writes + names.size() - replaced.size() > MAX_TENSORS) {
            throw Problem.tooLarge("Up to %d tensors may be stored. Delete some.", MAX_TENSORS);
        }
    }

    void dropExpired() {
        entries.values().stream().filter(this::hasExpired).forEach(this::expire);
    }

    /** Lets go of every tensor, and leaves the store as it is. */
    void close() {
        entries.values().stream().filter(this::remove).forEach(entry -> entry.tensor.close());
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
                    .orElseGet(() -> Names.unknown(Code.NOT_FOUND, "stored tensor", name, entries.keySet()));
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

    /** Null unless the name stands for a job's output. */
    private @Nullable String keptTag(String name) {
        StoredTensor entry = entries.get(name);
        return entry == null || entry.version() != null || hasExpired(entry) ? null : entry.tag();
    }

    /** Returns the entry, which the caller must release, or null if the tensor is a saved one. */
    private @Nullable StoredTensor removeIfKept(String name, Precondition condition) {
        while (true) {
            StoredTensor entry = find(name);
            if (entry.version() != null) {
                return null;
            }
            condition.require(KIND, name, entry.tag());
            if (remove(entry)) {
                return entry;
            }
        }
    }

    /** Returns the tag of the job's output that has the name, if one does. */
    private synchronized @Nullable String beginCommit(String name) {
        committing = name;
        return keptTag(name);
    }

    private synchronized void endCommit() {
        committing = null;
    }

    private synchronized void beginWrite(String name, TensorType type) {
        requireRoom(List.of(name), List.of(type));
        usedBytes += type.sizeBytes();
        writes++;
    }

    private synchronized void endWrite(TensorType type) {
        usedBytes -= type.sizeBytes();
        writes--;
    }

    private synchronized boolean remove(StoredTensor entry) {
        return entry.equals(entries.get(entry.name())) && replace(entry.name(), null) != null;
    }

    /** Makes the name what the store now has. Returns the old entry, which the caller must release. */
    private @Nullable StoredTensor settle(String name, @Nullable StoredTensor entry) {
        StoredTensor old = replace(name, entry);
        pending.remove(name);
        return old;
    }

    /** Returns the old entry, which the caller must release. */
    private synchronized @Nullable StoredTensor replace(String name, @Nullable StoredTensor entry) {
        StoredTensor old = entry == null ? entries.remove(name) : entries.put(name, entry);
        if (entry != null) {
            expired.forget(name);
            slot.filled();
        }
        usedBytes += (entry == null ? 0 : entry.type().sizeBytes())
                - (old == null ? 0 : old.type().sizeBytes());
        return old;
    }

    private void release(@Nullable StoredTensor entry) {
        if (entry != null) {
            entry.tensor.close();
        }
    }

    private StoredTensor entryOf(Versions.Key key) {
        return new StoredTensor(key.name(), files.open(key), key.version(), null, 0);
    }
}
