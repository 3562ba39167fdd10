package io.warpline.service;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.device.Budget;
import io.warpline.engine.HostMemory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The tenants that this process has met. Authentication bounds their number. */
public final class Tenants {
    private static final int MAX_WAITING = 16_384;

    private final HostMemory memory;
    private final Shelves shelves;
    private final int percent;
    private final Budget waits = new Budget(MAX_WAITING);
    private final Labels labels = new Labels();
    private final Map<String, Tenant> byName = new ConcurrentHashMap<>();

    @GuardedBy("this")
    private Consumer<String> onLabel = _ -> {};

    Tenants(HostMemory memory, Shelves shelves, int percent) {
        this.memory = memory;
        this.shelves = shelves;
        this.percent = percent;
        of(JobService.DEFAULT_TENANT);
    }

    public Activity activityOf(String tenant) {
        return of(tenant).activity;
    }

    /** Accepted, and not ended. */
    public long openJobs() {
        return byName.values().stream()
                .mapToLong(tenant -> tenant.activity.open())
                .sum();
    }

    /** Of the stored tensors of the tenants with this label. */
    public long storedBytes(String label) {
        return byName.values().stream()
                .filter(tenant -> tenant.label.equals(label))
                .mapToLong(tenant -> shelves.tensorsOf(tenant.name).usedBytes())
                .sum();
    }

    /** Calls the watcher with the label of each tenant, now and as more come. */
    public synchronized void watchLabels(Consumer<String> watcher) {
        shelves.tenants().forEach(this::of);
        onLabel = onLabel.andThen(watcher);
        byName.values().forEach(tenant -> watcher.accept(tenant.label));
    }

    Tenant of(String name) {
        Tenant known = byName.get(name);
        return known != null ? known : add(name);
    }

    private synchronized Tenant add(String name) {
        labels.add(name);
        Tenant tenant = byName.computeIfAbsent(
                name, _ -> new Tenant(name, labels.of(name), memory.share(percent), waits.part(percent)));
        onLabel.accept(tenant.label);
        return tenant;
    }
}
