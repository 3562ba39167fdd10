package io.warpline.cuda.driver;

import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.warpline.device.DeviceLostException;
import io.warpline.problem.Code;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultClassifierTest implements FaultClassifier.Controls {
    private static final int INVALID_VALUE = 1;
    private static final int OUT_OF_MEMORY = 2;
    private static final int OUT_OF_RESOURCES = 701;
    private static final int UNKNOWN = 999;

    private final Library.Refusal refusal = new Library.Refusal("cublasSgemm returned status 13");
    private int kernelResult;
    private long freeBytes = 1L << 30;
    private Runnable libraries = () -> {};

    @Override
    public void runKernel() {
        Driver.check(kernelResult);
    }

    @Override
    public long freeBytes() {
        return freeBytes;
    }

    @Override
    public void callLibraries() {
        libraries.run();
    }

    /** The last is one that no driver has yet. */
    @ParameterizedTest
    @ValueSource(ints = {4, 46, 100, 102, 214, 220, 304, 700, 709, 719, 802, 806, UNKNOWN, 1234})
    void aResultThatNoCallCanCauseLosesTheDevice(int result) {
        assertThatThrownBy(() -> guard(() -> Driver.check(result)))
                .isInstanceOf(DeviceLostException.class)
                .hasMessageContaining("(" + result + ")");
    }

    @Test
    void whileTheGpuWorksAFailureIsTheJobsOwn() {
        assertThat(catchThrowable(() -> guard(this::refuse))).isSameAs(refusal);
        assertThatThrownBy(() -> guard(() -> Driver.check(OUT_OF_RESOURCES)))
                .isExactlyInstanceOf(IllegalStateException.class);
        assertProblem(() -> guard(() -> Driver.check(OUT_OF_MEMORY)), Code.OVERLOADED);
    }

    @ParameterizedTest
    @ValueSource(ints = {INVALID_VALUE, OUT_OF_MEMORY, UNKNOWN})
    void aGpuThatRunsNoKernelIsLostWhateverItsCode(int result) {
        kernelResult = result;
        assertThatThrownBy(() -> guard(() -> Driver.check(result))).isInstanceOf(DeviceLostException.class);
        assertThatThrownBy(() -> guard(this::refuse))
                .isInstanceOf(DeviceLostException.class)
                .hasMessageContaining(refusal.getMessage());
    }

    @Test
    void aLibraryThatRefusesGoodWorkLosesTheDevice() {
        libraries = this::refuse;
        assertThatThrownBy(() -> guard(this::refuse)).isInstanceOf(DeviceLostException.class);
    }

    @Test
    void aRefusalWhileMemoryIsShortPasses() {
        libraries = () -> Driver.check(OUT_OF_MEMORY);
        assertProblem(() -> guard(this::refuse), Code.OVERLOADED);

        libraries = this::refuse;
        freeBytes = FaultClassifier.MIN_FREE_BYTES - 1;
        assertProblem(() -> guard(this::refuse), Code.OVERLOADED);
    }

    private void refuse() {
        throw refusal;
    }

    private void guard(Runnable call) {
        var _ = new FaultClassifier(this).guard(() -> {
            call.run();
            return true;
        });
    }
}
