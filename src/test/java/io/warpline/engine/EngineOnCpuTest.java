package io.warpline.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.cpu.CpuBackend;
import io.warpline.engine.memory.HostMemory;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.engine.schedule.Completion;
import io.warpline.engine.schedule.JobProfile;
import io.warpline.job.JobOptions;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.InputType;
import io.warpline.plan.Plan;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Tensors;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a job can ask of the engine, with real arithmetic, on a device so small that the larger batch must be split. */
class EngineOnCpuTest {
    private static final long DEVICE_BYTES = 16 << 20;
    private static final long MANY = 1_500_001;

    private final CpuBackend backend = new CpuBackend(1, 1L << 30, DEVICE_BYTES);
    private final Planner planner = new Planner(backend.capabilities());
    private final HostMemory memory = new HostMemory(backend.hostMemory(), 1L << 30, 10);
    private final Engine engine =
            new Engine(backend.devices(), memory, new Engine.Lanes(1, 2), FakeDevice.MAX_JOB_TIME, FakeDevice.DEAF);
    private final Reservation reservation = memory.share(100).admit();

    @AfterEach
    void nothingIsHeld() {
        reservation.close();
        engine.close();
        assertThat(memory.reservedBytes()).isZero();
        assertThat(engine.loads().getFirst().storedBytes()).isZero();
        backend.close();
    }

    @ParameterizedTest
    @CsvSource({"3, 0, false", "3, 1, false", "1500001, 0, true", "1500001, 1, true"})
    void oneOutputIsKeptAndTheOtherReturned(long rows, int kept, boolean isSplit) {
        Plan plan = plan("topk", "k=1", rows);
        assertThat(engine.estimate(plan, Set.of(kept)).parts() > 1).isEqualTo(isSplit);

        Completion completion = run(plan, Set.of(kept), "");

        assertThat(completion.outputs()).hasSize(1);
        assertThat(completion.kept()).hasSize(1);
        SharedTensor stored = completion.kept().getFirst();
        List<Tensor> outputs = new ArrayList<>(completion.outputs());
        outputs.add(kept, new Tensor(stored.type(), stored.data()));
        assertThat(outputs)
                .extracting(Tensor::type)
                .isEqualTo(plan.outputs().stream().map(Plan.Output::type).toList());
        for (long row : new long[] {0, rows / 2, rows - 1}) {
            assertThat(Tensors.at(outputs.getFirst(), row, 0).re()).isEqualTo((double) (2 * row + 1));
            assertThat(Tensors.at(outputs.getLast(), row, 0).re()).isEqualTo(1);
        }
    }

    @Test
    void theProfileOfASplitJobAddsUpItsPartsAndTimesTheirCombining() {
        Completion completion = run(plan("sum", "axis=0", 2 * MANY + 1), Set.of(), "profile=true");

        JobProfile profile = completion.profile();
        assertThat(profile.parts()).isGreaterThan(1);
        assertThat(profile.stages().getLast().combines()).isTrue();
        assertThat(profile.stages().stream().mapToLong(JobProfile.Stage::runs).sum())
                .isEqualTo(profile.parts() + 1);
        List<Long> nanos = profile.stages().stream()
                .flatMap(stage ->
                        IntStream.range(0, stage.plan().instructions().size()).mapToObj(stage.times()::nanosOf))
                .toList();
        assertThat(nanos).allMatch(taken -> taken > 0);
        assertThat(nanos.stream().reduce(0L, Long::sum))
                .isLessThanOrEqualTo(completion.timings().computeNanos());
    }

    @Test
    void anEstimateCountsTheLargestPartAndTheTimeOfAll() {
        Estimate fitting = engine.estimate(plan("exp", "", MANY / 10), Set.of());
        Estimate split = engine.estimate(plan("exp", "", MANY), Set.of());

        assertThat(fitting.parts()).isEqualTo(1);
        assertThat(fitting.deviceBytes()).isBetween(MANY / 10 * 8, DEVICE_BYTES);
        assertThat(fitting.instructionSeconds()).singleElement().matches(seconds -> seconds <= fitting.seconds());
        assertThat(split.parts()).isGreaterThan(1);
        assertThat(split.deviceBytes()).isBetween(MANY * 8 / split.parts(), DEVICE_BYTES);
        assertThat(split.seconds() / fitting.seconds()).isBetween(9.0, 11.0);
    }

    @Test
    void onlyAPlanThatHasBeenAdmittedCountsAsLoaded() {
        Plan plan = plan("exp", "", 3);
        var _ = engine.estimate(plan, Set.of());
        assertThat(isLoaded(plan, Set.of())).isFalse();
        assertThat(memory.reservedBytes()).isZero();

        var _ = run(plan, Set.of(), "");
        assertThat(isLoaded(plan, Set.of())).isTrue();
        assertThat(isLoaded(plan, Set.of(0))).isFalse();
    }

    @Test
    void aPlanThatIsHeavierThanTheWholeCacheRunsAndStaysLoaded() {
        Plan light = plan("sum", "", 3);
        Plan heavy = new Plan(
                new Plan.Contents(
                        light.buffers(), light.inputs(), light.instructions(), light.outputs(), light.checks()),
                List::of,
                1_000_000);

        assertThat(Tensors.reals(run(heavy, Set.of(), "").outputs().getFirst())).containsExactly(15);
        assertThat(isLoaded(heavy, Set.of())).isTrue();
    }

    private boolean isLoaded(Plan plan, Set<Integer> kept) {
        return engine.admitIfLoaded(
                        plan, new Engine.Outputs(kept, List.of()), reservation, "tenant", JobOptions.DEFAULT)
                != null;
    }

    private Plan plan(String op, String arguments, long rows) {
        return planner.plan(
                        Catalogue.find(op),
                        Tensors.arguments(arguments),
                        List.of(InputType.sent(new TensorType(DType.FLOAT32, Shape.of(rows, 2)))))
                .plan();
    }

    /** The input counts up from 0. */
    private Completion run(Plan plan, Set<Integer> kept, String options) {
        MemorySegment input = reservation.allocate(plan.uploads().getFirst().sizeBytes());
        for (int index = 0; index < input.byteSize() / Float.BYTES; index++) {
            input.setAtIndex(ValueLayout.JAVA_FLOAT_UNALIGNED, index, index);
        }
        return engine.admit(
                        plan,
                        new Engine.Outputs(kept, List.of()),
                        reservation,
                        "tenant",
                        JobOptions.from(Tensors.arguments(options)))
                .submit(List.of(input), List.of(), List.of())
                .join();
    }
}
