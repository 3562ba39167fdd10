package io.warpline.http;

import static io.warpline.testing.Bodies.json;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Bodies;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import io.warpline.testing.Server;
import io.warpline.testing.SlowJobs;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Asynchronous jobs in one process, with the embedded store. Closing a service kills it. */
class AsyncIT {
    private static final byte[] ONES = json("{'x': [1, 1]}");
    private static final String[] ASYNC = {"Prefer", "respond-async"};

    @AutoClose
    static RunningService service;

    @TempDir
    Path folder;

    @BeforeAll
    static void startService() throws IOException {
        service = RunningService.start("256m", "");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 100_000})
    void everyFormatIsStoredAsItCame(int length) {
        Tensor x = Tensors.zeros(DType.INT32, Shape.of(length));
        x.data().set(JAVA_BYTE, 0, (byte) 1);
        byte[] bigEndian = Bodies.join(Bodies.npyHeader(1, Bodies.npyDict(x.type(), '>')), Tensors.bytes(x));
        byte[] inJson = json("{'x': {'dtype': 'int32', 'data': [16777216" + ",0".repeat(length - 1) + "]}}");
        byte[] wanted = service.post("/v1/ops/negative", bigEndian).npyData();
        for (String job : List.of(
                service.submit("/v1/ops/negative", bigEndian),
                service.submit("/v1/ops/negative", inJson, "Accept", "application/x-npy"),
                service.submit(
                        "/v1/ops/negative", Bodies.zip(Map.of("x.npy", bigEndian)), "Accept", "application/x-npy"),
                service.submit(
                        "/v1/jobs",
                        Bodies.form(Map.of("job", json("{'op': 'negative'}"), "x", bigEndian)),
                        "Content-Type",
                        Bodies.FORM))) {
            Reply result = service.resultOf(job);
            assertThat(result.npyData()).isEqualTo(wanted);
            assertThat(result.headers)
                    .containsKeys("warpline-device", "server-timing")
                    .containsEntry("warpline-outputs", "result");
            assertThat(job).endsWith(result.headers.get("warpline-job-id"));
            assertThat(service.send(service.request(job + "/result").header("Accept", "application/json"))
                            .data())
                    .startsWith("[-16777216,0,0");
        }
        service.assertIdle();
    }

    @Test
    void whatCannotRunIsNeverAccepted() {
        service.post("/v1/ops/abs", json("{'x': {'dtype': 'int8', 'data': [1]}}"), ASYNC)
                .assertProblem(400, "invalid-argument", "astype");
        service.post("/v1/ops/sum", json("{'x': {'dtype': 'int8', 'data': [1, 300]}}"), ASYNC)
                .assertProblem(400, "invalid-argument", "300");
        service.post("/v1/ops/absent", ONES, ASYNC).assertProblem(404, "not-found", "absent");
        service.post("/v1/ops/abs?store=kept", ONES, ASYNC).assertProblem(400, "invalid-argument", "synchronous");
        service.post("/v1/ops/abs?store=scratch", ONES).ok();
        service.post("/v1/ops/abs", json("{'x': {'tensor': 'scratch'}}"), ASYNC)
                .assertProblem(400, "invalid-argument", "synchronous");
        service.delete("/v1/tensors/scratch").has(204);
        service.post("/v1/ops/abs", ONES, "Prefer", "respond-async", "Idempotency-Key", "k".repeat(1025))
                .assertProblem(400, "invalid-argument", "1024");
        service.post(
                        "/v1/ops/inv",
                        json("{'a': [[0]]}"),
                        "Prefer",
                        "handling=lenient",
                        "Prefer",
                        "WAIT=60; x, Respond-Async")
                .assertProblem(422, "singular", "singular");
        service.get("/v1/jobs/a%00b").assertProblem(404, "not-found", "no job");
        service.get("/v1/jobs/absent/result").assertProblem(404, "not-found", "no job");
        service.get("/v1/jobs/a?wait=soon").assertProblem(400, "invalid-argument", "seconds");
        service.get("/v1/jobs?state=sucess").assertProblem(400, "invalid-argument", "succeeded");
        service.get("/v1/jobs?limt=1").assertProblem(400, "invalid-argument", "'limit'");
        service.get("/v1/jobs?limit=1001").assertProblem(400, "invalid-argument", "1000");
    }

    @Test
    void aKeyNamesItsJobWhateverTheBoundaryAndAfterItsPipelineHasGone() {
        service.put("/v1/pipelines/brief", calling("abs")).has(201);
        byte[] form = Bodies.form(Map.of("x", json("[-1]")));
        String job = service.submit("/v1/ops/brief", form, "Content-Type", Bodies.FORM, "Idempotency-Key", "once");
        service.delete("/v1/pipelines/brief").has(204);
        assertThat(service.submit(
                        "/v1/ops/brief",
                        Bodies.text(new String(form, UTF_8).replace("edge", "rim")),
                        "Content-Type",
                        Bodies.FORM.replace("edge", "rim"),
                        "Idempotency-Key",
                        "once"))
                .isEqualTo(job);
        service.post(
                        "/v1/ops/brief?priority=1",
                        form,
                        "Prefer",
                        "respond-async",
                        "Content-Type",
                        Bodies.FORM,
                        "Idempotency-Key",
                        "once")
                .assertProblem(422, "key-reused", "another");
        service.resultOf(job).ok();
    }

    @Test
    void theListIsPagedNewestFirst() {
        List<String> jobs = IntStream.range(0, 5)
                .mapToObj(_ -> service.submit("/v1/ops/inv", json("{'a': [[0]]}")))
                .toList();
        jobs.forEach(job -> service.resultOf(job).has(422));
        List<String> listed = new ArrayList<>();
        for (String page = "/v1/jobs?state=FAILED&limit=2"; page != null; ) {
            JsonNode listing = service.get(page).ok().json();
            assertThat(listing.get("jobs"))
                    .hasSizeBetween(1, 2)
                    .allMatch(job -> job.at("/error/code").asText().equals("singular"));
            listing.get("jobs")
                    .forEach(job -> listed.add("/v1/jobs/" + job.get("id").asText()));
            page = listing.get("next").textValue();
        }
        assertThat(listed).startsWith(jobs.reversed().toArray(String[]::new)).doesNotHaveDuplicates();
    }

    @Test
    void waitingJobsKeepTheirVersionsThroughAStopAndAKill() throws Exception {
        String held;
        String late;
        try (RunningService first = start("WARPLINE_MAX_JOBS=4 WARPLINE_SHUTDOWN_GRACE=1s")) {
            first.put("/v1/tensors/gain", json("[2, 3]")).has(201);
            first.put(
                            "/v1/pipelines/inner",
                            json(
                                    "{'inputs': ['x'], 'steps': [{'id': 'y', 'op': 'multiply', 'inputs': {'a': 'x', 'b': {'tensor': 'gain'}}}]}"))
                    .has(201);
            first.put("/v1/pipelines/wrapper", calling("inner")).has(201);
            String blocker = first.post("/v1/jobs", SlowJobs.ENDLESS, "Prefer", "respond-async, wait=1")
                    .has(202)
                    .headers
                    .get("location");
            awaitRunning(first, blocker, 1);
            held = first.submit("/v1/ops/wrapper", ONES);
            late = first.submit("/v1/ops/abs?timeout=0.5", ONES);
            String cancelled = first.submit("/v1/ops/abs", ONES);
            var poll = CompletableFuture.supplyAsync(() -> first.stateOf(cancelled + "?wait=600"));
            assertThat(first.stateOf(held + "?wait=0.2")).isEqualTo("queued");
            first.get(held + "/result").assertProblem(409, "conflict", "queued");
            first.delete(cancelled).has(204);
            assertThat(poll.join()).isEqualTo("cancelled");
            first.get(cancelled + "/result").assertProblem(409, "conflict", "cancelled");
            assertThat(first.metric("warpline_jobs_total", "cancelled")).isEqualTo(1);
            first.put("/v1/tensors/gain", json("[5, 5]")).ok();
            first.put("/v1/pipelines/inner", calling("negative")).ok();
            first.delete("/v1/pipelines/wrapper").has(204);
            first.terminate();
            assertThat(first.exitCode()).isZero();
        }
        try (RunningService second = start("WARPLINE_MAX_JOBS=4")) {
            String blocker =
                    "/v1/jobs/" + second.get("/v1/jobs").json().at("/jobs/3/id").asText();
            awaitRunning(second, blocker, 2);
            assertThat(second.log()).doesNotContain("died");
            second.delete(blocker).has(204);
        }
        try (RunningService third = start("")) {
            assertThat(third.resultOf(held).data()).isEqualTo("[2.0,3.0]");
            third.resultOf(late).assertProblem(504, "deadline-exceeded", "timeout");
            await().untilAsserted(() ->
                    assertThat(folder.resolve("tensors").toFile().list()).hasSize(1));
            third.assertIdle();
        }
    }

    @Test
    void aJobFailsAfterTwoDeathsAloneAndTakesNoOtherWithIt() throws Exception {
        String poison;
        String innocent;
        try (RunningService first = start("WARPLINE_LARGE_LANES=1")) {
            poison = first.submit("/v1/jobs", SlowJobs.ENDLESS);
            await().atMost(Server.PATIENCE)
                    .until(() -> first.get("/v1/devices")
                                    .json()
                                    .at("/devices/0/load/running_jobs")
                                    .asInt()
                            == 1);
            innocent = first.submit("/v1/jobs", SlowJobs.ofSize(800));
            awaitRunning(first, innocent, 1);
        }
        for (int attempt = 2; attempt <= 3; attempt++) {
            try (RunningService next = start("")) {
                awaitRunning(next, poison, attempt);
                next.awaitJobsInFlight(1);
                assertThat(next.stateOf(innocent)).isEqualTo("queued");
                next.post("/v1/ops/abs", ONES).has(attempt == 2 ? 200 : 503);
            }
        }
        try (RunningService last = start("")) {
            last.resultOf(poison).assertProblem(500, "internal", "died 2 times");
            assertThat(last.resultOf(innocent).data()).isEqualTo("0.0");
            last.post("/v1/ops/abs", ONES).ok();
            last.assertIdle();
        }
    }

    @Test
    void jobsThatDoNotFitTogetherWaitAndSynchronousOnesLeaveTheStoreAlone() throws Exception {
        try (RunningService small = start("WARPLINE_HOST_MEMORY=32M")) {
            small.post("/v1/ops/outer", outerOfLength(2300), ASYNC)
                    .assertProblem(413, "too-large", "WARPLINE_HOST_MEMORY");
            IntStream.range(0, 6)
                    .mapToObj(_ -> small.submit("/v1/ops/outer", outerOfLength(1450), "Accept", "application/x-npy"))
                    .toList()
                    .forEach(job -> assertThat(small.stateOf(job + "?wait=200")).isEqualTo("succeeded"));
            small.assertIdle();
            Path journal = folder.resolve("warpline.db-wal");
            var before = Files.getLastModifiedTime(journal);
            IntStream.range(0, 50).forEach(_ -> small.post("/v1/ops/abs", ONES).ok());
            assertThat(Files.getLastModifiedTime(journal)).isEqualTo(before);
        }
    }

    private RunningService start(String settings) throws IOException {
        return RunningService.start("256m", "WARPLINE_DEVICES=cpu WARPLINE_DATA_DIR=" + folder + " " + settings);
    }

    private static void awaitRunning(RunningService running, String job, int attempt) {
        running.port();
        await().atMost(Server.PATIENCE).untilAsserted(() -> {
            JsonNode status = running.get(job).ok().json();
            assertThat(status.get("state").asText() + " " + status.get("attempts"))
                    .isEqualTo("running " + attempt);
        });
    }

    /** Its result takes eight bytes times the square of the length. */
    private static byte[] outerOfLength(int length) {
        byte[] vector = Bodies.npy(Tensors.zeros(DType.FLOAT64, Shape.of(length)));
        return Bodies.join(vector, vector);
    }

    private static byte[] calling(String op) {
        return json("{'inputs': ['x'], 'steps': [{'id': 's', 'op': '" + op + "', 'inputs': {'x': 'x'}}]}");
    }
}
