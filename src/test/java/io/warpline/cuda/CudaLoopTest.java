package io.warpline.cuda;

import io.warpline.device.Backend;
import io.warpline.device.LoopContract;
import java.nio.file.Path;

class CudaLoopTest extends LoopContract {

    @Override
    protected Backend open(Path scratch) {
        return CudaBackendTest.openGpu(scratch);
    }
}
