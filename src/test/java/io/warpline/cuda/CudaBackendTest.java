package io.warpline.cuda;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.device.Backend;
import io.warpline.device.BackendContract;
import io.warpline.device.StartupException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

class CudaBackendTest extends BackendContract {
    @Override
    protected Backend open(Path scratch) {
        return openGpu(scratch);
    }

    /** Skips the test without a GPU, unless {@code WARPLINE_DEVICES=gpu} says that there must be one. */
    static Backend openGpu(Path scratch) {
        Path kernelCache = Optional.ofNullable(System.getenv("WARPLINE_KERNEL_CACHE"))
                .map(Path::of)
                .orElse(scratch);
        try {
            return CudaBackend.open(List.of(0), _ -> 2L << 30, kernelCache);
        } catch (StartupException e) {
            assumeTrue("gpu".equals(System.getenv("WARPLINE_DEVICES")), e.reason());
            throw e;
        }
    }
}
