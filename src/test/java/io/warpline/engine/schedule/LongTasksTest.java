package io.warpline.engine.schedule;

import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.engine.Engine;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What long jobs may and may not do to others, on a simulated card with 64 GiB. */
class LongTasksTest {
    private static final long SECOND = 1_000_000_000;

    private static final String MEDIUM = "sum | | 4000000";

    private final Cluster cluster =
            new Cluster(List.of(new SimulatedDevice.Card(64L << 30, 0.04, 20_000)), new Engine.Lanes(2, 3));
    private final DeviceQueues queues = cluster.dispatcher.devices.getFirst();

    @AfterEach
    void nothingIsHeld() {
        cluster.close();
    }

    @Test
    void aStoppedJobEndsWithItsPieceAndOthersGetInBetween() {
        List<Cluster.Run> slow = submit(3, power(8000), "tenant");
        List<Cluster.Run> others = new ArrayList<>();
        cluster.after(SECOND / 2, () -> others.add(cluster.submit(MEDIUM)));
        cluster.after(SECOND, () -> slow.forEach(run -> cluster.dispatcher.stop(run.job, Failures.WITHDRAWN)));

        cluster.run();

        assertThat(others.getFirst().latencyNanos()).isLessThan(SECOND / 4);
        assertThat(slow).allMatch(run -> Failures.WITHDRAWN.equals(run.problem));
        assertThat(cluster.nowNanos).isLessThan(SECOND + SECOND / 4);
    }

    @Test
    void aDeviceHasHungOnceNoLaunchHasEndedForFarLongerThanItsEstimate() {
        Duration almost = Launch.MIN_PATIENCE.minusSeconds(1);
        List<Boolean> verdicts = new ArrayList<>();
        verdicts.add(queues.hasHungAfter(Duration.ofDays(1)));
        cluster.submit(MEDIUM).onEnd = _ -> {
            var _ = cluster.submit(MEDIUM);
            cluster.after(1, () -> {
                verdicts.add(queues.hasHungAfter(almost));
                verdicts.add(queues.hasHungAfter(Duration.ofSeconds(10)));
            });
        };
        cluster.after(1, () -> verdicts.add(queues.hasHungAfter(almost)));

        cluster.run();

        assertThat(verdicts).containsExactly(false, false, false, true);
    }

    @Test
    void aCallThatCannotBeCutExcusesTheLaunchesBesideIt() {
        var _ = cluster.submit("svd | | 8000 8000");
        List<Boolean> verdicts = new ArrayList<>();
        cluster.after(SECOND, () -> {
            var _ = cluster.submit(MEDIUM);
            cluster.after(1, () -> verdicts.add(queues.hasHungAfter(Launch.MIN_PATIENCE.plusSeconds(10))));
        });

        cluster.run();

        assertThat(verdicts).containsExactly(false);
    }

    @Test
    void aJobOfMoreWorkThanTheLimitIsRefusedWithItsEstimate() {
        assertProblem(
                () -> cluster.submit("matmul | | 900000 900000, 900000 900000"), Code.TOO_LARGE, "busy for about 29");
    }

    @Test
    void aTenantsLongJobsEndOneAfterAnotherAndAnotherTenantsDoNotWaitForThem() {
        List<Cluster.Run> many = submit(12, power(8000), "heavy");
        List<Cluster.Run> other = new ArrayList<>();
        cluster.after(SECOND / 10, () -> other.addAll(submit(1, power(8000), "light")));

        cluster.run();

        assertThat(many.getFirst().latencyNanos()).isLessThan(many.getLast().latencyNanos() / 2);
        assertThat(other.getFirst().endedNanos).isLessThan(many.get(3).endedNanos);
    }

    @Test
    void aMuchShorterOrMoreUrgentJobStartsBesideItsTenantsLongOnes() {
        List<Cluster.Run> slow = submit(3, power(16_000), "tenant");
        List<Cluster.Run> later = new ArrayList<>();
        cluster.after(
                SECOND,
                () -> later.addAll(
                        List.of(cluster.submit(power(6000)), cluster.submit(power(14_000), "tenant", "priority=9"))));

        cluster.run();

        assertThat(later)
                .allMatch(run ->
                        run.completion.queueNanos() < 20 * SECOND && run.endedNanos < slow.getFirst().endedNanos);
    }

