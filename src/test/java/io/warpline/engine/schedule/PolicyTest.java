package io.warpline.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.engine.Engine;
import io.warpline.engine.executable.ChosenSplit;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.problem.Code;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the scheduler promises, each on a simulated machine that shows it. */
class PolicyTest {
    private static final SimulatedDevice.Card CARD = new SimulatedDevice.Card(1L << 30, 0.04, 20_000);
    private static final Engine.Lanes LANES = new Engine.Lanes(2, 3);
    private static final String SMALL = "sum | | 1000";
    private static final String MEDIUM = "sum | axis=1 | 1000 3000";
    private static final String HUGE = "abs | | 4096 1024 1024";

    /** With a stored tensor of 256 MiB, of which a card holds three. */
    private static final String LOOKUP = "matmul | | 1 8192, 8192 8192";

    private static final Shape TABLE = Shape.of(8192, 8192);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2000; sum | axis=1 | 1000 3000",
                "1500; sum | | 1000; fft | | 512 1024; matmul | | 1024 1024, 1024 1024; abs | | 16 1024 1024",
                "1; abs | | 4096 1024 1024",
                "1; sum | axis=0 | 4000000 1024"
            })
    void eightEqualDevicesDoAtLeast7Point2TimesTheWorkOfOne(String workload) {
        double speedUp = (double) finishNanos(1, workload) / (double) finishNanos(8, workload);
        System.out.printf("%.2f times on eight devices: %s%n", speedUp, workload);
        assertThat(speedUp).isGreaterThanOrEqualTo(7.2);
    }

    @Test
    void aFasterDeviceTakesMoreOfTheWork() {
        try (Cluster cluster = new Cluster(
                List.of(
                        new SimulatedDevice.Card(CARD.memoryBytes(), 4 * CARD.nanosPerCost(), CARD.launchNanos()),
                        CARD),
                LANES)) {
            List<Cluster.Run> runs = closedLoop(cluster, 32, 1000, _ -> MEDIUM);
            assertThat(runs.stream()
                            .filter(run -> run.completion.deviceId().equals("gpu:1"))
                            .count())
                    .isBetween(750L, 850L);
        }
    }

    @Test
    void aJobGoesWhereItsStoredTensorIsAndUploadsItOnce() {
        try (Cluster cluster = machine(4);
                SharedTensor table = cluster.store(TABLE)) {
            for (int job = 0; job < 20; job++) {
                cluster.submit(MEDIUM);
                cluster.submit(LOOKUP, table);
                cluster.run();
            }
            assertThat(cluster.devices.stream()
                            .mapToInt(device -> device.writes.get())
                            .sum())
                    .isEqualTo(1);
        }
    }

    @Test
    void jobsMergeOnlyIfTheyUseTheSameVersion() {
        try (Cluster cluster = machine(1);
                SharedTensor old = cluster.store(Shape.of(8));
                SharedTensor current = cluster.store(Shape.of(8))) {
            List<Cluster.Run> runs = Stream.of(old, current, old)
                    .map(tensor -> cluster.submit("add | | 8, 8", tensor))
                    .toList();
            cluster.run();
            assertThat(runs.stream().map(run -> run.completion.batchJobs())).containsExactly(2, 1, 2);
        }
    }

    @Test
    void theLeastRecentlyUsedTensorLeavesAndReturnsOnDemand() {
        try (Cluster cluster = machine(1)) {
            List<SharedTensor> tables =
                    Stream.generate(() -> cluster.store(TABLE)).limit(4).toList();
            List<Integer> uploads = new ArrayList<>();
            for (int table : List.of(0, 1, 2, 0, 3, 0, 2, 1)) {
                cluster.submit(LOOKUP, tables.get(table));
                cluster.run();
                uploads.add(cluster.devices.getFirst().writes.getAndSet(0));
            }
            assertThat(uploads).containsExactly(1, 1, 1, 0, 1, 0, 0, 1);
            tables.forEach(SharedTensor::close);
        }
    }

    @Test
    void aKeptOutputStaysOnTheDeviceUntilItMustLeave() {
        try (Cluster cluster = machine(1)) {
            SimulatedDevice device = cluster.devices.getFirst();
            Cluster.Run maker = cluster.submit("abs | | 8192 8192", "tenant", "store=table");
            cluster.run();
            try (SharedTensor table = maker.completion.kept().getFirst()) {
                cluster.submit(LOOKUP, table);
                cluster.run();
                assertThat(device.reads.get() + device.writes.get()).isZero();
                cluster.submit("sum | | 200000000");
                cluster.submit(LOOKUP, table);
                cluster.run();
                assertThat(List.of(device.reads.get(), device.writes.get())).containsExactly(1, 1);
            }
        }
    }

    @Test
    void smallAndMediumJobsGetPastAHugeOne() {
        try (Cluster cluster = machine(1)) {
            Cluster.Run huge = cluster.submit(HUGE);
            List<Cluster.Run> others = new ArrayList<>();
            cluster.after(100_000_000, () -> others.addAll(List.of(cluster.submit(SMALL), cluster.submit(MEDIUM))));
            cluster.run();
            assertThat(others.getFirst().latencyNanos()).isLessThan(2 * CARD.launchNanos());
            assertThat(others.getLast().latencyNanos()).isLessThan(huge.latencyNanos() / 10);
        }
    }

    @Test
    void tenantsShareByWorkAndNotByJobs() {
        try (Cluster cluster = machine(1)) {
            List<Cluster.Run> heavy = Stream.generate(
                            () -> cluster.submit("sum | axis=1 | 4000 3000", "heavy", "priority=9"))
                    .limit(100)
                    .toList();
            List<Cluster.Run> light = Stream.generate(() -> cluster.submit(MEDIUM, "light", "priority=0"))
                    .limit(100)
                    .toList();
            cluster.run();
            assertThat(heavy.stream()
                            .filter(run -> run.endedNanos < light.getLast().endedNanos)
                            .count())
                    .isBetween(23L, 27L);
        }
    }

    @Test
    void stoppingAJobDropsItsRemainingParts() {
        try (Cluster cluster = machine(1)) {
            Cluster.Run huge = cluster.submit(HUGE);
            cluster.after(1, () -> cluster.dispatcher.stop(huge.job, Failures.SHUTTING_DOWN));
            cluster.run();
            assertThat(huge.job.taskCount()).isGreaterThan(50);
            assertThat(huge.succeededTasks).hasSize(LANES.large());
        }
    }

    @Test
    void whenAnotherProcessTakesMemoryAJobEvictsOrIsRefusedAlone() {
        try (Cluster cluster = machine(1);
                SharedTensor table = cluster.store(TABLE)) {
            cluster.submit(LOOKUP, table);
            cluster.run();
            cluster.devices.getFirst().source.resize(400 << 20);
            List<Cluster.Run> runs = Stream.of("sum | | 50000000", "sum | | 150000000", SMALL)
                    .map(cluster::submit)
                    .toList();
            cluster.run();
            assertThat(runs.stream().map(run -> run.problem == null ? null : run.problem.code()))
                    .containsExactly(null, Code.OVERLOADED, null);
        }
    }

    @Test
    void aJobThatRunsOutOfMemoryMovesToAnotherDevice() {
        try (Cluster cluster = machine(2)) {
            cluster.devices.getFirst().source.resize(0);
            Cluster.Run run = cluster.submit("cumulative_sum | | 20000000");
            cluster.run();
            assertThat(run.completion.deviceId()).isEqualTo("gpu:1");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "fft | | 8192 1024, 16",
        "sum | axis=1 | 16384 4096, 64",
        "abs | | 1024 1024, 1",
        "sum | | 16384 4096, 1",
        "'matmul | | 4096 4096, 4096 4096', 1",
        "eigvalsh | | 64 512 512, 1"
    })
    void aJobInSharedMemoryIsCutOnlyIfItWaitsForTheBusAndKeepsItsBits(String line, long parts) {
        try (Cluster cluster = machine(1)) {
            Cluster.Run overTcp = cluster.submit(line);
            cluster.overlapsCopies = true;
            Cluster.Run shared = cluster.submit(line);
            cluster.run();
            ChosenSplit split = shared.job.strategy.overlappedSplit();
            assertThat(split == null ? 1 : split.parts()).isEqualTo(parts);
            assertThat(overTcp.job.strategy.split()).isNull();
            assertThat(List.of(overTcp.turns, shared.turns)).containsOnly(1);
        }
    }

    private static Cluster machine(int devices) {
        return new Cluster(Collections.nCopies(devices, CARD), LANES);
    }

    /** The workload is a number of jobs, and the kinds that they are drawn from. */
    private static long finishNanos(int devices, String workload) {
        List<String> fields = List.of(workload.split(";", -1));
        Random random = new Random(1);
        try (Cluster cluster = machine(devices)) {
            closedLoop(
                    cluster,
                    128,
                    Integer.parseInt(fields.getFirst()),
                    _ -> fields.get(random.nextInt(1, fields.size())));
            return cluster.nowNanos;
        }
    }

    /** Each client sends its next job when its last has ended. */
    private static List<Cluster.Run> closedLoop(Cluster cluster, int clients, int jobs, IntFunction<String> kinds) {
        List<Cluster.Run> runs = new ArrayList<>();
        Runnable next = new Runnable() {
            @Override
            public void run() {
                if (runs.size() < jobs) {
                    runs.add(cluster.submit(kinds.apply(runs.size())));
                    runs.getLast().onEnd = _ -> run();
                }
            }
        };
        Collections.nCopies(clients, next).forEach(Runnable::run);
        cluster.run();
        assertThat(runs).hasSize(jobs).allMatch(run -> run.problem == null);
        return runs;
    }
}
