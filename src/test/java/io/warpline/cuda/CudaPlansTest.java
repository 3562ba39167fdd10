package io.warpline.cuda;

import io.warpline.compiler.Planner;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.testing.Golden;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class CudaPlansTest {
    @Test
    void everyExampleHasItsGoldenPlan() throws IOException {
        Golden.assertIsCurrent(
                "gpu-plans.txt",
                Golden.plansOf(new Planner(CudaBackend.capabilitiesWith(KernelCall.PORTABLE_SHARED_BYTES))));
    }
}
