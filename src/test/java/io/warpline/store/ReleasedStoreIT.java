package io.warpline.store;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.warpline.tensor.DType;
import io.warpline.testing.Postgres;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import io.warpline.testing.Server;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** This build opens whole what each release had stored when it was killed. {@code stores/write.py} shows what that is. */
class ReleasedStoreIT {
    private static final String FORMATS = "io.warpline.store.ReleasedStore#FORMATS";
    private static final String RADAR = "radar";
    private static final String IMAGING = "imaging";
    private static final String SETTINGS = "WARPLINE_DEVICES=cpu WARPLINE_RETENTION=365000d "
            + "WARPLINE_API_KEYS=radar:radar-key-for-tests,imaging:imaging-key-for-tests ";

    @TempDir
    Path folder;

    private RunningService service;
    private JsonNode names;

    @ParameterizedTest
    @FieldSource(FORMATS)
    void aDataFolderOpensWhole(ReleasedStore released) throws Exception {
        released.unpackEmbedded(folder);
        assertWhole("WARPLINE_DATA_DIR=" + folder);
    }

    @ParameterizedTest
    @FieldSource(FORMATS)
    @EnabledIfEnvironmentVariable(named = Postgres.ENABLED, matches = "true")
    void aSharedStoreOpensWhole(ReleasedStore released) throws Exception {
        try (Postgres postgres = new Postgres()) {
            String url = postgres.newDatabase();
            released.unpackShared(url, folder);
            assertWhole("WARPLINE_LEASE=3s WARPLINE_DATABASE_URL=" + url + " WARPLINE_PAYLOADS=" + folder);
        }
    }

    private void assertWhole(String settings) throws IOException {
        names = new ObjectMapper().readTree(folder.resolve("names.json").toFile());
        try (RunningService started = RunningService.start("256m", SETTINGS + settings)) {
            service = started;
            assertTensorsAndPipelines();
            assertEndedJobs();
            assertUnfinishedJobsRun();
            assertIdempotencyKeys();
            assertThat(get(RADAR, "/v1/jobs").json().get("jobs")).hasSize(9);
            assertThat(get(IMAGING, "/v1/jobs").json().get("jobs")).hasSize(2);
            assertTheBooksBalance();
            assertThat(service.log()).doesNotContain("ERROR");
        }
    }

    private void assertTensorsAndPipelines() {
        assertThat(get(RADAR, "/v1/tensors").json().findValuesAsText("tensor")).containsExactly("gain", "matrix");
        assertThat(get(IMAGING, "/v1/tensors").json().findValuesAsText("tensor"))
                .containsExactly("gain");
        assertThat(saved(RADAR, "tensors/gain").npyData())
                .isEqualTo(Tensors.bytes(Tensors.of(DType.FLOAT64, "2", 5, 7)));
        assertThat(saved(IMAGING, "tensors/gain").npyData())
                .isEqualTo(Tensors.bytes(Tensors.of(DType.FLOAT64, "2", 10, 100)));
        Reply matrix = saved(RADAR, "tensors/matrix");
        assertThat(matrix.text()).contains("'<i2'", "'fortran_order': True", "(2, 3");
        assertThat(matrix.npyData()).isEqualTo(Tensors.bytes(Tensors.of(DType.INT16, "6", 1, 4, 2, 5, 3, 6)));
        assertThat(saved(RADAR, "pipelines/apply").json().at("/steps/0/op").asText())
                .isEqualTo("multiply");
        assertThat(saved(IMAGING, "pipelines/apply").json().at("/steps/0/op").asText())
                .isEqualTo("add");
        assertThat(post(RADAR, "apply", "{'x': [1, 2]}").data()).isEqualTo("[5.0,14.0]");
        assertThat(post(IMAGING, "apply", "{'x': [1, 2]}").data()).isEqualTo("[11.0,102.0]");
    }

    private void assertEndedJobs() {
        assertThat(result(RADAR, "succeeded", "succeeded", 1).data()).isEqualTo("[2.0,3.0]");
        assertThat(result(IMAGING, "succeeded-imaging", "succeeded", 1).data()).isEqualTo("[11.0,102.0]");
        assertThat(result(RADAR, "succeeded-large", "succeeded", 1).npyData()).isEqualTo(large(x -> -(double) x));
        Reply failed = result(RADAR, "failed", "failed", 1).assertProblem(422, "singular", "singular");
        assertThat(failed.json().get("items")).hasToString("[1]");
        result(RADAR, "cancelled", "cancelled", 0).assertProblem(409, "conflict", "cancelled");
        get(IMAGING, names.get("succeeded").asText()).has(404);
    }

