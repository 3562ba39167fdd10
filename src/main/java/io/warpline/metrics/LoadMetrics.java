package io.warpline.metrics;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.stats.CacheStats;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.warpline.compiler.Planner;
import io.warpline.device.Backend;
import io.warpline.device.Device;
import io.warpline.engine.Engine;
import io.warpline.engine.memory.HostMemory;
import io.warpline.engine.schedule.DeviceLoad;
import io.warpline.service.accounting.Tenants;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What is read from the engine at each scrape: jobs under way, memory, caches and devices. */
public final class LoadMetrics {
    private LoadMetrics() {}

    public static void observe(
            MeterRegistry registry, Backend backend, Engine engine, Planner planner, Tenants tenants) {
        Readings all = new Readings(registry, Tags.empty());
        HostMemory host = engine.hostMemory();
        all.gauge(
                "warpline.jobs.queued",
                "Accepted jobs that have not ended and have no launch under way",
                () -> Math.max(0, tenants.openJobs() - engine.runningJobs()));
        all.gauge("warpline.jobs.running", "Jobs that have a launch under way", engine::runningJobs);
        all.gauge(
                "warpline.jobs.in.flight",
                "Jobs between admission and the last byte of their answer",
                host::jobsInFlight);
        all.gauge("warpline.jobs.limit", "How many jobs may be in flight", host::maxJobs);
        all.gauge(
                "warpline.host.memory.used.bytes",
                "Host memory that jobs in flight have reserved",
                host::reservedBytes);
        all.gauge("warpline.host.memory.limit.bytes", "Host memory that jobs in flight may reserve", host::limitBytes);
        all.gauge("warpline.host.memory.pinned.bytes", "Page-locked host memory, in use or idle", backend::pinnedBytes);
        all.gauge(
                "warpline.host.memory.shared.bytes",
                "The regions that clients share over the Unix socket",
                host::sharedBytes);

        List<Device> devices = backend.devices();
        IntStream.range(0, devices.size())
                .forEach(
                        index -> DeviceMetrics.observe(all, () -> engine.loads().get(index), engine.laneCount()));

        observeCache(all, "plans", () -> Stream.of(planner.lookups()));
        observeCache(all, "tensors", () -> engine.loads().stream().map(DeviceLoad::storedLookups));
        for (String name : devices.getFirst().caches().keySet()) {
            observeCache(
                    all,
                    name,
                    () -> devices.stream()
                            .map(device -> requireNonNull(device.caches().get(name))));
        }
    }

    private static void observeCache(Readings all, String cache, Supplier<Stream<CacheStats>> parts) {
        String name = "warpline.cache.requests";
        String description = "Lookups in each cache";
        all.with("cache", cache, "result", "hit")
                .counter(
                        name,
                        description,
                        () -> parts.get().mapToDouble(CacheStats::hitCount).sum());
        all.with("cache", cache, "result", "miss")
                .counter(
                        name,
                        description,
                        () -> parts.get().mapToDouble(CacheStats::missCount).sum());
    }
}
