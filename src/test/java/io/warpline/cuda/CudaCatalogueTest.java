package io.warpline.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.cpu.CpuBackend;
import io.warpline.cuda.compile.FakeLoader;
import io.warpline.device.Backend;
import io.warpline.device.CatalogueContract;
import io.warpline.device.Device;
import io.warpline.device.Futures;
import io.warpline.device.Program;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.testing.Example;
import io.warpline.testing.ForEachExample;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CudaCatalogueTest extends CatalogueContract {
    @Override
    protected Backend open(Path scratch) {
        return CudaBackendTest.openGpu(scratch);
    }

    @ForEachExample
    void agreesWithTheCpu(Example example) {
        try (Backend cpu = new CpuBackend(1, 1L << 32, 1L << 30)) {
            assertAgrees(example, cpu);
        }
    }

    @ForEachExample
    void standInsGiveTheBitsOfTheCompiledKernels(Example example) {
        assertSameBits(example, List.of(DType.INT16, DType.FLOAT32, DType.COMPLEX128), CudaCatalogueTest::interpreted);
    }

    /** Reductions of several passes and axes. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "sum | | 3000001",
                "var | axis=0 | 70001 5",
                "mean | axis=0,2 | 301 3 257",
                "prod | axis=1 | 3 40001",
                "argmax | axis=1 | 2 70001",
                "min | axis=0 | 9000 40"
            })
    void soDoThoseOfLongReductions(String line) {
        assertSameBits(
                Example.parse(line),
                List.of(DType.UINT8, DType.FLOAT16, DType.FLOAT64, DType.COMPLEX64),
                CudaCatalogueTest::interpreted);
    }

    /** A program whose own kernels never come, if they have stand-ins. Of the generated ones, only a fused kernel has none. */
    static Program interpreted(Device device, Plan plan) {
        CudaDevice gpu = (CudaDevice) device;
        FakeLoader loader = new FakeLoader();
        Steps.STAND_INS.forEach(name -> loader.loaded.put(name, Futures.join(gpu.kernels.get(name, ""))));
        Program program = new CudaProgram(plan, loader, gpu.fftPlans, gpu.costModel(), true);
        CompletableFuture<?> prepared =
                program.prepare(new Program.Demand("", Program.Readiness.RUNNABLE, () -> false));
        List<String> fused = plan.primitives().stream()
                .filter(Primitive.Fused.class::isInstance)
                .map(primitive -> ((Primitive.Fused) primitive).code().source())
                .toList();
        while (!loader.awaited.isEmpty()) {
            loader.finishNext(name -> {
                if (!fused.contains(name.definitions())) {
                    assertThat(name.definitions())
                            .as("the formula of a kernel that it waits for")
                            .isEmpty();
                }
                return Futures.join(gpu.kernels.get(name, ""));
            });
        }
        Futures.join(prepared);
        return program;
    }
}
