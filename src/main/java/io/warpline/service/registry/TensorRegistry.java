package io.warpline.service.registry;

import io.warpline.engine.Engine;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.problem.Code;
import io.warpline.problem.NameRule;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.PerTenant;
import io.warpline.store.Store;
import io.warpline.store.Versions;
import io.warpline.tensor.Tensor;
import java.util.List;
import java.util.function.LongSupplier;

/** One tenant's stored tensors. It saves and deletes them in the store, and keeps the {@link TensorTable} that jobs read in step. */
public final class TensorRegistry {
    private static final String KIND = TensorTable.KIND;

    private final String tenant;
    private final Store store;
    private final TensorFiles files;
    private final TensorTable table;

    /** Makes the store and the table see changes in the same order. */
    private final Object commits = new Object();

    TensorRegistry(
            String tenant, PerTenant.Slot slot, Store store, Engine engine, long quotaBytes, LongSupplier clock) {
        this.tenant = tenant;
        this.store = store;
        this.files = new TensorFiles(store.versions(), engine, Thread::startVirtualThread);
        this.table = new TensorTable(slot, quotaBytes, clock);
    }

    public TensorTable table() {
        return table;
    }

    /** Throws a {@link Problem} if the condition does not hold now, which spares a write that is bound to fail. It may block. */
    public void require(String name, Precondition condition) {
        if (condition.isConditional()) {
            condition.require(
                    KIND, name, store.versions().tensorVersion(tenant, name).orElse(table.keptTag(name)));
        }
    }

    /** It blocks on the disk. */
    void delete(String name, Precondition condition) {
        StoredTensor entry;
        synchronized (commits) {
            entry = table.pending.has(name) ? null : table.removeIfKept(name, condition);
            if (entry == null) {
                store.versions().deleteTensor(tenant, name, version -> {
                    if (version == null) {
                        throw Names.unknown(Code.NOT_FOUND, "stored tensor", name, List.of())
                                .withMissing(name);
                    }
                    condition.require(KIND, name, version);
                });
                entry = table.settle(name, null);
            }
        }
        TensorTable.release(entry);
        store.reclaim();
    }

    /** Makes a new, durable version. It blocks on the disk, and is done with {@code tensor} when it returns. */
    public Saved<StoredTensor> save(String name, Tensor tensor, Precondition condition) {
        table.beginWrite(NameRule.STORED.check(KIND, name), tensor.type());
        try {
            Versions.Key key = store.versions().writeTensor(tenant, name, tensor);
            StoredTensor entry = entryOf(key);
            // What is released is the new version if the commit fails, and the old one if it does not.
            StoredTensor unused = entry;
            boolean replaces;
            try {
                synchronized (commits) {
                    String kept = table.beginCommit(name);
                    try {
                        replaces = store.versions()
                                        .commitTensor(
                                                key,
                                                saved -> condition.require(KIND, name, saved == null ? kept : saved))
                                || kept != null;
                        unused = table.settle(name, entry);
                    } finally {
                        table.endCommit();
                    }
                }
            } finally {
                TensorTable.release(unused);
            }
            store.reclaim();
            return new Saved<>(entry, replaces);
        } finally {
            table.endWrite(tensor.type());
        }
    }

    /** Drops the saved tensors that the store no longer has, and notes those that must be {@linkplain #fetch fetched}. It blocks. */
    void refresh() {
        synchronized (commits) {
            table.follow(store.versions().tensorsOf(tenant));
        }
    }

    /** Opens the pending tensors, whatever the quota is. It blocks, but holds up no other change. */
    void fetch() {
        for (Versions.Key key : table.pending.wanted()) {
            try {
                StoredTensor entry = entryOf(key);
                synchronized (commits) {
                    TensorTable.release(table.pending.isPending(key) ? table.settle(key.name(), entry) : entry);
                }
            } catch (Problem problem) {
                table.pending.refuse(key, problem);
            }
        }
    }

    /** A version that need not be the present one, which {@code memory} holds from now on. It may block. */
    SharedTensor useVersion(String name, String version, Reservation memory) {
        return memory.attach(files.open(tenant, name, version));
    }

    /** Whether this very tensor has been saved under the name. */
    boolean holds(String name, Tensor tensor) {
        StoredTensor entry = table.lookUp(name).orElse(null);
        try {
            return entry != null
                    && entry.type().equals(tensor.type())
                    && entry.tensor().data().mismatch(tensor.data()) < 0;
        } catch (Problem damaged) {
            return false;
        }
    }

    private StoredTensor entryOf(Versions.Key key) {
        return new StoredTensor(key.name(), files.open(key), key.version(), null, 0);
    }
}
