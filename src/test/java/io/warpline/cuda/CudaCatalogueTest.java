package io.warpline.cuda;

import io.warpline.cpu.CpuBackend;
import io.warpline.device.Backend;
import io.warpline.device.CatalogueContract;
import io.warpline.testing.Example;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CudaCatalogueTest extends CatalogueContract {
    @Override
    protected Backend open(Path scratch) {
        return CudaBackendTest.openGpu(scratch);
    }

    @ParameterizedTest
    @MethodSource("io.warpline.testing.Example#all")
    void agreesWithTheCpu(Example example) {
        try (Backend cpu = new CpuBackend(1, 1L << 32, 1L << 30)) {
            assertAgrees(example, cpu);
        }
    }
}
