package io.warpline.engine;

import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.device.Backend;
import io.warpline.device.Lane;
import io.warpline.device.Reference;
import io.warpline.ops.Catalogue;
import io.warpline.ops.InputType;
import io.warpline.ops.JobOptions;
import io.warpline.ops.Plan;
import io.warpline.ops.Planner;
import io.warpline.ops.Split;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Example;
import io.warpline.testing.Tensors;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every way to cut every example gives the whole job's answer, on every back end. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class SplitContract {
    private static final Engine.Lanes LANES = new Engine.Lanes(1, 2);
    private static final int PARTS = 3;

    private Backend backend;
    private Planner planner;
    private HostMemory memory;
    private List<Room> rooms;
    private Scheduler scheduler;

    protected abstract Backend open(Path scratch);

    @BeforeAll
    void start(@TempDir Path scratch) {
        backend = open(scratch);
        planner = new Planner(backend.capabilities());
        memory = new HostMemory(backend.hostMemory(), 1L << 30, 10);
        rooms = Room.of(backend.devices(), LANES);
        Dispatcher dispatcher = new Dispatcher(backend.devices(), rooms, LANES.large(), FakeDevice.DEAF);
        scheduler = new Scheduler(dispatcher, FakeDevice.DEAF);
        Stream.of(Lane.Kind.SMALL, Lane.Kind.LARGE, Lane.Kind.LARGE)
                .forEach(kind -> scheduler
                        .startLane(dispatcher.stations.getFirst(), kind)
                        .join());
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

    @ParameterizedTest
    @MethodSource("io.warpline.testing.Example#all")
    void partsGiveTheAnswerOfTheWhole(Example example) {
        List<Tensor> inputs = example.inputs(new Random(1), DType.FLOAT64);
        assertSplitsAgree(example, inputs);
        if (example.operation().inputs().equals(List.of("x"))) {
            assertSplitsAgree(example, List.of(Tensors.columnMajor(inputs.getFirst())));
        }
    }

    /** Alone, a part of these would be given to another kernel, or another number of threads. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "sum | axis=1 | 700 3000",
                "sum | axis=0 | 3000 40",
                "var | axis=1 | 3 70000",
                "cumulative_sum | axis=1 | 700 3000",
                "cumulative_sum | axis=0 | 3000 40",
                "segment_sum | axis=1 | 40 9000, 6"
            })
    void theSizeOfAPartChangesNoBit(String line) {
        Example example = Example.parse(line);
        assertSplitsAgree(example, example.inputs(new Random(1), DType.FLOAT32));
    }

    @Test
    void aFailedItemKeepsItsIndexInTheWholeBatch() {
        Plan plan = planner.plan(
                Catalogue.find("inv"),
                Map.of(),
                List.of(InputType.sent(new TensorType(DType.FLOAT64, Shape.of(7, 1, 1)))));
        Tensor matrices = Tensors.of(DType.FLOAT64, "7 1 1", 1, 0, 1, 1, 1, 1, 0);
        Problem problem =
                assertProblem(() -> run(plan, divide(plan.splits().getFirst()), List.of(matrices)), Code.SINGULAR);
        assertThat(problem.items()).containsExactly(1L, 6L);
    }

    private void assertSplitsAgree(Example example, List<Tensor> inputs) {
        Plan plan = planner.plan(
                example.operation(),
                Tensors.arguments(example.arguments()),
                inputs.stream().map(input -> InputType.sent(input.type())).toList());
        List<Tensor> whole = run(plan, null, inputs);
        for (Split split : plan.splits()) {
            Reference.assertAlike(
                    run(plan, divide(split), inputs),
                    whole,
                    Reference.isRepeatable(plan) && !split.isFolded() ? 0 : 1000,
                    true);
        }
    }

    private Division divide(Split split) {
        long items = split.length();
        long each = Math.ceilDiv(items, PARTS);
        return new Division(
                items,
                each,
                stage(split.part(each)),
                stage(split.part(items % each == 0 ? each : items % each)),
                split.isFolded() ? stage(split.merge(Math.ceilDiv(items, each))) : null);
    }

    private Division.Stage stage(Split.Stage pieces) {
        return new Division.Stage(pieces, load(pieces.plan()));
    }

    private Loaded load(Plan plan) {
        Loaded loaded = Loaded.of(plan, backend.devices(), rooms);
        loaded.programs().forEach(program -> program.prepare().join());
        return loaded;
    }

    private List<Tensor> run(Plan plan, Division division, List<Tensor> inputs) {
        Routes.Route route = new Routes.Route(load(plan), division, CompletableFuture.completedFuture(0));
        try (Lease lease = memory.share(100).admit()) {
            return new Job(route, lease, List.of(), "tenant", JobOptions.DEFAULT, scheduler::submit)
                            .submit(
                                    inputs.stream()
                                            .map(input -> lease.allocate(
                                                            input.data().byteSize())
                                                    .copyFrom(input.data()))
                                            .toList(),
                                    List.of())
                            .join()
                            .outputs()
                            .stream()
                            .map(output -> new Tensor(output.type(), MemorySegment.ofArray(Tensors.bytes(output))))
                            .toList();
        }
    }
}
