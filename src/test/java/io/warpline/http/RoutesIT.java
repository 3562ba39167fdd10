package io.warpline.http;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.warpline.ops.Operation;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.tensor.DType;
import io.warpline.testing.Bodies;
import io.warpline.testing.RawClient;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoutesIT {
    private static RunningService service;

    @BeforeAll
    static void start() throws IOException {
        service = RunningService.start("256m", "WARPLINE_PRELOAD_DIR=seeds/preload");
    }

    @AfterAll
    static void stop() throws IOException {
        try {
            service.get("/v1/tensors")
                    .json()
                    .findValuesAsText("tensor")
                    .forEach(name -> service.delete("/v1/tensors/" + name).has(204));
            service.assertIdle();
        } finally {
            service.close();
        }
    }

    static List<Path> seeds() throws IOException {
        try (Stream<Path> folders = Files.list(Path.of("seeds"))) {
            return folders.filter(folder -> Files.exists(folder.resolve("job.json")))
                    .sorted()
                    .toList();
        }
    }

    private static List<String> preloadedPipelines() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("seeds/preload"))) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".json"))
                    .map(name -> name.replace(".json", ""))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aSeedGivesNumPysAnswer(Path seed) throws IOException {
        if (Files.exists(seed.resolve("first.json"))) {
            service.post("/v1/jobs", Files.readAllBytes(seed.resolve("first.json")))
                    .ok();
        }
        byte[] document = Files.readAllBytes(seed.resolve("job.json"));
        Map<String, byte[]> parts = new HashMap<>(Map.of("job", document));
        try (DirectoryStream<Path> files = Files.newDirectoryStream(seed, "*.npy")) {
            for (Path file : files) {
                parts.put(file.getFileName().toString().replace(".npy", ""), Files.readAllBytes(file));
            }
        }
        Reply reply = parts.size() == 1
                ? service.post("/v1/jobs", document)
                : service.post(
                        "/v1/jobs", Bodies.form(parts), "Content-Type", Bodies.FORM, "Accept", "application/json");
        JsonNode expected =
                new ObjectMapper().readTree(seed.resolve("expected.json").toFile());
        Comparator<JsonNode> near = (a, b) ->
                a.equals(b) || (a.isNumber() && b.isNumber() && Math.abs(a.asDouble() - b.asDouble()) < 2e-6) ? 0 : 1;
        assertThat(reply.ok().json().get("outputs").equals(near, expected))
                .as(reply.text())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sum?axis=0,2",
                "SUM/?Axis=0&axis=2",
                "sum?axis=(0,+2)",
                "sum?axis=%5B-3,-1%5D&priority=9&timeout=30&"
            })
    void aQueryIsReadAsClientsWriteIt(String call) {
        assertThat(service.post("/v1/ops/" + call, json("{'x': [[[1, 2], [3, 4]]]}"))
                        .data())
                .isEqualTo("[3.0,7.0]");
    }

    @Test
    void theCatalogueAndOpenApiListEveryOperation() throws IOException {
        List<String> names = Catalogue.OPERATIONS.stream().map(Operation::name).toList();
        assertThat(service.get("/v1/ops")
                        .ok()
                        .json()
                        .get("ops")
                        .valueStream()
                        .map(op -> op.get("name").asText()))
                .containsExactlyElementsOf(Stream.concat(names.stream(), preloadedPipelines().stream())
                        .toList());
        assertThat(service.get("/v1/ops/FFT")
                        .ok()
                        .json()
                        .at("/params/2/default")
                        .asText())
                .isEqualTo("backward");

        JsonNode api = service.get("/q/openapi?format=json").ok().json();
        names.forEach(name -> assertThat(api.get("paths")
                        .get("/v1/ops/" + name)
                        .at("/post/operationId")
                        .asText())
                .isEqualTo(name));
        assertThat(api.get("paths").fieldNames())
                .toIterable()
                .contains("/v1/jobs", "/v1/devices", "/v1/ops", "/v1/prepared", "/v1/kept");
        Stream.of("/v1/tensors/{name}", "/v1/pipelines/{name}")
                .forEach(path -> assertThat(api.get("paths").get(path).fieldNames())
                        .toIterable()
                        .contains("get", "put", "delete"));
        assertThat(api.at("/components/schemas/Dtype/enum")).hasSize(DType.ALL.size());
        api.findValuesAsText("$ref")
                .forEach(reference -> assertThat(api.at(reference.substring(1)).isObject())
                        .as(reference)
                        .isTrue());
    }

    @Test
    void devicesAndProbesAreHealthy() {
        JsonNode device = service.get("/v1/devices").ok().json().at("/devices/0");
        assertThat(device.get("healthy").asBoolean()).isTrue();
        assertThat(service.metric("warpline_device_info", device.get("uuid").asText()))
                .isEqualTo(1);
        assertThat(service.get("/q/health/live").ok().text())
                .contains(device.get("id").asText());
        assertThat(service.get("/q/health/ready").ok().text())
                .contains(device.get("id").asText());
    }

    @Test
    void everyRefusalIsAProblem() throws IOException {
        byte[] body = json("{'x': 1}");
        service.get("/v1/nothing").assertProblem(404, "not-found", "/q/openapi");
        service.get("/v1/ops/ftt").assertProblem(404, "not-found", "'fft'");
        service.delete("/v1/jobs").assertProblem(405, "method-not-allowed", "POST");
        service.send(service.request("/v1/ops/sum").PUT(HttpRequest.BodyPublishers.ofByteArray(body)))
                .assertProblem(405, "method-not-allowed", "PUT");
        service.send(service.request("/v1/devices").header("Accept", "text/csv"))
                .assertProblem(406, "unsupported-format", "json");
        service.post("/v1/ops/sum", body, "Accept", "text/csv")
                .assertProblem(406, "unsupported-format", "application/x-npz");
        service.post("/v1/ops/sum", body, "Content-Encoding", "br").assertProblem(415, "unsupported-format", "gzip");
        service.post("/v1/jobs", Bodies.npy(Tensors.of(DType.INT8, "")))
                .assertProblem(415, "unsupported-format", "/v1/ops/");
        try (RawClient client = new RawClient(service)) {
            client.post("/v1/ops/sum?axis=%zz", body).read().assertProblem(400, "malformed", "escape");
            client.post("/v1/%zz", body).read().assertProblem(400, "malformed", "escape");
        }
    }

    @Test
    void metricsTellOutcomesApartAndKeepClientsTextOut() {
        Supplier<double[]> counts = () -> new double[] {
            service.metric("warpline_jobs_total", "op=\"solve\"", "\"succeeded\"", "tenant=\"default\""),
            service.metric("warpline_jobs_total", "op=\"solve\"", "\"failed\""),
            service.metric("warpline_jobs_total", "\"rejected\""),
            service.metric("warpline_job_duration_seconds_bucket", "op=\"solve\"", "+Inf"),
            service.metric("warpline_job_phase_seconds_bucket", "\"compute\"", "+Inf"),
            service.metric("warpline_batch_jobs_bucket", "le=\"1.0\""),
            service.metric("warpline_transfer_bytes_total", "\"upload\"")
        };
        // An operation's histogram begins with its first job.
        service.post("/v1/ops/solve", json("{'a': [[2]], 'b': [1]}")).ok();
        double[] before = counts.get();
        service.post("/v1/ops/solve", json("{'a': [[2]], 'b': [1]}")).ok();
        service.post("/v1/ops/solve", json("{'a': [[0]], 'b': [1]}")).assertProblem(422, "singular", "");
        service.post("/v1/ops/unheard-of", json("{}")).assertProblem(404, "not-found", "");
        double[] after = counts.get();
        assertThat(IntStream.range(0, after.length)
                        .mapToDouble(index -> after[index] - before[index])
                        .toArray())
                .containsExactly(1, 1, 1, 2, 1, 2, 32);
        assertThat(service.metric("warpline_device_busy_seconds_total")).isPositive();
        assertThat(service.get("/q/metrics").text()).contains("op=\"other\"").doesNotContain("unheard");
    }

    @Test
    void aPipelineThatIsTooLargeIsRefusedByItsLength() throws IOException {
        try (RawClient client = new RawClient(service)) {
            client.write(RawClient.head("PUT", "/v1/pipelines/large", 9 << 20))
                    .read()
                    .assertProblem(413, "too-large", "8.000 MiB");
        }
    }
}
