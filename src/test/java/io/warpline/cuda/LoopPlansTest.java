package io.warpline.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.plan.Loop;
import io.warpline.plan.Plan;
import io.warpline.plan.PlanPrinter;
import io.warpline.testing.Cards;
import io.warpline.testing.Programs;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which of a trip's kernels a GPU joins. */
class LoopPlansTest {
    private static final Planner PLANNER = new Planner(CudaBackend.capabilitiesOf(Cards.H100));

    /** The loop carries the matrices x and y and the scalar z. The steps a, b and c give their next values. */
    static Plan planOf(String steps) {
        return PLANNER.plan(
                        Programs.repeated(steps.replace(';', '\n'), Map.of("x", "a", "y", "b", "z", "c")),
                        Map.of(),
                        Programs.inputs("300 300", "300 300", ""))
                .plan();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        a = sin(x); b = add(y, a); c = sum(b)                              | reduce
        a = add(x, y); b = subtract(x, y); c = negative(z)                 | map map
        a = sin(x); t = matrix_transpose(a); b = add(y, t); c = sum(b)     | map reduce
        a = sin(x); b = multiply(a, z); c = sum(b)                         | map reduce
        a = cumulative_sum(x) axis=0; b = add(y, a); c = max(b)            | scan reduce map
        """)
    void neighboursAreJoinedUnlessOneElementNeedsAnother(String steps, String kinds) {
        Plan plan = planOf(steps);
        Loop loop = plan.loops().all().getFirst();

        assertThat(plan.primitives().subList(loop.body(), loop.end()))
                .as(PlanPrinter.print(plan))
                .extracting(PlanPrinter::kindOf)
                .containsExactly(kinds.split(" "));
    }
}
