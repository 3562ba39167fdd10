package io.warpline.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Bodies;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import io.warpline.testing.Tensors;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Real faults on a real GPU. Some briefly take all its free memory, so these run only with {@code WARPLINE_DEVICES=gpu}. */
@EnabledIfEnvironmentVariable(named = "WARPLINE_DEVICES", matches = "gpu")
class GpuFaultIT {
    private static final int ILLEGAL_ADDRESS = 700;

    @Test
    void anIllegalAccessAnswers503FailsLivenessAndEndsTheProcess() throws Exception {
        try (RunningService service = start();
                ExecutorService clients = Executors.newCachedThreadPool()) {
            CountDownLatch allServed = new CountDownLatch(4);
            var refusals = Stream.of(3, 1000, 1 << 20, 8 << 20)
                    .map(length -> clients.submit(() -> {
                        assertNegates(service.post("/v1/ops/negative", bodyOf(length)), length);
                        allServed.countDown();
                        while (true) {
                            Reply reply = service.post("/v1/ops/negative", bodyOf(length));
                            if (reply.status != 200) {
                                return reply;
                            }
                            assertNegates(reply, length);
                        }
                    }))
                    .toList();
            assertThat(allServed.await(1, TimeUnit.MINUTES)).isTrue();
            order(service, "fault", ILLEGAL_ADDRESS);
            for (var refusal : refusals) {
                refusal.get().assertProblem(503, "unavailable", "device has failed");
            }
            assertThat(service.get("/q/health/live").has(503).text()).contains("ILLEGAL_ADDRESS");
            assertThat(service.exitCode()).isEqualTo(70);
        }
    }

    @Test
    void withoutFreeMemoryALargeJobIsRefusedAndTheServiceLives() throws Exception {
        int large = 32 << 20;
        try (RunningService service = start()) {
            assertNegates(service.post("/v1/ops/negative", bodyOf(3)), 3);
            order(service, "hoard", 0);
            service.post("/v1/ops/negative", bodyOf(large)).assertProblem(429, "overloaded", "");
            assertNegates(service.post("/v1/ops/negative", bodyOf(3)), 3);
            order(service, "release", 0);
            assertNegates(service.post("/v1/ops/negative", bodyOf(large)), large);
            service.assertIdle();
        }
    }

    @Test
    void withoutFreeMemoryALibraryThatMustLoadCodeFailsNoJobAndLosesNoDevice() throws Exception {
        byte[] matrix = Bodies.npy(Tensors.zeros(DType.COMPLEX128, Shape.of(300, 300)));
        try (RunningService service = start()) {
            assertNegates(service.post("/v1/ops/negative", bodyOf(3)), 3);
            order(service, "hoard", 0);
            List<String> operations = List.of("fft2", "eigvalsh", "svdvals", "eigvals", "qr");
            for (String operation : operations) {
                Reply reply = service.post("/v1/ops/" + operation, matrix);
                assertThat(reply.status).as(service::log).isIn(200, 429);
            }
            order(service, "release", 0);
            operations.forEach(
                    operation -> service.post("/v1/ops/" + operation, matrix).ok());
            service.assertIdle();
        }
    }

    private static RunningService start() throws Exception {
        Path tests = Path.of(Saboteur.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        return new RunningService(
                new ProcessBuilder(
                        RunningService.JAVA,
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        RunningService.JAR + File.pathSeparator + tests,
                        Saboteur.class.getName()),
                "");
    }

    private static void order(RunningService service, String order, int result) throws IOException {
        service.process().outputWriter().append(order + "\n").flush();
        Awaitility.await()
                .untilAsserted(() -> assertThat(service.log()).contains("Obeyed " + order + " with result " + result));
    }

    private static byte[] bodyOf(int length) {
        return Bodies.npy(filled(length, (byte) 0x41));
    }

    /** Every byte is the same, but for the sign bit of each float. */
    private static void assertNegates(Reply reply, int length) {
        byte[] wanted = Tensors.bytes(filled(length, (byte) 0x41));
        IntStream.range(0, length).forEach(index -> wanted[4 * index + 3] = (byte) 0xc1);
        assertThat(Arrays.mismatch(reply.npyData(), wanted)).isNegative();
    }

    private static Tensor filled(int length, byte value) {
        Tensor tensor = Tensors.zeros(DType.FLOAT32, Shape.of(length));
        tensor.data().fill(value);
        return tensor;
    }
}
