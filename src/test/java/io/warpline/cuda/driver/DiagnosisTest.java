package io.warpline.cuda.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Set;
import java.util.function.ToLongFunction;
import jcuda.driver.CUresult;
import org.junit.jupiter.api.Test;

class DiagnosisTest {
    private static final Set<String> CUDA_12 =
            Set.of("libcublas.so.12", "libcufft.so.11", "libcusolver.so.11", "libnvrtc.so.12");
    private static final Set<String> CUDA_13 =
            Set.of("libcublas.so.13", "libcufft.so.12", "libcusolver.so.12", "libnvrtc.so.13");

    @Test
    void choosesTheNewestReleaseThatTheDriverRuns() {
        assertThat(Diagnosis.choose(13000, _ -> true, _ -> 1)).isEqualTo(Diagnosis.Release.CUDA_13);
        assertThat(Diagnosis.choose(12040, _ -> true, _ -> 1)).isEqualTo(Diagnosis.Release.CUDA_12);
        assertThat(Diagnosis.choose(13000, CUDA_12::contains, _ -> 1)).isEqualTo(Diagnosis.Release.CUDA_12);
    }

    @Test
    void anOlderReleaseWinsIfItIsWholeAndServesMoreCards() {
        ToLongFunction<Diagnosis.Release> cards = release -> release == Diagnosis.Release.CUDA_12 ? 2 : 1;
        assertThat(Diagnosis.choose(13000, _ -> true, cards)).isEqualTo(Diagnosis.Release.CUDA_12);
        assertThat(Diagnosis.choose(13000, name -> !name.equals("libcufft.so.11"), cards))
                .isEqualTo(Diagnosis.Release.CUDA_13);
    }

    @Test
    void noDriver() {
        assertThatThrownBy(() -> Diagnosis.requireDriver(null, false))
                .hasMessageContainingAll("No NVIDIA driver", "Install driver 525");
    }

    @Test
    void aDriverTooOld() {
        assertThatThrownBy(() -> Diagnosis.choose(12040, CUDA_13::contains, _ -> 1))
                .hasMessageContainingAll("too old", "12.4", "Install driver 580");
        assertThatThrownBy(() -> Diagnosis.choose(11080, _ -> false, _ -> 0))
                .hasMessageContainingAll("too old", "11.8", "Install driver 525");
    }

    @Test
    void aMissingLibrary() {
        assertThatThrownBy(() ->
                        Diagnosis.choose(13000, name -> CUDA_13.contains(name) && !name.contains("cufft"), _ -> 1))
                .hasMessageContainingAll("libcufft.so.12", "LD_LIBRARY_PATH")
                .hasMessageNotContaining("cublas");
    }

    @Test
    void aContainerWithoutGpuAccess() {
        var seesNone = new Diagnosis.DriverReport(13000, CUresult.CUDA_ERROR_NO_DEVICE);
        assertThatThrownBy(() -> Diagnosis.requireDriver(null, true)).hasMessageContaining("--gpus all");
        assertThatThrownBy(() -> Diagnosis.requireDriver(seesNone, true)).hasMessageContaining("--gpus all");
        assertThatThrownBy(() -> Diagnosis.requireDriver(seesNone, false)).hasMessageContaining("sees no GPU");
    }
}
