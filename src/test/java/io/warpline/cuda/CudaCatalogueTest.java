package io.warpline.cuda;

import io.warpline.cpu.CpuBackend;
import io.warpline.device.Backend;
import io.warpline.device.CatalogueContract;
import io.warpline.testing.Example;
import io.warpline.testing.ForEachExample;
import java.nio.file.Path;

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
}
