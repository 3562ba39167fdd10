package io.warpline.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Capabilities;
import io.warpline.compiler.Joining;
import io.warpline.compiler.Planner;
import io.warpline.pipeline.InputType;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Plan;
import io.warpline.plan.PlanPrinter;
import io.warpline.plan.Primitive;
import io.warpline.plan.Split;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.FusedProgram;
import io.warpline.testing.Programs;
import io.warpline.testing.Tensors;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A fused kernel gives the answers of its members, however its threads share the work, and the same bits alone, merged, in pieces and
 * split. {@code -Dwarpline.mappings} says how many ways to try of each program.
 */
public abstract class FusionContract extends OnBackend {
    private static final Map<String, String> GAIN = Map.of("gain", "0.75");
    private static final String MARGINS = """
            scaled = multiply(x, $gain)
            columns = sum(scaled) axis=0
            rows = sum(scaled) axis=1,2
            return columns, rows""";

    protected abstract Joining anyMapping(long seed);

    static Stream<Arguments> cases() {
        return FusedProgram.all().stream()
                .flatMap(program -> LongStream.range(0, Long.getLong("warpline.mappings", 2))
                        .mapToObj(seed -> Arguments.of(program, seed)));
    }

    @ParameterizedTest(name = "{0}, seed {1}")
    @MethodSource("cases")
    void fusingChangesOnlyRoundings(FusedProgram program, long seed) {
        Random data = new Random(seed);
        DType dtype = seed % 2 == 0 ? DType.FLOAT32 : DType.FLOAT64;
        long batch = List.of(67L, 131L, 72L).get((int) (seed % 3));
        List<Tensor> inputs = program.inputs(data, dtype, batch);
        List<Tensor> others = new ArrayList<>(program.inputs(data, dtype, batch));
        int stored = seed % 4 < 2 ? -1 : inputs.size() - 1;
        if (stored >= 0) {
            others.set(stored, inputs.get(stored));
        }
        List<InputType> types = LaneRig.typesOf(inputs, stored);
        BoundPlan apart =
                rig.planner.draft(program.pipeline(), GAIN, types, _ -> true).plan();
        BoundPlan fused = plannerWith(anyMapping(seed)).plan(program.pipeline(), GAIN, types);
        Plan plan = fused.plan();
        List<MemorySegment> fed = LaneRig.fed(fused, inputs);

        try {
            List<Tensor> alone = run(plan, List.of(fed));
            assertThat(plan.hasFusedKernels()).isTrue();
            Reference.assertAlike(alone, run(apart.plan(), List.of(LaneRig.fed(apart, inputs))), 2000, true);

            int roundings = Reference.isRepeatable(plan) ? 0 : 100;
            Reference.assertAlike(run(plan, List.of(LaneRig.fed(fused, others), fed)), alone, roundings, true);
            for (Split split : plan.splits()) {
                boolean keepsKernels = !split.isFolded() && !split.cutsIntoItems();
                Reference.assertAlike(rig.runInParts(plan, split, fed), alone, keepsKernels ? roundings : 2000, true);
            }
            rig.slices = 3;
            Reference.assertAlike(run(plan, List.of(fed)), alone, roundings, true);
        } catch (AssertionError e) {
            throw new AssertionError(e.getMessage() + "\n" + PlanPrinter.print(plan), e);
        } finally {
            rig.slices = 0;
        }
    }

    /** The blocks of {@link #anyMapping} have room for such a row, but not for its padding. */
    @Test
    void aTransformNeedsNoPadding() {
        fusingChangesOnlyRoundings(new FusedProgram("long rows", List.of(), List.of("N 5625"), "a = ifft(x)"), 0);
    }

    /** Both of the long axes count items, so a row's sum is made of parts, and a float32 would lose the ones in those. */
    @ParameterizedTest
    @ValueSource(longs = {0, 1, 2})
    void partsOfASumAreNotRounded(long seed) {
        Tensor x = Tensors.random(random, DType.FLOAT32, Shape.of(100, 70, 64));
        for (long place = 0; place < x.type().shape().elementCount(); place++) {
            long line = place / 64;
            double large = (line + line / 70) % 2 == 0 ? 1e9 : -1e9;
            Elements.put(x.data(), DType.FLOAT32, place, place % 64 == 0 ? large : 1, 0);
        }
        BoundPlan fused =
                plannerWith(anyMapping(seed)).plan(Programs.parse(MARGINS, 1), GAIN, LaneRig.typesOf(List.of(x), -1));

        List<Tensor> sums = run(fused.plan(), List.of(LaneRig.fed(fused, List.of(x))));

        assertThat(fused.plan().primitives())
                .filteredOn(Primitive.Fused.class::isInstance)
                .hasSize(1);
        assertThat(Tensors.reals(sums.getFirst())).containsOnly(0, 100 * 0.75);
        assertThat(Tensors.reals(sums.getLast())).containsOnly(70 * 63 * 0.75);
    }

    private List<Tensor> run(Plan plan, List<List<MemorySegment>> jobs) {
        return rig.runMerged(plan, jobs).getLast().get();
    }

    private Planner plannerWith(Joining joining) {
        Capabilities own = rig.capabilities;
        return new Planner(
                new Capabilities(own.rewrites(), own.costs(), own.takesMatrices(), own.takesSides(), joining));
    }
}
