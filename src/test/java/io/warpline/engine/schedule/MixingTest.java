package io.warpline.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.engine.Engine;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Shape;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Small jobs of different plans in one launch, on a simulated card with one small lane. */
class MixingTest {
    private static final SimulatedDevice.Card CARD = new SimulatedDevice.Card(1L << 30, 0.04, 20_000);

    private final Cluster cluster = new Cluster(List.of(CARD), new Engine.Lanes(1, 1));

    @AfterEach
    void audit() {
        cluster.close();
    }

    @Test
    void waitingJobsOfSeveralPlansShareOneLaunchAndCountTheirOwnBatch() {
        List<Cluster.Run> runs = submit(24, index -> "sum | | " + (1 + index % 8));
        cluster.run();
        assertThat(launchesOf(runs)).isEqualTo(1);
        assertThat(runs).allMatch(run -> run.completion.batchJobs() == 3);
    }

    @Test
    void aLaunchIsBoundedInBytesInJobsAndInBatches() {
        List<Cluster.Run> wide = submit(40, index -> "abs | | " + (200_000 + index % 2));
        cluster.run();
        List<Cluster.Run> many = submit(600, index -> "sum | | " + (1 + index % 7));
        cluster.run();
        List<Cluster.Run> various = submit(17, index -> "sum | | " + (1 + index));
        cluster.run();
        assertThat(launchesOf(various)).isEqualTo(3);
        assertThat(launchesOf(wide)).isEqualTo(4);
        assertThat(launchesOf(many)).isEqualTo(3);
    }

    @Test
    void aJobThatMustRunAloneIsNeitherJoinedNorOvertaken() {
        Cluster.Run first = cluster.submit("sum | | 1");
        Cluster.Run profiled = cluster.submit("sum | | 2", "tenant", "profile=true");
        Cluster.Run last = cluster.submit("sum | | 3");
        cluster.run();
        assertThat(profiled.endedNanos).isStrictlyBetween(first.endedNanos, last.endedNanos);
    }

    @Test
    void whenASharedLaunchFailsOnlyThePlanThatFailsAloneFailsItsJobs() {
        Problem fault = Problem.of(Code.INTERNAL, "Injected.");
        Queue<Boolean> failures = new ArrayDeque<>(List.of(true, false, true, false));
        cluster.mishaps = () -> failures.remove() ? fault : null;
        List<Cluster.Run> runs = submit(6, index -> "sum | | " + (1 + index % 3));
        cluster.run();
        assertThat(runs).map(run -> run.problem).containsExactly(null, fault, null, null, fault, null);
    }

    @Test
    void jobsWithStoredTensorsJoinToo() {
        try (SharedTensor first = cluster.store(Shape.of(8));
                SharedTensor second = cluster.store(Shape.of(8))) {
            List<Cluster.Run> runs =
                    List.of(cluster.submit("add | | 8, 8", first), cluster.submit("add | | 8, 8", second));
            cluster.run();
            assertThat(launchesOf(runs)).isEqualTo(1);
        }
    }

    private List<Cluster.Run> submit(int count, IntFunction<String> lines) {
        return IntStream.range(0, count).mapToObj(lines).map(cluster::submit).toList();
    }

    private static long launchesOf(List<Cluster.Run> runs) {
        return runs.stream().mapToLong(run -> run.endedNanos).distinct().count();
    }
}
