package io.warpline.service.registry;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.cpu.CpuBackend;
import io.warpline.engine.Engine;
import io.warpline.engine.FakeDevice;
import io.warpline.engine.memory.HostMemory;
import io.warpline.service.accounting.Labels;
import io.warpline.service.accounting.PerTenant;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.JobLimits;
import io.warpline.store.Store;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** One tenant's registries, on a store of their own. */
abstract class RegistryRig {
    static final long QUOTA_BYTES = 100;
    static final Duration TTL = Duration.ofSeconds(10);

    @TempDir
    Path folder;

    final CpuBackend backend = new CpuBackend(1, 1L << 30, 1L << 28);
    final HostMemory memory = new HostMemory(backend.hostMemory(), 1L << 28, 100);
    final Engine engine =
            new Engine(backend.devices(), memory, new Engine.Lanes(1, 1), FakeDevice.MAX_JOB_TIME, FakeDevice.DEAF);
    final AtomicInteger heldOutputs = new AtomicInteger();
    final PipelineCheck.Planning planning =
            new Admission(engine, new Planner(backend.capabilities()), new JobLimits(1, 1, 1, 100))::requirePlannable;

    Store store;
    TensorRegistry tensors;
    PipelineRegistry pipelines;
    long nowNanos;

    @BeforeEach
    void open() throws IOException {
        store = Store.embedded(folder.resolve("data"), new Store.Limits(1, 1, TTL), InstantSource.system());
        tensors = new PerTenant<>(
                        "tensors",
                        (tenant, slot) -> new TensorRegistry(tenant, slot, store, engine, QUOTA_BYTES, () -> nowNanos),
                        registry -> registry.table().isOccupied())
                .of("tenant");
        pipelines = newReplica();
    }

    PipelineRegistry newReplica() {
        PipelineCheck check = new PipelineCheck(planning, _ -> tensors.table());
        return new PerTenant<>(
                        "pipelines",
                        (tenant, slot) -> new PipelineRegistry(
                                tenant,
                                slot,
                                store,
                                new Labels(),
                                check,
                                new PreparedPipelines(PreparedPipelines.MAX_BYTES)),
                        PipelineRegistry::isOccupied)
                .of("tenant");
    }

    @AfterEach
    void nothingIsHeld() {
        tensors.table().close();
        store.close();
        engine.close();
        backend.close();
        assertThat(heldOutputs).hasValue(0);
    }

    static byte[] calling(String op) {
        return json("{'inputs':['x'],'steps':[{'id':'s','op':'" + op + "','inputs':{'x':'x'}}]}");
    }

    static Tensor bytes(int count, int value) {
        Tensor tensor = Tensors.zeros(DType.UINT8, Shape.of(count));
        tensor.data().fill((byte) value);
        return tensor;
    }
}
