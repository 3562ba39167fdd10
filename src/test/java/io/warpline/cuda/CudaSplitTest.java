package io.warpline.cuda;

import io.warpline.device.Backend;
import io.warpline.engine.schedule.SplitContract;
import java.nio.file.Path;

class CudaSplitTest extends SplitContract {
    @Override
    protected Backend open(Path scratch) {
        return CudaBackendTest.openGpu(scratch);
    }
}
