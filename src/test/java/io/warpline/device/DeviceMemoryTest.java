package io.warpline.device;

import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.problem.Code;
import io.warpline.testing.FakeMemory;
import org.junit.jupiter.api.Test;

class DeviceMemoryTest {
    private static final long MEBIBYTE = 1 << 20;

    private final DeviceMemory memory = new DeviceMemory(new FakeMemory(Long.MAX_VALUE), 64 * MEBIBYTE);

    @Test
    void scratchThatCouldNeverFitIsNoPassingCondition() {
        try (Block lane = memory.keep(8 * MEBIBYTE);
                Block frame = memory.take(32 * MEBIBYTE)) {
            assertThat(lane.sizeBytes() + frame.sizeBytes()).isEqualTo(40 * MEBIBYTE);

            assertProblem(() -> memory.takeScratch(28 * MEBIBYTE, frame.sizeBytes()), Code.TOO_LARGE, "scratch");
        }
    }

    @Test
    void scratchThatOthersAreInTheWayOfIsOne() {
        try (Block others = memory.take(48 * MEBIBYTE)) {
            assertProblem(() -> memory.takeScratch(others.sizeBytes(), 0), Code.OVERLOADED);
        }

        memory.takeScratch(48 * MEBIBYTE, 0).close();
    }
}
