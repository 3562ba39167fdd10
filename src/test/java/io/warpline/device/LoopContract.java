package io.warpline.device;

import static io.warpline.testing.Problems.assertProblem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.job.LinkedRoutine;
import io.warpline.ops.Routine;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.Pipeline;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Loop;
import io.warpline.plan.Plan;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Programs;
import io.warpline.testing.Tensors;
import io.warpline.wire.json.SavedPipelineReader;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Merged jobs leave a loop each in its own time, and get the bits that they would get alone. */
public abstract class LoopContract extends OnBackend {
    /** A GPU runs the first from the host, and the later ones as CUDA graphs. */
    private static final int LAUNCHES = 3;

    /** Halves n while it is over 1. In each trip x goes through the STEPS, the last of which is y. */
    private static final String HALVING = """
            {"inputs": ["n", "x"], "outputs": [{"name": "n", "from": "halve.n"}, {"name": "x", "from": "halve.x"}],
             "steps": [{"id": "halve", "inputs": {"n": "n", "x": "x"}, "params": {"max_trips": 200},
                        "steps": [{"id": "large", "op": "greater", "inputs": ["n", 1]},
                                  {"id": "half", "op": "divide", "inputs": ["n", 2]}, STEPS],
                        "while": "large", "next": {"n": "half", "x": "y"}}]}""";

    private static final String INCREMENT = """
            {"id": "y", "op": "add", "inputs": ["x", 1]}""";

    /** A GPU knows its graphs by the program. */
    private final Map<Plan, Program> programs = new HashMap<>();

