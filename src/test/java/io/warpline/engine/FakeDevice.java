package io.warpline.engine;

import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Lane;
import io.warpline.device.Program;
import io.warpline.ops.Plan;
import io.warpline.testing.FakeMemory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** A device whose launches compute nothing, and end when a test lets them. */
final class FakeDevice implements Device {
    final Semaphore started = new Semaphore(0);
    final Semaphore mayEnd = new Semaphore(0);
    volatile RuntimeException failure;
    volatile CompletableFuture<?> nextReady = CompletableFuture.completedFuture(0);
    volatile boolean nextIsSlow;

    private final DeviceMemory memory = new DeviceMemory(new FakeMemory(Long.MAX_VALUE), 64 << 20);

    @Override
    public DeviceInfo info() {
        return new DeviceInfo("fake", "cpu", "Fake", "fake", null, 1, 0, Map.of());
    }

    @Override
    public DeviceMemory memory() {
        return memory;
    }

    @Override
    public Program load(Plan plan) {
        return new Loaded(plan, nextReady, nextIsSlow);
    }

    @Override
    public Lane openLane(Lane.Kind kind) {
        return new Lane() {
            @Override
            public Timings run(Program program, List<Buffers> jobs) {
                started.release();
                mayEnd.acquireUninterruptibly();
                if (failure != null) {
                    throw failure;
                }
                return new Timings(0, 0, 0);
            }

            @Override
            public void close() {}
        };
    }

    private record Loaded(Plan plan, CompletableFuture<?> ready, boolean isSlow) implements Program {
        @Override
        public long workspaceBytes(int jobs) {
            return 0;
        }
    }
}
