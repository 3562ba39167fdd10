package io.warpline.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.cpu.CpuBackend;
import io.warpline.pipeline.InputType;
import io.warpline.plan.BoundPlan;
import io.warpline.plan.Plan;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Programs;
import io.warpline.testing.Tensors;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A map that is compiled for its layout gives the CPU's bits: alone, merged, in slices, and before it is compiled. */
public abstract class LargeMapContract extends OnBackend {
    private static final int SLICES = 7;

    protected abstract Program interpreted(Device device, Plan plan);

    /** Each has the steps and the shapes of its inputs. Odd lengths leave a second job's packs unaligned. */
    public static List<String> layouts() {
        return List.of(
                "r = maximum(x, y) | 524301, 524301",
                "r = maximum(x, y) | 1024 528, 1024 1",
                "r = maximum(x, y) | 174771 3, 3",
                "v = index(x) key=::-1,1::2; r = maximum(v, y) | 1025 1030, 1025 515",
                "v = matrix_transpose(x); r = maximum(v, y) | 301 257, 257 301",
                "v = matrix_transpose(x); r = maximum(v, y) | 2 12001 3, 12001",
                "v = matrix_transpose(x); r = maximum(v, y) | 9 9001, 9001 9",
                "v = matrix_transpose(x); r = maximum(v, y) | 4001 17, 1",
                "v = matrix_transpose(x); r = maximum(v, y) | 101 18 43, 43 1",
                "v = permute_dims(x) axes=2,1,0; w = roll(y) shift=1 axis=0; r = maximum(v, w) | 13 75 70, 70 75 13");
    }

    public static BoundPlan planOf(Planner planner, String layout, DType dtype) {
        return planner.plan(
                Programs.parse(layout.split("\\|", -1)[0].strip().replace("; ", "\n"), 2),
                Map.of(),
                shapesOf(layout)
                        .map(shape -> InputType.sent(new TensorType(dtype, shape)))
                        .toList());
    }

    private static Stream<Shape> shapesOf(String layout) {
        return Stream.of(layout.split("\\|", -1)[1].split(",")).map(shape -> Tensors.shape(shape.strip()));
    }

    @ParameterizedTest
    @MethodSource("layouts")
    void everyWayOfRunningItGivesTheSameBits(String layout) {
        try (Backend cpu = new CpuBackend(1, 1L << 32, 1L << 30);
                LaneRig plain = new LaneRig(cpu)) {
            for (DType dtype : List.of(DType.UINT8, DType.FLOAT16, DType.FLOAT32, DType.COMPLEX128)) {
                List<Tensor> inputs = shapesOf(layout)
                        .map(shape -> Tensors.random(random, dtype, shape))
                        .toList();
                byte[] wanted = lastOf(plain, layout, inputs, 1);
                for (boolean isCompiled : new boolean[] {true, false}) {
                    rig.programs = isCompiled ? rig::compiled : plan -> interpreted(rig.device, plan);
                    rig.slices = 0;
                    assertThat(Arrays.mismatch(lastOf(rig, layout, inputs, 2), wanted))
                            .as("merged, in %s", dtype)
                            .isNegative();
                    rig.slices = SLICES;
                    assertThat(Arrays.mismatch(lastOf(rig, layout, inputs, 1), wanted))
                            .as("sliced, in %s", dtype)
                            .isNegative();
                }
            }
        }
    }

    /** The earlier jobs have zeros. */
    private static byte[] lastOf(LaneRig lane, String layout, List<Tensor> inputs, int jobs) {
        DType dtype = inputs.getFirst().type().dtype();
        BoundPlan bound = planOf(lane.planner, layout, dtype);
        List<Tensor> zeros =
                shapesOf(layout).map(shape -> Tensors.zeros(dtype, shape)).toList();
        List<List<MemorySegment>> fed = IntStream.rangeClosed(1, jobs)
                .mapToObj(job -> LaneRig.fed(bound, job == jobs ? inputs : zeros))
                .toList();
        return Tensors.bytes(lane.runMerged(bound.plan(), fed).getLast().get().getFirst());
    }
}
