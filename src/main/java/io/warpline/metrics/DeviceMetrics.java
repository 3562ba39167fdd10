package io.warpline.metrics;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.stats.CacheStats;
import io.micrometer.core.instrument.FunctionTimer;
import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Sensor;
import io.warpline.engine.schedule.DeviceLoad;
import io.warpline.problem.Names;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** What is read from one device at each scrape. */
final class DeviceMetrics {
    private DeviceMetrics() {}

    static void observe(Readings all, Supplier<DeviceLoad> load, int lanes) {
        Device device = load.get().device();
        DeviceInfo info = device.info();
        DeviceMemory memory = device.memory();
        Readings own = all.with("device", info.id());
        own.with("uuid", info.uuid(), "model", info.name())
                .gauge("warpline.device.info", "Always 1; the labels identify the device", () -> 1);
        own.gauge(
                "warpline.device.up",
                "0 once the device has failed",
                () -> load.get().failure() == null ? 1 : 0);
        own.gauge("warpline.device.streams", "The device's lanes, each with a stream", () -> lanes);
        own.gauge(
                "warpline.device.streams.busy",
                "Lanes that have a launch",
                () -> load.get().busyLanes());
        own.gauge(
                "warpline.device.memory.used.bytes",
                "Device memory that running launches and stored tensors have taken from the pool",
                memory::busyBytes);
        own.gauge(
                "warpline.device.memory.held.bytes",
                "Device memory held by launches, lanes and the pool",
                memory::heldBytes);
        own.gauge(
                "warpline.device.memory.stored.bytes",
                "Device memory that stored tensors take",
                () -> load.get().storedBytes());
        own.gauge("warpline.device.memory.limit.bytes", "The ceiling of the device's memory", memory::limitBytes);
        own.counter(
                "warpline.device.busy.seconds",
                "Time during which the device had a launch",
                () -> load.get().busyNanos() / 1e9);
        if (info.kind().equals("gpu")) {
            observeGpu(own, device);
        }
    }

    private static void observeGpu(Readings own, Device device) {
        for (Sensor sensor : Sensor.values()) {
            String name = sensor == Sensor.UTILIZATION
                    ? "utilization.ratio"
                    : Names.lower(sensor.name()).replace('_', '.');
            own.gauge(
                    "warpline.gpu." + name,
                    "Of the whole card, from NVML",
                    () -> device.sensors().getOrDefault(sensor, Double.NaN));
        }
        FunctionTimer.builder(
                        "warpline.kernel.compile",
                        device,
                        gpu -> kernelFilesOf(gpu).loadCount(),
                        gpu -> (double) kernelFilesOf(gpu).totalLoadTime(),
                        TimeUnit.NANOSECONDS)
                .description("Compiling kernels that were not on disk")
                .tags(own.tags())
                .register(own.registry());
    }

    private static CacheStats kernelFilesOf(Device device) {
        return requireNonNull(device.caches().get(Device.KERNEL_FILES));
    }
}
