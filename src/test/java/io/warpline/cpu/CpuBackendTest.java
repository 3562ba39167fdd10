package io.warpline.cpu;

import io.warpline.device.Backend;
import io.warpline.device.BackendContract;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class CpuBackendTest extends BackendContract {
    @Override
    protected Backend open(Path scratch) {
        return new CpuBackend(1, 4L << 30, 1L << 30);
    }
}