    private void assertUnfinishedJobsRun() {
        assertThat(result(RADAR, "running", "succeeded", 2).data()).isEqualTo("6.0");
        assertThat(result(RADAR, "running-large", "succeeded", 2).npyData())
                .isEqualTo(Tensors.bytes(Tensors.of(DType.FLOAT64, "1", 247_500)));
        // The pipeline subtracted then, and its tensor was [2, 3].
        assertThat(result(RADAR, "queued-old-versions", "succeeded", 1).data()).isEqualTo("[-1.0,-2.0]");
        assertThat(result(RADAR, "queued-deleted-tensor", "succeeded", 1).data())
                .isEqualTo("42.0");
        assertThat(result(RADAR, "queued-large", "succeeded", 1).npyData()).isEqualTo(large(x -> x * x));
        assertThat(result(IMAGING, "queued-imaging", "succeeded", 1).data()).isEqualTo("[13.0,104.0]");
    }

    private void assertIdempotencyKeys() {
        assertThat(resend("succeeded", "solve", "{'a': [[3, 1], [1, 2]], 'b': [9, 8]}").headers)
                .containsEntry("location", names.get("succeeded").asText());
        assertThat(resend("queued-old-versions", "apply", "{'x': [1, 1]}").headers)
                .containsEntry("location", names.get("queued-old-versions").asText());
        resend("running", "sum", "{'x': [9]}").assertProblem(422, "key-reused", "another");
    }

    /** Deleting every job gives back exactly the bytes and the files that the release had booked for it. */
    private void assertTheBooksBalance() {
        await().atMost(Server.PATIENCE).until(() -> service.metric("warpline_async_retained_bytes") > 0);
        for (String tenant : List.of(RADAR, IMAGING)) {
            for (JsonNode job : get(tenant, "/v1/jobs").json().get("jobs")) {
                service.send(service.request("/v1/jobs/" + job.get("id").asText())
                                .header("Authorization", bearer(tenant))
                                .DELETE())
                        .has(204);
            }
        }
        await().atMost(Server.PATIENCE).untilAsserted(() -> {
            assertThat(service.metric("warpline_async_retained_bytes")).isZero();
            assertThat(service.metric("warpline_async_queued_bytes")).isZero();
            assertThat(folder.resolve("jobs")).isEmptyDirectory();
        });
    }

    private Reply saved(String tenant, String path) {
        Reply reply = get(tenant, "/v1/" + path).ok();
        assertThat(reply.headers)
                .containsEntry("etag", names.get(tenant + "/" + path).asText());
        return reply;
    }

    private Reply result(String tenant, String name, String state, int attempts) {
        String job = names.get(name).asText();
        JsonNode status = get(tenant, job + "?wait=80").ok().json();
        assertThat(status.get("state").asText()).as(name).isEqualTo(state);
        assertThat(status.get("attempts").asInt()).as(name).isEqualTo(attempts);
        return get(tenant, job + "/result");
    }

    private Reply resend(String key, String op, String body) {
        return service.post(
                "/v1/ops/" + op,
                json(body),
                "Authorization",
                bearer(RADAR),
                "Prefer",
                "respond-async",
                "Idempotency-Key",
                key);
    }

    private Reply post(String tenant, String op, String body) {
        return service.post("/v1/ops/" + op, json(body), "Authorization", bearer(tenant));
    }

    private Reply get(String tenant, String path) {
        return service.send(service.request(path).header("Authorization", bearer(tenant)));
    }

    private static String bearer(String tenant) {
        return "Bearer " + tenant + "-key-for-tests";
    }

    /** A function of the input that was too large for a row. */
    private static byte[] large(IntToDoubleFunction function) {
        return Tensors.bytes(Tensors.of(
                DType.FLOAT64,
                "5000",
                IntStream.range(0, 5000)
                        .map(index -> index % 100)
                        .mapToDouble(function)
                        .toArray()));
    }
}
