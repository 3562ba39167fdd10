package io.warpline.engine.memory;

import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.problem.Code;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HeapBudgetTest {
    private final HeapBudget budget = new HeapBudget(1000, 10);

    @Test
    void aSharedObjectCountsOnceUntilItsLastJobEnds() {
        Object shared = new Object();
        List<HeapBudget.Hold> holds =
                IntStream.range(0, 5).mapToObj(_ -> budget.hold(shared, 500)).toList();
        var _ = budget.hold(new Object(), 500);

        holds.subList(0, 4).forEach(HeapBudget.Hold::release);
        assertProblem(() -> budget.hold(new Object(), 1), Code.OVERLOADED, "-Xmx");

        holds.getLast().release();
        assertThat(budget.hold(new Object(), 500)).isNotNull();
        assertProblem(() -> budget.hold(shared, 500), Code.OVERLOADED);
    }

    @Test
    void aTenantsLoneJobAlwaysFitsAndLeavesRoomForOthers() {
        HeapBudget tenant = budget.part(75);
        var _ = tenant.hold(new Object(), 5000);
        var _ = tenant.hold(new Object(), 5000);

        assertProblem(() -> tenant.hold(new Object(), 100), Code.OVERLOADED, "WARPLINE_TENANT_SHARE");
        assertThat(budget.part(75).hold(new Object(), 250)).isNotNull();
    }

    @Test
    void racingJobsLeaveNothingCounted() {
        HeapBudget roomy = new HeapBudget(1_000_000, 10);
        Object shared = new Object();
        IntStream.range(0, 200_000)
                .parallel()
                .forEach(_ -> roomy.hold(shared, 100).release());

        var _ = roomy.hold(new Object(), 500_000);
        var _ = roomy.hold(new Object(), 500_000);
        assertProblem(() -> roomy.hold(shared, 1), Code.OVERLOADED);
    }
}
