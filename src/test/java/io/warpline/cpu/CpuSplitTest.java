package io.warpline.cpu;

import io.warpline.device.Backend;
import io.warpline.engine.schedule.SplitContract;
import java.nio.file.Path;

class CpuSplitTest extends SplitContract {
    @Override
    protected Backend open(Path scratch) {
        return new CpuBackend(1, 1L << 32, 1L << 30);
    }
}
