package io.warpline.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.tensor.DType;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Example;
import io.warpline.testing.Tensors;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job gives the same bits on one core as on several, whole, in slices and merged. */
public abstract class CoresContract extends OnBackend {
    @AutoClose
    private final Backend oneCore = open(1);

    protected abstract Backend open(int cores);

    @Override
    protected final Backend open(Path scratch) {
        return open(5);
    }

    /** Each is long enough to be shared. They are in float64, since rounding to float32 would hide the order of a sum. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "subtract | | 700 1, 1 900",
                "sum | | 700001",
                "sum | axis=0 | 90001 7",
                "sum | axis=0 | 700 900",
                "sum | axis=0,2 | 300 3 700",
                "argmax | | 700001",
                "cumulative_sum | axis=1 | 50 5000",
                "cumulative_sum | axis=0 | 200 1500",
                "rfft | | 200 600",
                "topk | k=3 | 100 900",
                "matmul | | 3000 3 4, 3000 4 5",
                "solve | rhs=matrix | 1500 5 5, 1500 5 2"
            })
    void noBitDependsOnTheCores(String line) {
        Example example = Example.parse(line);
        List<Tensor> inputs = example.inputs(random, DType.FLOAT64);
        List<Tensor> other = example.inputs(random, DType.FLOAT64);
        try (LaneRig alone = new LaneRig(oneCore)) {
            byte[] wanted = bitsOfLast(alone, example, List.of(inputs), 0);

            assertThat(bitsOfLast(rig, example, List.of(inputs), 0)).isEqualTo(wanted);
            assertThat(bitsOfLast(rig, example, List.of(inputs), 3)).isEqualTo(wanted);
            assertThat(bitsOfLast(rig, example, List.of(other, inputs), 0)).isEqualTo(wanted);
        }
    }

    private static byte[] bitsOfLast(LaneRig rig, Example example, List<List<Tensor>> jobs, int slices) {
        rig.slices = slices;
        return Tensors.bytes(rig.runMerged(example.operation().name(), example.arguments(), jobs)
                .getLast()
                .get()
                .getFirst());
    }
}
