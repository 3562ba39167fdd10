package io.warpline.cpu;

import io.warpline.device.Backend;
import io.warpline.device.LoopContract;
import java.nio.file.Path;

class CpuLoopTest extends LoopContract {

    @Override
    protected Backend open(Path scratch) {
        return new CpuBackend(1, 1L << 32, 1L << 30);
    }
}
