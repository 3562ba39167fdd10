package io.warpline.cuda;

import io.warpline.compiler.Joining;
import io.warpline.cuda.fusion.AnyMapping;
import io.warpline.device.Backend;
import io.warpline.device.FusionContract;
import java.nio.file.Path;

class CudaFusionTest extends FusionContract {
    @Override
    protected Backend open(Path scratch) {
        return CudaBackendTest.openGpu(scratch);
    }

    @Override
    protected Joining anyMapping(long seed) {
        return AnyMapping.of(seed);
    }
}
