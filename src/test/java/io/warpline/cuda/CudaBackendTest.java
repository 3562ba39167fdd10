package io.warpline.cuda;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.device.Backend;
import io.warpline.device.BackendContract;
import io.warpline.device.StartupException;
import java.nio.file.Path;
import java.util.List;

class CudaBackendTest extends BackendContract {
    /** Skipped without a GPU, unless {@code WARPLINE_DEVICES=gpu} says that there must be one. */
    @Override
    protected Backend open(Path scratch) {
        try {
            return CudaBackend.open(List.of(0), _ -> 2L << 30, scratch);
        } catch (StartupException e) {
            assumeTrue("gpu".equals(System.getenv("WARPLINE_DEVICES")), e.reason());
            throw e;
        }
    }
}
