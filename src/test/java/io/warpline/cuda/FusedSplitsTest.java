package io.warpline.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.device.Device;
import io.warpline.engine.FakeDevice;
import io.warpline.engine.executable.ChosenSplit;
import io.warpline.engine.executable.DeviceCapacity;
import io.warpline.engine.executable.Executables;
import io.warpline.plan.Plan;
import io.warpline.plan.Split;
import io.warpline.tensor.DType;
import io.warpline.testing.Cards;
import io.warpline.testing.Example;
import io.warpline.testing.FusedProgram;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a job with fused kernels is cut. */
class FusedSplitsTest {
    private static final Planner PLANNER = new Planner(CudaBackend.capabilitiesOf(Cards.H100));

    @ParameterizedTest
    @ValueSource(strings = {"stft | nperseg=256 | 300 200000, 256", "qr | | 64 100000 8"})
    void aKernelOfElementWiseStepsHidesNoAxis(String line) {
        assertThat(planOf(line).splits()).isNotEmpty().noneMatch(Split::cutsIntoItems);
    }

    @ParameterizedTest
    @MethodSource("io.warpline.testing.FusedProgram#all")
    void everyCutCanBePlanned(FusedProgram program) {
        for (Split split : program.plan(PLANNER, DType.FLOAT32).splits()) {
            assertThat(split.part(1).plan().instructions()).isNotEmpty();
        }
    }

    @Test
    void aJobIsCutIntoItsItemsOnlyIfItFitsInNoOtherWay() {
        Plan plan = planOf("istft | | 300 129 4000");
        assertThat(plan.splits()).isNotEmpty().allMatch(Split::cutsIntoItems);

        assertThat(splitOf(plan, 4, 64L << 30)).isNull();
        assertThat(splitOf(plan, 1, 1L << 30)).isNotNull();
    }

    @Test
    void anAxisOfTheBatchIsCutBeforeOneWithinTheItems() {
        Plan plan = FusedProgram.all().stream()
                .filter(program -> program.name().equals("attention"))
                .findFirst()
                .orElseThrow()
                .plan(PLANNER, DType.FLOAT32, 2_000_000);
        assertThat(plan.splits()).anyMatch(Split::cutsIntoItems);

        assertThat(splitOf(plan, 4, 64L << 30).items()).isEqualTo(2_000_000);
        assertThat(splitOf(plan, 1, 2L << 30).items()).isEqualTo(2_000_000);
    }

    private static Plan planOf(String line) {
        return Example.parse(line).plan(PLANNER, DType.FLOAT64).orElseThrow();
    }

    private static ChosenSplit splitOf(Plan plan, int count, long bytes) {
        List<Device> devices = IntStream.range(0, count)
                .<Device>mapToObj(index -> new FakeDevice("gpu" + index, bytes) {})
                .toList();
        return new Executables(devices, DeviceCapacity.of(devices, 1), 2, FakeDevice.MAX_JOB_TIME)
                .choose(plan, Set.of(), false)
                .split();
    }
}
