package io.warpline.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.cpu.CpuBackend;
import io.warpline.device.DeviceInfo;
import io.warpline.engine.Engine;
import io.warpline.engine.FakeDevice;
import io.warpline.engine.memory.HostMemory;
import io.warpline.engine.schedule.EngineListener;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class WarmUpTest implements EngineListener {
    private final AtomicInteger reports = new AtomicInteger();

    @Test
    void everySampleRunsWithoutAClientsMemoryOrAMetric() {
        try (CpuBackend backend = new CpuBackend(1, 1L << 30, 1L << 28);
                Engine engine = new Engine(
                        backend.devices(),
                        new HostMemory(backend.hostMemory(), 0, 0),
                        new Engine.Lanes(1, 1),
                        FakeDevice.MAX_JOB_TIME,
                        this)) {
            try (WarmUp warmUp = new WarmUp(engine, backend.capabilities())) {
                assertThat(warmUp.problems()).isEmpty();
            }

            assertThat(engine.loads().getFirst().busyNanos()).isPositive();
            assertThat(reports).hasValue(0);
        }
    }

    @Override
    public void batchEnded(DeviceInfo device, int jobs) {
        reports.incrementAndGet();
    }

    @Override
    public void transferred(DeviceInfo device, long uploadedBytes, long downloadedBytes) {
        reports.incrementAndGet();
    }
}
