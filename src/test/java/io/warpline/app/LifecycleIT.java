package io.warpline.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.testing.Bodies;
import io.warpline.testing.RawClient;
import io.warpline.testing.RunningService;
import io.warpline.testing.Tensors;
import java.io.IOException;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LifecycleIT {
    private static final byte[] JOB = Bodies.json("{'x': [1, 2]}");

    @Test
    void withoutAGpuAutoSaysSoAndRunsOnTheCpu() throws IOException {
        try (RunningService service = RunningService.start("256m", "WARPLINE_DEVICES=auto CUDA_VISIBLE_DEVICES=-1")) {
            assertThat(service.post("/v1/ops/sum", JOB).ok().headers).containsEntry("warpline-device", "cpu");
            assertThat(service.log()).containsPattern("WARN +No GPU is usable, so jobs will run on the CPU. \\w+");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "WARPLINE_DEVICES=gpu CUDA_VISIBLE_DEVICES=-1, NVIDIA",
        "WARPLINE_DEVICES=tpu, 'Use auto, gpu, cpu'",
        "WARPLINE_DEVICE_MEMORY=lots, WARPLINE_DEVICE_MEMORY",
        "WARPLINE_SMALL_LANES=0, WARPLINE_SMALL_LANES"
    })
    void whatCannotWorkExitsWithItsReason(String settings, String reason) throws Exception {
        try (RunningService service = RunningService.start("256m", settings)) {
            assertThat(service.exitCode()).isEqualTo(1);
            assertThat(service.log()).contains("Warpline cannot start.", reason).doesNotContain("\tat ");
        }
    }

    @Test
    void aDeviceNamedTwiceIsTwoDevicesThatShareALargeBatch() throws IOException {
        try (RunningService service = RunningService.start("256m", "WARPLINE_DEVICES=cpu,CPU")) {
            assertThat(service.get("/v1/devices").json().findValuesAsText("id")).containsExactly("cpu", "cpu#2");
            byte[] batch = Bodies.npy(Tensors.zeros(DType.FLOAT64, Shape.of(4096, 1024)));
            assertThat(service.post("/v1/ops/sum?axis=1", batch).ok().headers)
                    .containsEntry("warpline-device", "cpu,cpu#2");
        }
    }

    @Test
    void stoppingRefusesNewJobsAndFinishesThoseInFlight() throws Exception {
        try (RunningService service = RunningService.start("256m", "WARPLINE_SHUTDOWN_GRACE=10m");
                RawClient client = new RawClient(service)) {
            client.write(RawClient.head("/v1/ops/sum", JOB.length));
            service.awaitJobsInFlight(1);
            service.terminate();
            Awaitility.await().until(() -> service.get("/q/health/ready").status == 503);
            service.get("/q/health/live").ok();
            service.post("/v1/ops/sum", JOB).assertProblem(503, "unavailable", "shutting down");
            service.put("/v1/tensors/late", Bodies.json("[1]")).assertProblem(503, "unavailable", "shutting down");
            assertThat(client.write(JOB).read().data()).isEqualTo("3.0");
            assertThat(service.exitCode()).isZero();
            assertThat(service.log()).contains("stopped").doesNotContain("ERROR");
        }
    }

    @Test
    void stoppingWaitsNoLongerThanTheGracePeriod() throws Exception {
        try (RunningService service = RunningService.start("256m", "WARPLINE_SHUTDOWN_GRACE=1s");
                RawClient client = new RawClient(service)) {
            client.write(RawClient.head("/v1/ops/sum", JOB.length));
            service.awaitJobsInFlight(1);
            service.terminate();
            assertThat(service.exitCode()).isZero();
            assertThat(service.log()).contains("1 jobs did not finish");
        }
    }
}
