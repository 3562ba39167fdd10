package io.warpline.metrics;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.device.DeviceMemory;
import io.warpline.engine.DeviceLoad;
import io.warpline.engine.Engine;
import io.warpline.engine.EngineListener;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Measures launches, devices and memory. */
public final class EngineMetrics implements EngineListener {
    private static final double[] BATCH_BUCKETS = {1, 2, 4, 8, 16, 32, 64, 128, 256};

    private record Transferred(Counter up, Counter down) {}

    private final MeterRegistry registry;
    private final DistributionSummary batchJobs;
    private final Map<String, Transferred> byDevice;

    public EngineMetrics(MeterRegistry registry, List<Device> devices) {
        this.registry = registry;
        this.batchJobs = DistributionSummary.builder("warpline.batch.jobs")
                .description("How many jobs share a launch")
                .serviceLevelObjectives(BATCH_BUCKETS)
                .register(registry);
        this.byDevice = devices.stream()
                .map(device -> device.info().id())
                .collect(Collectors.toUnmodifiableMap(
                        id -> id, id -> new Transferred(transfers(id, "upload"), transfers(id, "download"))));
    }

    /** Registers the meters that are read at each scrape. */
    public void observe(Engine engine) {
        gauge("warpline.jobs.queued", "Jobs waiting for a lane", Tags.empty(), engine::queuedJobs);
        gauge(
                "warpline.jobs.in.flight",
                "Jobs between admission and the last byte of their answer",
                Tags.empty(),
                engine.hostMemory()::jobsInFlight);
        gauge(
                "warpline.host.memory.used.bytes",
                "Host memory that jobs in flight have reserved",
                Tags.empty(),
                engine.hostMemory()::reservedBytes);
        for (int number = 0; number < byDevice.size(); number++) {
            int index = number;
            DeviceLoad load = engine.loads().get(index);
            DeviceInfo info = load.device().info();
            DeviceMemory memory = load.device().memory();
            Tags device = Tags.of("device", info.id());
            gauge(
                    "warpline.device.info",
                    "Always 1; the labels identify the device",
                    device.and("uuid", info.uuid(), "model", info.name()),
                    () -> 1);
            gauge(
                    "warpline.device.memory.used.bytes",
                    "Device memory that running launches and stored tensors have taken from the pool",
                    device,
                    memory::busyBytes);
            gauge(
                    "warpline.device.memory.held.bytes",
                    "Device memory held by launches, lanes and the pool",
                    device,
                    memory::heldBytes);
            gauge(
                    "warpline.device.memory.stored.bytes",
                    "Device memory that stored tensors take",
                    device,
                    () -> engine.loads().get(index).storedBytes());
            FunctionCounter.builder(
                            "warpline.device.busy.seconds",
                            engine,
                            observed -> observed.loads().get(index).busyNanos() / 1e9)
                    .description("Time during which the device had a launch")
                    .tags(device)
                    .register(registry);
        }
    }

    @Override
    public void launchEnded(DeviceInfo device, int jobs) {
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

    private void gauge(String name, String description, Tags tags, Supplier<Number> value) {
        Gauge.builder(name, value).description(description).tags(tags).register(registry);
    }
}
