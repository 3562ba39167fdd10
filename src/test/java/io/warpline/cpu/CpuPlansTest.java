package io.warpline.cpu;

import io.warpline.compiler.Planner;
import io.warpline.device.Backend;
import io.warpline.testing.Golden;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class CpuPlansTest {
    @Test
    void everyExampleHasItsGoldenPlan() throws IOException {
        try (Backend cpu = new CpuBackend(1, 1L << 30, 1L << 28)) {
            Golden.assertIsCurrent("cpu-plans.txt", Golden.plansOf(new Planner(cpu.capabilities())));
        }
    }
}
