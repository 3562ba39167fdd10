package io.warpline.service.accounting;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.device.Budget;
import io.warpline.engine.memory.HostMemory;
import io.warpline.engine.memory.HostShare;
import io.warpline.job.LinkedRoutine;
import io.warpline.problem.Problem;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The tenants that this process has met lately, or has jobs of. One that is forgotten loses only the counts of its status page. */
public final class Tenants {
    /** The tenant of a client that presents no key. */
    public static final String DEFAULT = "default";

    private static final int MAX_WAITING = 16_384;

    /** The tenants' stored tensors. */
    public interface Storage {
        /** Those that have any. */
        Set<String> tenants();

        long storedBytes(String tenant);
    }

    private final Storage storage;
    private final Labels labels = new Labels();
    private final PerTenant<Tenant> byName;

    @GuardedBy("this")
    private final Set<String> usedLabels = new HashSet<>();

    @GuardedBy("this")
    private Consumer<String> onLabel = _ -> {};

    public Tenants(HostMemory memory, Storage storage, int percent) {
        this.storage = storage;
        Budget waits = new Budget(MAX_WAITING);
        // Kept outputs and downloads can hold a share for longer than its tenant is remembered.
        LoadingCache<String, HostShare> shares =
                Caffeine.newBuilder().weakValues().build(_ -> memory.share(percent));
        this.byName = new PerTenant<>(
                "unfinished jobs",
                (name, _) -> new Tenant(name, labelOf(name), shares.get(name), waits.part(percent)),
                tenant -> tenant.activity().open() > 0);
        of(DEFAULT);
    }

    public Activity activityOf(String tenant) {
        return of(tenant).activity();
    }

    /** Those that are remembered. */
    Collection<Tenant> all() {
        return byName.all();
    }

    /** Accepted, and not ended. */
    public long openJobs() {
        return all().stream().mapToLong(tenant -> tenant.activity().open()).sum();
    }

    /** Of the stored tensors of the tenants with this label. */
    public long storedBytes(String label) {
        Stream<String> names = label.equals(LinkedRoutine.UNLABELLED)
                ? storage.tenants().stream().filter(name -> labels.of(name).equals(label))
                : Stream.of(label);
        return names.mapToLong(storage::storedBytes).sum();
    }

    /** Calls the watcher once with each label that a tenant has, now and as more come. */
    public synchronized void watchLabels(Consumer<String> watcher) {
        storage.tenants().forEach(this::labelOf);
        onLabel = onLabel.andThen(watcher);
        usedLabels.forEach(watcher);
    }

    public Tenant of(String name) {
        return byName.of(name);
    }

    /** Throws a {@link Problem} if the tenant has no unfinished job, and too many others have. */
    public void requireRoomForJobsOf(String name) {
        byName.requireRoom(name);
    }

    private synchronized String labelOf(String name) {
        labels.add(name);
        String label = labels.of(name);
        if (usedLabels.add(label)) {
            onLabel.accept(label);
        }
        return label;
    }
}
