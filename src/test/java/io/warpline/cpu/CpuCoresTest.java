package io.warpline.cpu;

import io.warpline.device.Backend;
import io.warpline.device.CoresContract;

class CpuCoresTest extends CoresContract {
    @Override
    protected Backend open(int cores) {
        return new CpuBackend(1, 1L << 32, 1L << 30, cores);
    }
}
