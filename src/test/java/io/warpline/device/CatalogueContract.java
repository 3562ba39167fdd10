package io.warpline.device;

import static io.warpline.testing.Problems.assertProblem;
import static io.warpline.testing.Tensors.reals;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.plan.Plan;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Example;
import io.warpline.testing.ForEachExample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every operation must do on every back end. Its answers are compared with NumPy's in {@code src/test/python}. */
public abstract class CatalogueContract extends OnBackend {
    private static final int JOBS = 5;
    private static final int SPOILT_JOB = 1;
    private static final int ZERO_JOB = 3;

    /** With a first input of NaN, all their result is NaN. */
    private static final List<String> SPREADING_NAN = List.of("solve", "matmul", "fft", "sum");

    @ForEachExample
    void everyDtypeIsPlannedUnlessItIsMeantToBeRefused(Example example) {
        assertThat(DType.ALL)
                .filteredOn(dtype -> example.plan(rig.planner, dtype).isPresent())
                .isEqualTo(example.takenOf(DType.ALL));
    }

    @ForEachExample
    void mergedJobsGetTheirOwnAnswers(Example example) {
        List<List<Tensor>> jobs = Stream.generate(() -> example.inputs(random, DType.FLOAT64))
                .limit(JOBS)
                .toList();
        if (!example.shapes().isEmpty()) {
            jobs.get(SPOILT_JOB).getFirst().data().fill((byte) 0xff);
            jobs.get(ZERO_JOB).getFirst().data().fill((byte) 0);
        }
        String op = example.operation().name();

        List<Supplier<List<Tensor>>> merged = rig.runMerged(op, example.arguments(), jobs);

        boolean exact =
                Reference.isRepeatable(example.plan(rig.planner, DType.FLOAT64).orElseThrow());
        for (int job = 0; job < JOBS; job += 2) {
            List<Tensor> alone = rig.run(op, example.arguments(), jobs.get(job).toArray(Tensor[]::new));
            Reference.assertAlike(merged.get(job).get(), alone, exact ? 0 : 1000, true);
        }
        if (SPREADING_NAN.contains(op)) {
            assertThat(DoubleStream.of(reals(merged.get(SPOILT_JOB).get().getFirst())))
                    .allMatch(value -> value.isNaN());
        }
    }

    @ForEachExample
    void mergedJobsShareAStoredInputAndLeaveItWhole(Example example) {
        String op = example.operation().name();
        boolean exact =
                Reference.isRepeatable(example.plan(rig.planner, DType.FLOAT64).orElseThrow());
        for (int stored = 0; stored < example.shapes().size(); stored++) {
            List<List<Tensor>> jobs = Stream.<List<Tensor>>generate(
                            () -> new ArrayList<>(example.inputs(random, DType.FLOAT64)))
                    .limit(3)
                    .toList();
            jobs.getLast().set(stored, jobs.getFirst().get(stored));
            Reference.assertAlike(
                    rig.runMerged(op, example.arguments(), jobs, stored)
                            .getLast()
                            .get(),
                    rig.run(op, example.arguments(), jobs.getLast().toArray(Tensor[]::new)),
                    exact ? 0 : 1000,
                    true);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "take | axis=1 | 2 5 3, 4",
                "take_along_axis | | 3 5, 3 2",
                "segment_sum | | 3000, 5",
                "lu_solve | | 2 40 40, 2 40, 40"
            })
    void aWildIndexFailsOnlyItsOwnJob(String line) {
        Example example = Example.parse(line);
        List<Long> wild = List.of(Long.MIN_VALUE, Long.MAX_VALUE, 1L << 32, -3001L, 3001L);
        List<List<Tensor>> jobs = Stream.generate(() -> example.inputs(random, DType.FLOAT32))
                .limit(wild.size() + 1L)
                .toList();
        for (int job = 0; job < wild.size(); job++) {
            Elements.putInteger(jobs.get(job).get(1).data(), DType.INT64, 1, wild.get(job));
        }
        String op = example.operation().name();

        List<Supplier<List<Tensor>>> merged = rig.runMerged(op, example.arguments(), jobs);

        for (int job = 0; job < wild.size(); job++) {
            assertProblem(
                    merged.get(job)::get,
                    Code.INVALID_ARGUMENT,
                    example.operation().inputs().get(1));
        }
        Reference.assertAlike(
                merged.getLast().get(),
                rig.run(op, example.arguments(), jobs.getLast().toArray(Tensor[]::new)),
                1000,
                true);
    }

    /** A program that runs again and again may be queued in another way, such as a CUDA graph. */
    @ForEachExample
    void aProgramThatRunsAgainReadsItsNewInputs(Example example) {
        Map<Plan, Program> programs = new HashMap<>();
        String op = example.operation().name();
        for (int count : new int[] {2, 2, 1, 2}) {
            List<List<Tensor>> jobs = Stream.generate(() -> example.inputs(random, DType.FLOAT64))
                    .limit(count)
                    .toList();
            rig.programs = rig::compiled;
            List<Tensor> fresh =
                    rig.runMerged(op, example.arguments(), jobs).getLast().get();
            rig.programs = plan -> programs.computeIfAbsent(plan, rig::compiled);

            Reference.assertAlike(
                    rig.runMerged(op, example.arguments(), jobs).getLast().get(), fresh, 0, true);
        }
    }

    /** Checks that programs that a subclass makes in its own way give the usual bits, also to the second of two merged jobs. */
    protected final void assertSameBits(Example example, List<DType> dtypes, BiFunction<Device, Plan, Program> other) {
        String op = example.operation().name();
        for (DType dtype : example.takenOf(dtypes)) {
            List<List<Tensor>> jobs = List.of(example.inputs(random, dtype), example.inputs(random, dtype));
            rig.programs = rig::compiled;
            List<Tensor> usual =
                    rig.runMerged(op, example.arguments(), jobs).getLast().get();
            rig.programs = plan -> other.apply(rig.device, plan);

            Reference.assertAlike(
                    rig.runMerged(op, example.arguments(), jobs).getLast().get(), usual, 0, true);
        }
    }

    /** Checks this back end against another, for a subclass that has one to trust. */
    protected final void assertAgrees(Example example, Backend trusted) {
        try (LaneRig other = new LaneRig(trusted)) {
            for (DType dtype : example.takenOf(List.of(DType.FLOAT32, DType.COMPLEX128))) {
                Tensor[] inputs = example.inputs(random, dtype).toArray(Tensor[]::new);
                String op = example.operation().name();
                // These vectors have no set phase or order, and their error is that of the matrix over the gaps between
                // its values.
                boolean signed = !List.of("eig", "eigvals", "eigh", "svd").contains(op);
                Reference.assertAlike(
                        rig.run(op, example.arguments(), inputs),
                        other.run(op, example.arguments(), inputs),
                        signed ? 1000 : 10_000,
                        signed);
            }
        }
    }
}
