package io.warpline.cuda;

import io.warpline.device.Backend;
import io.warpline.device.Device;
import io.warpline.device.LargeMapContract;
import io.warpline.device.Program;
import io.warpline.plan.Plan;
import java.nio.file.Path;

class CudaLargeMapTest extends LargeMapContract {
    @Override
    protected Backend open(Path scratch) {
        return CudaBackendTest.openGpu(scratch);
    }

    @Override
    protected Program interpreted(Device device, Plan plan) {
        return CudaCatalogueTest.interpreted(device, plan);
    }
}
