package io.warpline.cuda;

import io.warpline.device.Backend;
import io.warpline.device.LoopContract;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CudaLoopTest extends LoopContract {

    @Override
    protected Backend open(Path scratch) {
        return CudaBackendTest.openGpu(scratch);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1 1", "3 5", "301 257"})
    void standInsWriteTheSideOutputsToo(String shape) {
        assertUpdatesAreExact(shape, plan -> CudaCatalogueTest.interpreted(device(), plan));
    }
}
