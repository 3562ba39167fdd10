package io.warpline.cuda;

import io.warpline.device.Backend;
import io.warpline.device.RandomGraphContract;
import java.nio.file.Path;

class CudaRandomGraphTest extends RandomGraphContract {

    @Override
    protected Backend open(Path scratch) {
        return CudaBackendTest.openGpu(scratch);
    }
}
