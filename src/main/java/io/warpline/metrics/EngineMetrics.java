package io.warpline.metrics;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.MeterRegistry;
import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.engine.schedule.EngineListener;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Counts batches and transfers. */
public final class EngineMetrics implements EngineListener {
    private static final double[] BATCH_BUCKETS = {1, 2, 4, 8, 16, 32, 64, 128, 256};

    private record Transferred(Counter up, Counter down) {}

    private final MeterRegistry registry;
    private final DistributionSummary batchJobs;
    private final Map<String, Transferred> byDevice;

    public EngineMetrics(MeterRegistry registry, List<Device> devices) {
        this.registry = registry;
        this.batchJobs = DistributionSummary.builder("warpline.batch.jobs")
                .description("How many jobs of one plan share a launch")
                .serviceLevelObjectives(BATCH_BUCKETS)
                .register(registry);
        this.byDevice = devices.stream()
                .map(device -> device.info().id())
                .collect(Collectors.toUnmodifiableMap(
                        id -> id, id -> new Transferred(transfers(id, "upload"), transfers(id, "download"))));
    }

    @Override
    public void batchEnded(DeviceInfo device, int jobs) {
        batchJobs.record(jobs);
    }

    @Override
    public void transferred(DeviceInfo device, long uploadedBytes, long downloadedBytes) {
        Transferred transferred = requireNonNull(byDevice.get(device.id()));
        transferred.up().increment((double) uploadedBytes);
        transferred.down().increment((double) downloadedBytes);
    }

    private Counter transfers(String device, String direction) {
        return Counter.builder("warpline.transfer.bytes")
                .description("Bytes copied between the host and a device")
                .tags("device", device, "direction", direction)
                .register(registry);
    }
}