    @AfterEach
    void runWholeAgain() {
        rig.slices = 0;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 33, 256})
    void eachJobKeepsTheValuesThatItLeftWith(int jobs) {
        for (int launch = 0; launch < LAUNCHES; launch++) {
            int[] trips = random.ints(jobs, 0, 21).toArray();
            List<Supplier<List<Tensor>>> results = run(
                    INCREMENT,
                    IntStream.of(trips)
                            .mapToObj(count -> job(count, Tensors.zeros(DType.FLOAT32, Shape.of(1031))))
                            .toList());

            for (int job = 0; job < jobs; job++) {
                assertThat(Tensors.reals(results.get(job).get().getFirst())).containsOnly(1);
                assertThat(Tensors.reals(results.get(job).get().getLast())).containsOnly(trips[job]);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"""
                {"id": "total", "op": "sum", "inputs": ["x"]}, {"id": "s", "op": "sin", "inputs": ["total"]},
                {"id": "y", "op": "subtract", "inputs": ["x", "s"]}""", """
                {"id": "square", "op": "matmul", "inputs": ["x", "x"]}, {"id": "y", "op": "tanh", "inputs": ["square"]}""", """
                {"id": "bins", "op": "rfft", "inputs": ["x"]}, {"id": "y", "op": "irfft", "inputs": ["bins"]}""", """
                {"id": "y", "op": "inv", "inputs": ["x"]}""", """
                {"id": "y", "inputs": {"z": "x"}, "params": {"trips": 3}, "next": {"z": "c"},
                 "steps": [{"id": "t", "op": "matrix_transpose", "inputs": ["z"]}, {"id": "c", "op": "cos", "inputs": ["t"]}]}""", """
                {"id": "inner", "inputs": {"m": "n", "z": "x"}, "params": {"max_trips": 20},
                 "while": "more", "next": {"m": "third", "z": "c"},
                 "steps": [{"id": "more", "op": "greater", "inputs": ["m", 1]},
                           {"id": "third", "op": "divide", "inputs": ["m", 3]}, {"id": "c", "op": "cos", "inputs": ["z"]}]},
                {"id": "y", "op": "negative", "inputs": ["inner.z"]}"""})
    void aJobsBitsDependNeitherOnItsNeighboursNorOnPieces(String steps) {
        List<List<Tensor>> jobs = IntStream.of(5, 0, 9, 1)
                .mapToObj(trips -> job(trips, Tensors.random(random, DType.FLOAT64, Shape.of(8, 8))))
                .toList();
        List<byte[]> alone = jobs.stream()
                .map(job -> bytesOf(run(steps, List.of(job)).getFirst()))
                .toList();

        for (int launch = 0; launch < LAUNCHES; launch++) {
            assertThat(run(steps, jobs)).map(LoopContract::bytesOf).containsExactlyElementsOf(alone);
        }
        rig.slices = 3;
        assertThat(jobs)
                .map(job -> bytesOf(run(steps, List.of(job)).getFirst()))
                .containsExactlyElementsOf(alone);
    }

    @Test
    void onlyTheJobThatPassesTheLimitFails() {
        Tensor x = Tensors.of(DType.FLOAT64, "1", 0);
        for (int launch = 0; launch < LAUNCHES; launch++) {
            List<Supplier<List<Tensor>>> results = run(INCREMENT, List.of(job(201, x), job(200, x)));

            assertProblem(results.getFirst()::get, Code.NO_CONVERGENCE, "max_trips, which is 200");
            assertThat(Tensors.reals(results.getLast().get().getLast())).containsExactly(200);
        }
    }

    /** The second job's matrix is singular in its fourth trip. So would the third job's be, if it had not left. */
    @Test
    void aJobFailsOnlyInItsOwnTrips() {
        String steps = """
                {"id": "inverse", "op": "inv", "inputs": ["x"]}, {"id": "one", "op": "sign", "inputs": ["inverse"]},
                {"id": "y", "op": "subtract", "inputs": ["x", "one"]}""";
        Tensor three = Tensors.of(DType.FLOAT64, "1 1", 3);
        for (int launch = 0; launch < LAUNCHES; launch++) {
            List<Supplier<List<Tensor>>> results =
                    run(steps, List.of(job(9, Tensors.of(DType.FLOAT64, "1 1", 20)), job(7, three), job(3, three)));

            assertThat(Tensors.reals(results.getFirst().get().getLast())).containsExactly(11);
            assertProblem(results.get(1)::get, Code.SINGULAR);
            assertThat(Tensors.reals(results.getLast().get().getLast())).containsExactly(0);
        }
    }

    @Test
    void aProfileHasTheTimeOfEveryInstructionOfALoop() {
        rig.isProfiling = true;
        List<Tensor> job = job(5, Tensors.zeros(DType.FLOAT32, Shape.of(9)));

        assertThat(Tensors.reals(run(INCREMENT, List.of(job)).getFirst().get().getLast()))
                .containsOnly(5);
        assertThat(rig.profiledNanos).allMatch(nanos -> nanos > 0);
    }

    @Test
    void whatNoTripChangesIsComputedOnceAndUpdatesNeedNoCopy() {
        String steps = """
                {"id": "eye", "op": "eye", "inputs": [], "params": {"n_rows": 500}}, {"id": "e", "op": "exp", "inputs": ["eye"]},
                {"id": "square", "op": "matmul", "inputs": ["e", "e"]}, {"id": "y", "op": "add", "inputs": ["x", "square"]}""";

        Loop loop = plan(steps, job(1, Tensors.zeros(DType.FLOAT64, Shape.of(500, 500))))
                .plan()
                .loops()
                .all()
                .getFirst();

        assertThat(loop.test() - loop.first()).as("the condition").isEqualTo(1);
        assertThat(loop.end() - loop.body()).as("the two updates").isEqualTo(2);
    }

    /** Whether kernels are joined or not, each element is updated once in each trip, also where threads share a short last batch. */
    @ParameterizedTest
    @ValueSource(strings = {"1 1", "3 5", "301 257"})
    void updatesThatAReductionReadsAreExact(String shape) {
        assertUpdatesAreExact(shape, this::load);
    }

    protected void assertUpdatesAreExact(String shape, Function<Plan, Program> loading) {
        Pipeline pipeline =
                Programs.repeated("a = add(x, 1)\nb = add(y, a)\nc = sum(b)", Map.of("x", "a", "y", "b", "z", "c"));
        Tensor zeros = Tensors.zeros(DType.FLOAT64, Tensors.shape(shape));
        List<Tensor> inputs = List.of(zeros, zeros, Tensors.zeros(DType.FLOAT64, Shape.of()));
        BoundPlan bound = rig.planner.plan(pipeline, Map.of(), LaneRig.typesOf(inputs, -1));
        Program program = loading.apply(bound.plan());
        rig.programs = _ -> program;

        for (Supplier<List<Tensor>> job :
                rig.runMerged(bound.plan(), Collections.nCopies(2, LaneRig.fed(bound, inputs)))) {
            assertThat(Tensors.reals(job.get().get(0))).containsOnly(100);
            assertThat(Tensors.reals(job.get().get(1))).containsOnly(5050);
            assertThat(Tensors.reals(job.get().get(2)))
                    .containsExactly(5050.0 * (double) zeros.type().shape().elementCount());
        }
    }

    protected Program load(Plan plan) {
        return rig.compiled(plan);
    }

    protected Device device() {
        return rig.device;
    }

    private static List<Tensor> job(int trips, Tensor x) {
        return List.of(Tensors.of(DType.FLOAT64, "1", Math.scalb(1.0, trips)), x);
    }

    private static byte[] bytesOf(Supplier<List<Tensor>> result) {
        return Tensors.bytes(result.get().getLast());
    }

    private BoundPlan plan(String steps, List<Tensor> inputs) {
        Routine pipeline = SavedPipelineReader.read(
                        "halving", HALVING.replace("STEPS", steps).getBytes(UTF_8))
                .link(op -> LinkedRoutine.of(Catalogue.find(op)), "halving", null)
                .routine();
        return rig.planner.plan(pipeline, Map.of(), LaneRig.typesOf(inputs, -1));
    }

    private List<Supplier<List<Tensor>>> run(String steps, List<List<Tensor>> jobs) {
        BoundPlan bound = plan(steps, jobs.getFirst());
        Program program = programs.computeIfAbsent(bound.plan(), this::load);
        rig.programs = _ -> program;
        return rig.runMerged(
                bound.plan(), jobs.stream().map(job -> LaneRig.fed(bound, job)).toList());
    }
}
