package io.warpline.engine;

import io.warpline.device.Block;
import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Lane;
import io.warpline.device.Layout;
import io.warpline.device.Program;
import io.warpline.engine.schedule.EngineListener;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.testing.FakeMemory;
import io.warpline.work.Batch;
import io.warpline.work.CostModel;
import io.warpline.work.StepWork;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.health.Readiness;

/** A device whose launches compute nothing, and end when a test lets them. */
public class FakeDevice implements Device {
    public static final Duration MAX_JOB_TIME = Duration.ofMinutes(10);

    public static final EngineListener DEAF = new EngineListener() {
        @Override
        public void batchEnded(DeviceInfo device, int jobs) {}

        @Override
        public void transferred(DeviceInfo device, long uploadedBytes, long downloadedBytes) {}
    };

    final Semaphore started = new Semaphore(0);
    final Semaphore mayEnd = new Semaphore(0);
    volatile RuntimeException failure;
    volatile CompletableFuture<?> nextReady = CompletableFuture.completedFuture(0);
    volatile CompletableFuture<?> nextCompiled = CompletableFuture.completedFuture(0);
    volatile boolean nextIsSlow;

    public final FakeMemory source = new FakeMemory(Long.MAX_VALUE);
    public final AtomicInteger writes = new AtomicInteger();
    public final AtomicInteger reads = new AtomicInteger();
    private final String id;
    private final DeviceMemory memory;

    protected FakeDevice(String id, long limitBytes) {
        this.id = id;
        this.memory = new DeviceMemory(source, limitBytes);
    }

    @Override
    public DeviceInfo info() {
        return new DeviceInfo(id, "cpu", "Fake", "fake", null, 1, 0, Map.of());
    }

    @Override
    public DeviceMemory memory() {
        return memory;
    }

    @Override
    public CostModel costModel() {
        return CostModel.H100;
    }

    @Override
    public Program load(Plan plan) {
        return new FakeProgram(plan, new Layout(plan), nextReady, nextCompiled, nextIsSlow);
    }

    @Override
    public void write(MemorySegment from, long address) {
        writes.incrementAndGet();
    }

    @Override
    public void read(long address, MemorySegment target) {
        reads.incrementAndGet();
    }

    @Override
    public Lane openLane(Lane.Kind kind) {
        return new Lane() {
            @Override
            public Timings run(List<Batch> batches) {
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

    /** Formulas and products can be cut anywhere, and nothing else at all. */
    private record FakeProgram(
            Plan plan, Layout layout, CompletableFuture<?> prepared, CompletableFuture<?> compiled, boolean isSlow)
            implements Program {
        @Override
        public List<StepWork> work() {
            return plan.primitives().stream()
                    .map(step -> new StepWork(
                            CostModel.H100.nanosOf(step),
                            step instanceof Primitive.Map
                                            || step instanceof Primitive.Reduce
                                            || step instanceof Primitive.Gemm
                                    ? Long.MAX_VALUE
                                    : 1,
                            1))
                    .toList();
        }

        @Override
        public CompletableFuture<?> prepare(Demand demand) {
            return demand.readiness() == Readiness.COMPILED ? CompletableFuture.allOf(prepared, compiled) : prepared;
        }

        @Override
        public Run begin(Block block, long[] external, Lane.Buffers job) {
            return (lane, _) -> lane.run(List.of());
        }

        @Override
        public boolean canMix() {
            return true;
        }

        @Override
        public long workspaceBytes(int jobs) {
            return 0;
        }
    }
}
