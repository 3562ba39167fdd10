package io.warpline.cuda;

import io.warpline.compiler.Joining;
import io.warpline.cuda.fusion.AnyMapping;
import io.warpline.device.Backend;
import io.warpline.device.RandomGraphContract;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CudaRandomGraphTest extends RandomGraphContract {

    @Override
    protected Backend open(Path scratch) {
        return CudaBackendTest.openGpu(scratch);
    }

    @Override
    protected Joining eagerJoining(long seed) {
        return AnyMapping.of(seed);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void standInsGiveTheBitsOfTheCompiledKernels(long seed) {
        assertSameBits(seed, CudaCatalogueTest::interpreted);
    }
}
