package io.warpline.cpu;

import io.warpline.device.Backend;
import io.warpline.device.RandomGraphContract;
import java.nio.file.Path;

class CpuRandomGraphTest extends RandomGraphContract {

    @Override
    protected Backend open(Path scratch) {
        return new CpuBackend(1, 1L << 32, 1L << 30);
    }
}
