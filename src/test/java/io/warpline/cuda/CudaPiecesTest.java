package io.warpline.cuda;

import io.warpline.device.Backend;
import io.warpline.device.PiecesContract;
import java.nio.file.Path;

class CudaPiecesTest extends PiecesContract {

    @Override
    protected Backend open(Path scratch) {
        return CudaBackendTest.openGpu(scratch);
    }
}
