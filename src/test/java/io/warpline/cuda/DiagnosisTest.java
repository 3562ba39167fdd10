package io.warpline.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Set;
import jcuda.driver.CUresult;
import org.junit.jupiter.api.Test;

class DiagnosisTest {
    private static final Set<String> CUDA_12 =
            Set.of("libcublas.so.12", "libcufft.so.11", "libcusolver.so.11", "libnvrtc.so.12");
    private static final Set<String> CUDA_13 =
            Set.of("libcublas.so.13", "libcufft.so.12", "libcusolver.so.12", "libnvrtc.so.13");

    @Test
    void choosesTheNewestReleaseThatTheDriverRuns() {
        assertThat(Diagnosis.choose(driver(13000), false, _ -> true)).isEqualTo(Diagnosis.Release.CUDA_13);
        assertThat(Diagnosis.choose(driver(12040), false, _ -> true)).isEqualTo(Diagnosis.Release.CUDA_12);
        assertThat(Diagnosis.choose(driver(13000), false, CUDA_12::contains)).isEqualTo(Diagnosis.Release.CUDA_12);
    }

    @Test
    void noDriver() {
        assertThatThrownBy(() -> Diagnosis.choose(null, false, CUDA_13::contains))
                .hasMessageContainingAll("No NVIDIA driver", "Install driver 525");
    }

    @Test
    void aDriverTooOld() {
        assertThatThrownBy(() -> Diagnosis.choose(driver(12040), false, CUDA_13::contains))
                .hasMessageContainingAll("too old", "12.4", "Install driver 580");
        assertThatThrownBy(() -> Diagnosis.choose(driver(11080), false, _ -> false))
                .hasMessageContainingAll("too old", "11.8", "Install driver 525");
    }

    @Test
    void aMissingLibrary() {
        assertThatThrownBy(() -> Diagnosis.choose(
                        driver(13000), true, name -> CUDA_13.contains(name) && !name.contains("cufft")))
                .hasMessageContainingAll("libcufft.so.12", "LD_LIBRARY_PATH")
                .hasMessageNotContaining("cublas");
    }

    @Test
    void aContainerWithoutGpuAccess() {
        var seesNone = new Diagnosis.DriverReport(13000, CUresult.CUDA_ERROR_NO_DEVICE);
        assertThatThrownBy(() -> Diagnosis.choose(null, true, CUDA_13::contains))
                .hasMessageContaining("--gpus all");
        assertThatThrownBy(() -> Diagnosis.choose(seesNone, true, CUDA_13::contains))
                .hasMessageContaining("--gpus all");
        assertThatThrownBy(() -> Diagnosis.choose(seesNone, false, CUDA_13::contains))
                .hasMessageContaining("sees no GPU");
    }

    private static Diagnosis.DriverReport driver(int version) {
        return new Diagnosis.DriverReport(version, CUresult.CUDA_SUCCESS);
    }
}