    @Test
    void aJobThatHasStartedTakesTurnsWithItsTenantsUrgentOnes() {
        Cluster.Run slow = cluster.submit(power(8000));
        IntStream.range(0, 8).forEach(client -> floodUntilItEnds(slow, "sum | | " + (40_000_000 + client)));

        cluster.run();

        assertThat(slow.latencyNanos()).isLessThan(Task.PRIORITY_STEP.toNanos() * 9);
    }

    @Test
    void longJobsLeaveMemoryForShortOnes() {
        Stream.of("a", "b", "c", "d", "e", "f").forEach(tenant -> submit(2, power(24_000), tenant));
        List<Cluster.Run> others = new ArrayList<>();
        cluster.after(5 * SECOND, () -> others.add(cluster.submit("sum | | 3000000000")));

        cluster.run();

        assertThat(others.getFirst().latencyNanos()).isLessThan(2 * SECOND);
    }

    @Test
    void aJobThatWaitsForALongOnesMemoryHoldsUpNoOtherAndDoesNotStarve() {
        Cluster.Run holder = cluster.submit(power(30_000));
        List<Cluster.Run> later = new ArrayList<>();
        cluster.after(SECOND, () -> {
            later.add(cluster.submit("cumulative_sum | | 7500000000"));
            later.add(cluster.submit(MEDIUM));
            later.add(cluster.submit(power(30_000)));
        });

        cluster.run();

        assertThat(later.get(1).latencyNanos()).isLessThan(SECOND / 4);
        assertThat(later.getFirst().endedNanos).isBetween(holder.endedNanos, holder.endedNanos + 10 * SECOND);
    }

    @Test
    void callsThatCannotBeCutLeaveALaneFree() {
        Stream.of("a", "b", "c", "d").forEach(tenant -> submit(1, "eigvalsh | | 12000 12000", tenant));
        List<Integer> busyLanes = new ArrayList<>();
        cluster.after(
                SECOND / 2,
                () -> busyLanes.add(queues.load(null, cluster.nowNanos).busyLanes()));

        cluster.run();

        assertThat(busyLanes).containsExactly(2);
    }

    @Test
    void aJobBetweenTwoPiecesCountsAsRunning() {
        Stream.of("a", "b").forEach(tenant -> submit(4, power(8000), tenant));
        List<DeviceLoad> loads = new ArrayList<>();
        cluster.after(SECOND, () -> loads.add(queues.load(null, cluster.nowNanos)));

        cluster.run();

        assertThat(loads.getFirst())
                .extracting(DeviceLoad::runningJobs, DeviceLoad::queuedJobs)
                .containsExactly(6, 2L);
    }

    @Test
    void aFailureToSaveATensorFailsOnlyTheJobThatNeededItsRoom() {
        Cluster.Run maker = cluster.submit("abs | | 4000000000", "maker", "store=kept");
        cluster.run();
        List<Cluster.Run> runs = new ArrayList<>();
        runs.add(cluster.submit("cumulative_sum | | 7500000000", "tenant", "priority=0"));
        Queue<Problem> failures = new ArrayDeque<>(List.of(Problem.of(Code.INTERNAL, "The save failed.")));
        cluster.mishaps = failures::poll;
        cluster.after(1, () -> runs.add(cluster.submit(MEDIUM, "bystander", "priority=9")));

        cluster.run();
        maker.completion.kept().forEach(SharedTensor::close);

        assertThat(runs.getFirst().problem).hasMessageContaining("The save failed.");
        assertThat(runs.getLast().problem).isNull();
    }

    private void floodUntilItEnds(Cluster.Run run, String line) {
        if (run.completion == null) {
            cluster.submit(line, "tenant", "priority=9").onEnd = _ -> floodUntilItEnds(run, line);
        }
    }

    /** Some 120 products. */
    private static String power(int order) {
        return "matrix_power | n=4611686018427387903 | %d %d".formatted(order, order);
    }

    private List<Cluster.Run> submit(int count, String line, String tenant) {
        return Stream.generate(() -> cluster.submit(line, tenant, ""))
                .limit(count)
                .toList();
    }
}
