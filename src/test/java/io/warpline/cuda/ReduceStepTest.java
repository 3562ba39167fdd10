package io.warpline.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.plan.Split;
import io.warpline.tensor.DType;
import io.warpline.testing.Cards;
import io.warpline.testing.Example;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReduceStepTest {

    private static final Planner PLANNER = new Planner(CudaBackend.capabilitiesOf(Cards.H100));

    /** Each sums 10^14 products, which is minutes of a large card's work. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "vecdot | axis=-1 | 1000 1 100000000, 1000 100000000",
                "vecdot | axis=0 | 1000000 10000 1, 1000000 1 10000"
            })
    void aBroadcastsPartialResultsTakeLessMemoryThanACardHas(String line) {
        List<Primitive> steps =
                Example.parse(line).plan(PLANNER, DType.FLOAT32).orElseThrow().primitives();

        assertThat(steps).hasAtLeastOneElementOfType(Primitive.Reduce.class);
        assertThat(steps).allMatch(step -> Steps.of(step, step, _ -> () -> null).workspaceBytes(1) < 32L << 30);
    }

    /** The kernel's order of additions follows the rank of its last argument, the loop nest that it folds. */
    @Test
    void aPartOfOneItemFoldsAsManyAxesAsTheWhole() {
        Plan whole = Example.parse("sum | axis=0,2,3 | 20 3 5 4")
                .plan(PLANNER, DType.FLOAT64)
                .orElseThrow();
        Split ofKeptAxis = whole.splits().stream()
                .filter(split -> !split.isFolded())
                .findFirst()
                .orElseThrow();

        assertThat(foldedNestBytes(ofKeptAxis.part(1).plan())).isNotEmpty().isEqualTo(foldedNestBytes(whole));
    }

    private static List<Integer> foldedNestBytes(Plan plan) {
        RecordedCalls calls = new RecordedCalls();
        calls.run(plan);
        return calls.argumentsOf.entrySet().stream()
                .filter(kernel -> kernel.getKey().expression().startsWith("reduce<"))
                .flatMap(kernel -> kernel.getValue().stream().map(List::getLast))
                .toList();
    }
}
