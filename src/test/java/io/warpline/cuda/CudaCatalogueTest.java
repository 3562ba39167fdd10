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

    /** Reductions of several passes and axes, and transforms of each length that has a kernel of ours. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "sum | | 3000001",
                "var | axis=0 | 70001 5",
                "mean | axis=0,2 | 301 3 257",
                "prod | axis=1 | 3 40001",
                "argmax | axis=1 | 2 70001",
                "min | axis=0 | 9000 40",
                "fft | n=128 | 9 100",
                "ifft | n=256 | 9 300",
                "fft | n=512 | 5 500",
                "ifft | | 3 1024",
                "fft | norm=ortho | 3 2048",
                "ifft | n=4096 | 3 4000"
            })
    void soDoThoseOfLongReductionsAndTransforms(String line) {
        assertSameBits(
                Example.parse(line),
                List.of(DType.UINT8, DType.FLOAT16, DType.FLOAT64, DType.COMPLEX64),
                CudaCatalogueTest::interpreted);
    }

    /** A program whose own kernels never come, if they have stand-ins. */
    static Program interpreted(Device device, Plan plan) {
        CudaDevice gpu = (CudaDevice) device;
        FakeLoader loader = new FakeLoader();
        Steps.STAND_INS.forEach(name -> loader.loaded.put(name, Futures.join(gpu.kernels.get(name, ""))));
        Program program = new CudaProgram(plan, loader, gpu.fftPlans, gpu.costModel(), true);
        CompletableFuture<?> prepared =
                program.prepare(new Program.Demand("", Program.Readiness.RUNNABLE, () -> false));
        while (!loader.awaited.isEmpty()) {
            loader.finishNext(name -> {
                assertThat(name.definitions())
                        .as("the formula of a kernel that it waits for")
                        .isEmpty();
                return Futures.join(gpu.kernels.get(name, ""));
            });
        }
        Futures.join(prepared);
        return program;
    }
}
