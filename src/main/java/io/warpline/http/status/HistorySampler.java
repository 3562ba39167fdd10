package io.warpline.http.status;

import io.quarkus.runtime.Startup;
import io.warpline.device.DeviceMemory;
import io.warpline.service.JobService;
import io.warpline.service.accounting.History;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Feeds the status page's history from start-up on, whether or not anyone is looking. */
@Startup
@Singleton
final class HistorySampler {
    final History history;

    private final JobService service;
    private final List<DeviceMemory> devices;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("history").factory());

    HistorySampler(JobService service) {
        this.service = service;
        this.history = new History(service.tenants());
        this.devices =
                service.devices().stream().map(load -> load.device().memory()).toList();
        sample();
        long periodMillis = History.PERIOD.toMillis();
        var _ = timer.scheduleWithFixedDelay(this::sample, periodMillis, periodMillis, TimeUnit.MILLISECONDS);
    }

    @PreDestroy
    void stop() {
        timer.shutdownNow();
    }

    private void sample() {
        history.sample(
                new History.Memory(
                        devices.stream().mapToLong(DeviceMemory::busyBytes).sum(),
                        devices.stream().mapToLong(DeviceMemory::heldBytes).sum(),
                        service.hostMemory().reservedBytes()),
                System.nanoTime());
    }
}
