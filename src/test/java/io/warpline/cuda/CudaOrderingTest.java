package io.warpline.cuda;

import io.warpline.device.Backend;
import io.warpline.device.OrderingContract;
import java.nio.file.Path;

class CudaOrderingTest extends OrderingContract {

    @Override
    protected Backend open(Path scratch) {
        return CudaBackendTest.openGpu(scratch);
    }
}
