package io.warpline.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Compiler;
import io.warpline.compiler.Joining;
import io.warpline.compiler.Planner;
import io.warpline.compiler.passes.Fuse;
import io.warpline.graph.Graph;
import io.warpline.pipeline.InputType;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Plan;
import io.warpline.plan.PlanPrinter;
import io.warpline.plan.Split;
import io.warpline.tensor.Tensor;
import io.warpline.testing.GpuRewrites;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No pass changes an answer, and neither does merging or splitting. {@code -Dwarpline.graphs} says how many graphs to try. */
public abstract class RandomGraphContract extends OnBackend {
    protected static LongStream seeds() {
        return LongStream.range(0, Long.getLong("warpline.graphs", 40));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyWayToRunAGraphGivesTheSameAnswers(long seed) {
        RandomPipeline random = new RandomPipeline(seed);
        List<Tensor> inputs = random.inputs();
        int stored = (int) (seed % (inputs.size() + 1)) - 1;
        List<InputType> types = LaneRig.typesOf(inputs, stored);
        List<Tensor> others = new ArrayList<>(random.otherInputs());
        if (stored >= 0) {
            others.set(stored, inputs.get(stored));
        }
        List<Tensor> wanted = null;
        for (Map.Entry<String, Compiler> variant : variants(seed).entrySet()) {
            Planner planner = new Planner(variant.getValue());
            BoundPlan bound = planner.plan(random.pipeline(), Map.of("gain", "3"), types);
            BoundPlan neighbour = planner.plan(random.pipeline(), Map.of("gain", "-2"), types);
            Plan plan = bound.plan();
            List<MemorySegment> data = LaneRig.fed(bound, inputs);
            List<Tensor> alone = rig.runMerged(plan, List.of(data)).getFirst().get();
            wanted = wanted == null ? alone : wanted;
            assertThat(neighbour.plan()).isSameAs(plan);
            assertAgree(variant.getKey(), plan, random, alone, wanted);
            assertAgree(
                    variant.getKey() + ", merged",
                    plan,
                    random,
                    rig.runMerged(plan, List.of(LaneRig.fed(neighbour, others), data))
                            .getLast()
                            .get(),
                    wanted);
            for (Split split : plan.splits()) {
                assertAgree(variant.getKey() + ", split", plan, random, rig.runInParts(plan, split, data), wanted);
            }
        }
    }

    /** Checks that a program that a subclass makes in its own way gives the usual bits. */
    protected final void assertSameBits(long seed, BiFunction<Device, Plan, Program> other) {
        RandomPipeline random = new RandomPipeline(seed);
        BoundPlan bound =
                rig.planner.plan(random.pipeline(), Map.of("gain", "0.3"), LaneRig.typesOf(random.inputs(), -1));
        List<List<MemorySegment>> jobs =
                List.of(LaneRig.fed(bound, random.otherInputs()), LaneRig.fed(bound, random.inputs()));
        List<Tensor> usual = rig.runMerged(bound.plan(), jobs).getLast().get();
        rig.programs = plan -> other.apply(rig.device, plan);

        Reference.assertAlike(rig.runMerged(bound.plan(), jobs).getLast().get(), usual, 0, true);
    }

    /** For a back end that fuses kernels only where that gains: one that does wherever it can. */
    protected Joining eagerJoining(long seed) {
        return rig.capabilities.joining();
    }

    /** The first has no pass that it can do without. */
    private Map<String, Compiler> variants(long seed) {
        Compiler all = Compiler.of(rig.capabilities);
        Fuse unfused = new Fuse(all.fuse().costs(), (_, _) -> false, 0);
        Joining usual = all.joining();
        Joining apart = new Joining() {
            @Override
            public Graph join(Graph graph) {
                return usual.leaveApart(graph);
            }
        };
        Map<String, Compiler> variants = new LinkedHashMap<>();
        variants.put("no pass", new Compiler(graph -> graph, all.rewrites(), unfused, apart, Graph::nodes, false));
        variants.put("every pass", all);
        variants.put(
                "not simplified",
                new Compiler(graph -> graph, all.rewrites(), all.fuse(), usual, all.schedule(), false));
        variants.put("not fused", new Compiler(all.simplify(), all.rewrites(), unfused, apart, all.schedule(), false));
        variants.put(
                "not scheduled", new Compiler(all.simplify(), all.rewrites(), all.fuse(), usual, Graph::nodes, false));
        variants.put(
                "small kernels",
                new Compiler(
                        all.simplify(),
                        all.rewrites(),
                        new Fuse(all.fuse().costs(), (_, _) -> false, 6),
                        usual,
                        all.schedule(),
                        false));
        if (!usual.equals(Joining.NONE)) {
            variants.put(
                    "not joined",
                    new Compiler(all.simplify(), all.rewrites(), all.fuse(), apart, all.schedule(), false));
            variants.put(
                    "joined wherever they can be",
                    new Compiler(
                            all.simplify(), all.rewrites(), all.fuse(), eagerJoining(seed), all.schedule(), false));
        }
        variants.put("a GPU's rewrites", Compiler.of(GpuRewrites.before(rig.capabilities)));
        return variants;
    }

    private static void assertAgree(
            String variant, Plan plan, RandomPipeline random, List<Tensor> found, List<Tensor> wanted) {
        int exact = random.exactOutputs();
        try {
            Reference.assertAlike(found.subList(0, exact), wanted.subList(0, exact), 0, true);
            Reference.assertAlike(found.subList(exact, found.size()), wanted.subList(exact, wanted.size()), 1000, true);
        } catch (AssertionError e) {
            throw new AssertionError(variant + ": " + e.getMessage() + "\n" + PlanPrinter.print(plan), e);
        }
    }
}
