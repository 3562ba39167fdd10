package io.warpline.app;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.testing.Bodies;
import io.warpline.testing.RawClient;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is saved comes back whole, whatever happens to the process or its disk. Closing a service kills it. */
class DurabilityIT {
    private static final byte[] SCALE = json(
            "{'inputs': ['x'], 'steps': [{'id': 'y', 'op': 'multiply', 'inputs': {'a': 'x', 'b': {'tensor': 'gain'}}}]}");
    private static final byte[] ONES = json("{'x': [1, 1]}");

    @TempDir
    Path folder;

    @Test
    void whatWasSavedSurvivesAKillInMidUpload() throws IOException {
        byte[] large = Bodies.npy(Tensors.zeros(DType.UINT8, Shape.of(64 << 20)));
        String version;
        String revision;
        try (RunningService service = start("");
                RawClient stalled = new RawClient(service);
                RawClient writing = new RawClient(service)) {
            version = service.put("/v1/tensors/gain", json("[2, 3]"))
                    .has(201)
                    .headers
                    .get("etag");
            revision =
                    service.put("/v1/pipelines/scale", SCALE).has(201).headers.get("etag");
            service.put("/v1/tensors/deleted", json("1")).has(201);
            service.delete("/v1/tensors/deleted").has(204);
            service.post("/v1/ops/abs?store=scratch", ONES).ok();
            stalled.write(RawClient.head("PUT", "/v1/tensors/gain", large.length))
                    .write(Arrays.copyOf(large, 1 << 20));
            writing.write(RawClient.head("PUT", "/v1/tensors/large", large.length))
                    .write(large);
            Awaitility.await()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> tensorFiles() == 2);
            service.process().destroyForcibly();
        }
        try (RunningService service = start("")) {
            Reply reply = service.post("/v1/ops/scale", ONES);
            assertThat(reply.data()).isEqualTo("[2.0,3.0]");
            assertThat('"' + reply.headers.get("warpline-revision") + '"').isEqualTo(revision);
            assertThat(service.get("/v1/tensors/gain").headers).containsEntry("etag", version);
            List<String> names = service.get("/v1/tensors").json().findValuesAsText("tensor");
            assertThat(names).isSubsetOf("gain", "large").hasSize(tensorFiles());
            if (names.contains("large")) {
                assertThat(service.get("/v1/tensors/large").npyData()).hasSize(64 << 20);
            }
            service.assertIdle();
        }
    }

    /** A limit on the size of files fails a write as a full disk does, and needs no privilege. */
    @Test
    void aFullDiskIsAClearProblemAndDamagesNothing() throws Exception {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/prlimit")), "prlimit is not installed");
        try (RunningService service = start("")) {
            service.put("/v1/tensors/gain", json("[2, 3]")).has(201);
            service.put("/v1/pipelines/scale", SCALE).has(201);
            assertThat(service.post("/v1/ops/scale", ONES).data()).isEqualTo("[2.0,3.0]");
            limitFiles(service, "4194304");
            service.put("/v1/tensors/gain", Bodies.npy(Tensors.zeros(DType.UINT8, Shape.of(8 << 20))))
                    .assertProblem(507, "insufficient-storage", "File too large");
            String late = service.submit("/v1/ops/hfft?n=1048576&timeout=4", ONES);
            service.resultOf(late).assertProblem(504, "deadline-exceeded", "timeout");
            limitFiles(service, "4096");
            service.post("/v1/ops/scale", ONES, "Prefer", "respond-async")
                    .assertProblem(507, "insufficient-storage", "WARPLINE_DATA_DIR");
            service.put("/v1/tensors/gain", json("[4, 5]"))
                    .assertProblem(507, "insufficient-storage", "WARPLINE_DATA_DIR");
            service.put("/v1/pipelines/other", SCALE).assertProblem(507, "insufficient-storage", "WARPLINE_DATA_DIR");
            assertThat(service.post("/v1/ops/scale", ONES).data()).isEqualTo("[2.0,3.0]");
            assertThat(tensorFiles()).isEqualTo(1);
            limitFiles(service, "unlimited");
            service.put("/v1/pipelines/other", SCALE).has(201);
        }
        try (RunningService service = start("")) {
            assertThat(service.post("/v1/ops/other", ONES).data()).isEqualTo("[2.0,3.0]");
            try (RunningService second = start("")) {
                assertThat(second.exitCode()).isEqualTo(1);
                assertThat(second.log()).contains("WARPLINE_DATA_DIR", "Another process");
            }
        }
    }

    @Test
    void aPreloadFolderIsServedFromTheStart() throws Exception {
        Path preload = Files.createDirectory(folder.resolve("preload"));
        Files.write(preload.resolve("gain.npy"), Bodies.npy(Tensors.of(DType.FLOAT64, "2", 2, 3)));
        Files.write(preload.resolve("scale.json"), SCALE);
        try (RunningService service = start("WARPLINE_PRELOAD_DIR=" + preload)) {
            assertThat(service.post("/v1/ops/scale", ONES).data()).isEqualTo("[2.0,3.0]");
        }
        Files.writeString(preload.resolve("broken.json"), "{");
        try (RunningService service = start("WARPLINE_PRELOAD_DIR=" + preload)) {
            assertThat(service.exitCode()).isEqualTo(1);
            assertThat(service.log())
                    .contains("WARPLINE_PRELOAD_DIR", "broken.json")
                    .doesNotContain("\tat ");
        }
    }

    private RunningService start(String settings) throws IOException {
        return RunningService.start("256m", "WARPLINE_DATA_DIR=" + folder.resolve("data") + " " + settings);
    }

    private int tensorFiles() {
        return folder.resolve("data/tensors").toFile().list().length;
    }

    private static void limitFiles(RunningService service, String bytes) throws Exception {
        assertThat(new ProcessBuilder(
                                "/usr/bin/prlimit", "--pid=" + service.process().pid(), "--fsize=" + bytes + ":")
                        .start()
                        .waitFor())
                .isZero();
    }
}
