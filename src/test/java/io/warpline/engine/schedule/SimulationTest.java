package io.warpline.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.engine.Engine;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.testing.Example;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Random traffic and failures on eight unequal devices. To replay a seed, pass {@code -Dsimulation.seed=N}. */
class SimulationTest {
    private static final int SEEDS = 1000;
    private static final int DEVICES = 8;
    private static final int JOBS = 40;
    private static final int FLOOD_CLIENTS = 48;

    /** A long job's work takes this many times its estimate on the slowest card, with the flood's share. */
    private static final int LONG_JOB_SLOWDOWN = 8;

    private static final long MEBIBYTE = 1 << 20;

    /** Each has a stored tensor's shape last. The last two are larger than any device. */
    private static final List<String> KINDS = List.of(
            "add | | 16 64, 64",
            "matmul | | 8 256, 256 256",
            "matmul | | 64 2048, 2048 2048",
            "multiply | | 8 1024 1024, 1024 1024",
            "matmul | | 40 512 512, 512 512",
            "eigvalsh | | 4 900 900",
            "matrix_power | n=4611686018427387903 | 40 800 800",
            "multiply | | 200 1024 1024, 1024 1024",
            "vecdot | axis=0 | 200000 1024, 200000 1");

    @Test
    @Tag("slow")
    void everyJobEndsOnceWithinItsBudgetAndNoneStarves() {
        Integer chosen = Integer.getInteger("simulation.seed");
        Set<String> seen = ConcurrentHashMap.newKeySet();
        (chosen == null ? IntStream.rangeClosed(1, SEEDS) : IntStream.of(chosen))
                .parallel()
                .forEach(seed -> {
                    try {
                        new Scenario(new Random(seed), seen).play();
                    } catch (AssertionError | RuntimeException e) {
                        throw new AssertionError("Seed " + seed + " fails: " + e.getMessage(), e);
                    }
                });
        if (chosen == null) {
            assertThat(seen)
                    .as("what the seeds have brought about")
                    .contains(
                            "merged",
                            "split",
                            "long",
                            "kept",
                            "saved",
                            "INTERNAL",
                            "OVERLOADED",
                            "UNAVAILABLE",
                            "DEADLINE_EXCEEDED");
        }
    }

    /**
     * Ordinary jobs arrive among a flood of urgent ones, which lasts until they have all ended. In half of the seeds the flood is
     * another tenant's. In the others it is their own, and the devices are so slow that waiting outweighs priority in a few launches.
     */
    private static final class Scenario {
        private final Random random;
        private final Set<String> seen;
        private final Cluster cluster;
        private final boolean isSlow;
        private final long tickNanos;
        private final Map<String, List<SharedTensor>> stored = new LinkedHashMap<>();
        private int unended = JOBS;
        private double longWorkNanos;
        private boolean isLost;

        Scenario(Random random, Set<String> seen) {
            this.random = random;
            this.seen = seen;
            this.isSlow = random.nextInt(1000) < 500;
            this.tickNanos = isSlow ? 2_000_000_000L : 500_000;
            this.cluster = new Cluster(
                    Stream.generate(() -> new SimulatedDevice.Card(
                                    (64 << random.nextInt(4)) * MEBIBYTE,
                                    random.nextDouble(0.02, 0.16),
                                    random.nextLong(tickNanos, 3 * tickNanos)))
                            .limit(DEVICES)
                            .toList(),
                    new Engine.Lanes(random.nextInt(1, 3), random.nextInt(1, 4)));
        }

        void play() {
            KINDS.forEach(kind -> stored.put(
                    kind,
                    new ArrayList<>(Stream.generate(() -> newTensor(kind))
                            .limit(random.nextInt(1, 12))
                            .toList())));
            double failureRate = random.nextInt(3) * 0.02;
            cluster.mishaps = () -> random.nextDouble() < failureRate
                    ? Problem.of(random.nextBoolean() ? Code.OVERLOADED : Code.INTERNAL, "Injected.")
                    : null;
            IntStream.range(0, FLOOD_CLIENTS)
                    .forEach(client -> flood(client % 2 == 0 ? "sum | | " + (1 + client) : "sum | | 1500000"));
            IntStream.range(0, JOBS).forEach(_ -> soon(this::submit));
            IntStream.range(0, random.nextInt(6)).forEach(_ -> {
                soon(this::stealMemory);
                soon(this::replaceTensor);
            });
            if (random.nextInt(10) == 0) {
                soon(() -> {
                    isLost = true;
                    cluster.dispatcher.halt(Failures.DEVICE_LOST);
                });
            }
            cluster.run();
            assertThat(unended).as("jobs that never ended").isZero();
            if (cluster.devices.stream().anyMatch(device -> device.reads.get() > 0)) {
                seen.add("saved");
            }
            stored.values().forEach(tensors -> tensors.forEach(SharedTensor::close));
            cluster.close();
        }

        private void flood(String line) {
            if (unended > 0 && !isLost) {
                // Far longer than the ordinary jobs need, if they get their share.
                if (cluster.nowNanos > 3000 * tickNanos + LONG_JOB_SLOWDOWN * longWorkNanos) {
                    throw new AssertionError(unended + " jobs are starving");
                }
                cluster.submit(line, isSlow ? "a" : "flood", "priority=9").onEnd = _ -> flood(line);
            }
        }

        private void submit() {
            String kind = KINDS.get(random.nextInt(random.nextInt(8) == 0 ? KINDS.size() : KINDS.size() - 2));
            SharedTensor[] tensors =
                    random.nextBoolean() ? new SharedTensor[] {pick(stored.get(kind))} : new SharedTensor[0];
            Cluster.Run run = cluster.submit(
                    kind,
                    pick(List.of("a", "b", "c")),
                    "priority=" + random.nextInt(10) + (random.nextInt(4) == 0 ? " store=kept" : ""),
                    tensors);
            run.onEnd = this::ended;
            if (run.job.strategy.whole().isLong()) {
                longWorkNanos += run.job.strategy.whole().nanos();
            }
            if (random.nextInt(8) == 0) {
                soon(() -> cluster.dispatcher.stop(run.job, Problem.of(Code.DEADLINE_EXCEEDED, "Injected.")));
            }
        }

        private void ended(Cluster.Run run) {
            unended--;
            if (run.problem != null) {
                seen.add(run.problem.code().name());
                return;
            }
            seen.add(run.completion.batchJobs() > 1 ? "merged" : run.job.taskCount() > 1 ? "split" : "whole");
            if (run.turns > run.job.taskCount() && run.job.strategy.whole().isLong()) {
                seen.add("long");
            }
            for (SharedTensor output : run.completion.kept()) {
                seen.add("kept");
                soon(() -> {
                    cluster.submit("sum | | 1", output);
                    soon(output::close);
                });
            }
        }

        private void stealMemory() {
            SimulatedDevice device = pick(cluster.devices);
            device.source.resize(random.nextLong(device.memory().limitBytes() / 2));
            soon(() -> device.source.resize(Long.MAX_VALUE));
        }

        private void replaceTensor() {
            String kind = pick(KINDS);
            stored.get(kind).set(0, newTensor(kind)).close();
        }

        private SharedTensor newTensor(String kind) {
            return cluster.store(Example.parse(kind).shapes().getLast());
        }

        private void soon(Runnable action) {
            cluster.after(random.nextLong(20 * tickNanos), action);
        }

        private <T> T pick(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }
    }
}
