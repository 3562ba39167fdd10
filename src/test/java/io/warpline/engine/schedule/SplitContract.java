package io.warpline.engine.schedule;

import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.warpline.compiler.Planner;
import io.warpline.device.Backend;
import io.warpline.device.Lane;
import io.warpline.device.Program;
import io.warpline.device.Reference;
import io.warpline.engine.Engine;
import io.warpline.engine.FakeDevice;
import io.warpline.engine.executable.ChosenSplit;
import io.warpline.engine.executable.DeviceCapacity;
import io.warpline.engine.executable.Executable;
import io.warpline.engine.executable.Strategy;
import io.warpline.engine.memory.HostMemory;
import io.warpline.engine.memory.Reservation;
import io.warpline.job.JobOptions;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.InputType;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.plan.Split;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Example;
import io.warpline.testing.ForEachExample;
import io.warpline.testing.Tensors;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every way to cut every example gives the whole job's answer, on every back end. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class SplitContract {
    private static final Engine.Lanes LANES = new Engine.Lanes(1, 2);
    private static final int PARTS = 3;

    /** These cut a batch between its matrices, and never inside one. */
    private static final Set<String> OF_WHOLE_MATRICES = Set.of(
            "solve",
            "solve_triangular",
            "lu_solve",
            "inv",
            "lu_factor",
            "det",
            "slogdet",
            "cholesky",
            "qr",
            "eigh",
            "eigvalsh",
            "eig",
            "eigvals",
            "svd",
            "svdvals",
            "pinv",
            "matrix_rank",
            "lstsq",
            "median_filter");

    private Backend backend;
    private Planner planner;
    private HostMemory memory;
    private List<DeviceCapacity> capacities;
    private Scheduler scheduler;

    protected abstract Backend open(Path scratch);

    @BeforeAll
    void start(@TempDir Path scratch) {
        backend = open(scratch);
        planner = new Planner(backend.capabilities());
        memory = new HostMemory(backend.hostMemory(), 1L << 30, 10);
        capacities = DeviceCapacity.of(backend.devices(), LANES.small());
        scheduler = new Scheduler(backend.devices(), capacities, LANES.large(), FakeDevice.DEAF);
        Stream.of(Lane.Kind.SMALL, Lane.Kind.LARGE, Lane.Kind.LARGE)
                .forEach(kind -> scheduler.startLane(0, kind).join());
    }

    @AfterAll
    void nothingIsHeld() {
        if (scheduler != null) {
            scheduler.close();
            memory.close();
            backend.close();
            assertThat(memory.reservedBytes()).isZero();
            assertThat(backend.devices().getFirst().memory().heldBytes()).isZero();
        }
    }

    @ForEachExample
    void partsGiveTheAnswerOfTheWhole(Example example) {
        if (example.mayStayWhole() || example.shapes().isEmpty() || hasNoAxisToCut(example)) {
            Plan plan = example.plan(planner, DType.FLOAT64).orElseThrow();
            assumeFalse(plan.splits().isEmpty(), "It has no axis to cut");
        }
        List<Tensor> inputs = example.inputs(new Random(1), DType.FLOAT64);
        assertSplitsAgree(example, inputs);
        if (example.operation().inputs().equals(List.of("x"))) {
            assertSplitsAgree(example, List.of(Tensors.columnMajor(inputs.getFirst())));
        }
    }

    /** The examples of these operations leave no axis to cut. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "fftn | axes=1,2 | 5 3 4",
                "rfftn | axes=0,2 | 3 5 4",
                "irfftn | axes=1,2 | 5 3 4",
                "dctn | axes=1,2 | 5 3 4",
                "fftshift | axes=1 | 5 4",
                "ifftshift | axes=0 | 3 5"
            })
    void anAxisThatATransformLeavesAloneIsCut(String line) {
        partsGiveTheAnswerOfTheWhole(Example.parse(line));
    }

    /** Alone, a part of these would be given to another kernel, or another number of threads. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "sum | axis=1 | 700 3000",
                "sum | axis=0 | 3000 40",
                "sum | axis=0,2,3 | 20 3 30 40",
                "var | axis=1 | 3 70000",
                "cumulative_sum | axis=1 | 700 3000",
                "cumulative_sum | axis=0 | 3000 40",
                "segment_sum | axis=1 | 40 9000, 6",
                "sosfilt | | 2 6 -9..-1 sorted, 9 2000000",
                "sparse_matmul | | 90 int32 0..1500 sorted, 1500 int32 0..49, 1500, 50 6",
                "convolve | axes=1 method=direct | 200 700, 1 300"
            })
    void theSizeOfAPartChangesNoBit(String line) {
        Example example = Example.parse(line);
        assertSplitsAgree(example, example.inputs(new Random(1), DType.FLOAT32));
        assertSplitsAgree(example, example.inputs(new Random(1), DType.FLOAT64));
    }

    @Test
    void aFailedItemKeepsItsIndexInTheWholeBatch() {
        Plan plan = planner.plan(
                        Catalogue.find("inv"),
                        Map.of(),
                        List.of(InputType.sent(new TensorType(DType.FLOAT64, Shape.of(7, 1, 1)))))
                .plan();
        Tensor matrices = Tensors.of(DType.FLOAT64, "7 1 1", 1, 0, 1, 1, 1, 1, 0);
        Problem problem =
                assertProblem(() -> run(plan, divide(plan.splits().getFirst()), List.of(matrices)), Code.SINGULAR);
        assertThat(problem.items()).containsExactly(1L, 6L);
    }

    private static boolean hasNoAxisToCut(Example example) {
        String op = example.operation().name();
        int rank = example.shapes().getFirst().rank();
        return switch (op) {
            case "fftn", "ifftn", "rfftn", "irfftn", "dctn", "idctn", "fftshift", "ifftshift" ->
                !example.params().contains("axes=");
            case "cumulative_sum", "cumulative_prod", "segment_sum", "assign" -> rank == 1;
            case "expm" -> true;
            case "histogram" -> !example.params().contains("range=");
            default ->
                OF_WHOLE_MATRICES.contains(op) && example.shapes().stream().allMatch(shape -> shape.rank() <= 2);
        };
    }

    private void assertSplitsAgree(Example example, List<Tensor> given) {
        BoundPlan bound = planner.plan(
                example.operation(),
                Tensors.arguments(example.arguments()),
                given.stream().map(input -> InputType.sent(input.type())).toList());
        Plan plan = bound.plan();
        List<Tensor> inputs =
                bound.feeds().stream().map(feed -> given.get(feed.position())).toList();
        assertThat(plan.splits()).as("the ways to cut %s", example).anyMatch(split -> split.length() > 1);
        List<Tensor> whole = bound.trueLengths().trim(run(plan, null, inputs));
        for (Split split : plan.splits()) {
            if (split.cutsIntoItems()) {
                assertThat(plan.primitives()).hasAtLeastOneElementOfType(Primitive.Fused.class);
            }
            Reference.assertAlike(
                    bound.trueLengths().trim(run(plan, divide(split), inputs)),
                    whole,
                    Reference.isRepeatable(plan) && !split.isFolded() && !split.cutsIntoItems() ? 0 : 1000,
                    true);
        }
    }

    private ChosenSplit divide(Split split) {
        long items = split.length();
        long each = Math.ceilDiv(items, PARTS);
        return new ChosenSplit(
                items,
                each,
                stage(split.part(each)),
                stage(split.part(items % each == 0 ? each : items % each)),
                split.isFolded() ? stage(split.combine(Math.ceilDiv(items, each))) : null);
    }

    private ChosenSplit.Stage stage(Split.Stage pieces) {
        return new ChosenSplit.Stage(pieces, load(pieces.plan()));
    }

    private Executable load(Plan plan) {
        Executable executable = Executable.of(plan, backend.devices(), capacities);
        executable
                .programs()
                .forEach(program -> program.prepare(new Program.Demand("", Program.Readiness.COMPILED, () -> false))
                        .join());
        return executable;
    }

    private List<Tensor> run(Plan plan, ChosenSplit chosen, List<Tensor> inputs) {
        Strategy strategy = new Strategy(load(plan), chosen, Set.of());
        try (Reservation reservation = memory.share(100).admit()) {
            return new Job(
                            strategy,
                            Job.NO_STACK,
                            reservation,
                            List.of(),
                            List.of(),
                            "tenant",
                            JobOptions.DEFAULT,
                            scheduler::submit)
                            .submit(
                                    inputs.stream()
                                            .map(input -> reservation
                                                    .allocate(input.data().byteSize())
                                                    .copyFrom(input.data()))
                                            .toList(),
                                    List.of(),
                                    List.of())
                            .join()
                            .outputs()
                            .stream()
                            .map(output -> new Tensor(output.type(), MemorySegment.ofArray(Tensors.bytes(output))))
                            .toList();
        }
    }
}
