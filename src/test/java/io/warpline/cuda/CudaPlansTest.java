package io.warpline.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import io.warpline.testing.Cards;
import io.warpline.testing.Example;
import io.warpline.testing.Golden;
import io.warpline.testing.Programs;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CudaPlansTest {
    private static final Planner PLANNER = new Planner(CudaBackend.capabilitiesOf(Cards.H100));

    /** Our own transform is for those that a job asks for. */
    @ParameterizedTest
    @ValueSource(strings = {"dct | | 64 128", "fftconvolve | | 64 200, 1 57"})
    void theTransformsWithinOtherOperationsAreTheLibrarys(String line) {
        assertThat(Example.parse(line)
                        .plan(PLANNER, DType.COMPLEX64)
                        .orElseThrow()
                        .primitives())
                .hasAtLeastOneElementOfType(Primitive.Fft.class)
                .doesNotHaveAnyElementsOfTypes(Primitive.Fused.class);
    }

    @Test
    void aStencilOnAPaddedPlaneIsOneKernel() {
        String steps = """
        v = pad(x) before=1
        n = index(v) key=:-2,1:-1
        s = index(v) key=2:,1:-1
        w = index(v) key=1:-1,:-2
        e = index(v) key=1:-1,2:
        a = add(n, s)
        b = add(w, e)
        c = add(a, b)
        d = multiply(x, 4)
        y = subtract(c, d)""";

        assertThat(PLANNER.plan(Programs.parse(steps, 1), Map.of(), Programs.inputs("9000 9000"))
                        .plan()
                        .primitives())
                .hasSize(1);
    }

    @Test
    void everyExampleHasItsGoldenPlan() throws IOException {
        Golden.assertIsCurrent("gpu-plans.txt", Golden.plansOf(PLANNER));
    }
}
