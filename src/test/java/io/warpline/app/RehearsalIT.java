package io.warpline.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.testing.RunningService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RehearsalIT {
    private static final byte[] JOB =
            "{\"op\": \"negative\", \"inputs\": {\"x\": [7]}, \"store\": \"x\"}".getBytes(UTF_8);

    @TempDir
    Path temporary;

    private RunningService start(String settings) throws IOException {
        return new RunningService(
                new ProcessBuilder(
                        RunningService.JAVA,
                        "-Xmx512m",
                        "-XX:ActiveProcessorCount=8",
                        "-Djava.io.tmpdir=" + temporary,
                        "-Dquarkus.log.category.\"io.warpline.app\".level=DEBUG",
                        "-jar",
                        RunningService.JAR),
                settings);
    }

    private void assertItEndsWell(RunningService service) throws IOException {
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> service.log().matches("(?s).*(Rehearsed|broke off).*"));
        assertThat(service.log()).containsPattern("Rehearsed [1-9]\\d* rounds");
        try (Stream<Path> left = Files.list(temporary)) {
            assertThat(left).noneMatch(file -> file.toString().contains("warpline-rehearsal"));
        }
    }

    @Test
    void clientsSeeNothingOfIt() throws IOException {
        try (RunningService service = start("")) {
            service.post("/v1/jobs", JOB).ok();

            assertItEndsWell(service);

            assertThat(service.send(service.request("/v1/tensors/x").header("Accept", "application/json"))
                            .ok()
                            .text())
                    .contains("[-7");
            service.get("/v1/tensors/y").has(404);
            assertThat(service.metric("warpline_jobs_total")).isEqualTo(1);
            service.delete("/v1/tensors/x").has(204);
            service.assertIdle();
        }
    }

    @Test
    void itNeedsNoKeyAndLetsNobodyElseIn() throws IOException {
        try (RunningService service = start("WARPLINE_API_KEYS=radar:0123456789abcdef0123456789abcdef")) {
            service.post("/rehearsal/guess", JOB).has(401);
            service.post("/v1/jobs", JOB).has(401);

            assertItEndsWell(service);
        }
    }
}
