package io.warpline.app;

import static io.warpline.testing.Bodies.json;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Bodies;
import io.warpline.testing.Postgres;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import io.warpline.testing.S3;
import io.warpline.testing.Server;
import io.warpline.testing.SlowJobs;
import io.warpline.testing.Tensors;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Two replicas on PostgreSQL and S3. */
@EnabledIfEnvironmentVariable(named = Postgres.ENABLED, matches = "true")
class ReplicasIT {
    private static final byte[] GAIN = json("{'x': {'tensor': 'gain'}}");

    @Test
    void eitherServesWhatTheOtherWasGivenAndBothOutliveTheDatabase() throws Exception {
        try (Postgres postgres = new Postgres();
                S3 s3 = new S3()) {
            String settings =
                    "WARPLINE_DEVICES=cpu WARPLINE_DATABASE_URL=" + postgres.newDatabase() + " " + s3.settings();
            try (RunningService one = RunningService.start("256m", settings);
                    RunningService two = RunningService.start("256m", settings)) {
                two.port();
                for (int value = 0; value < 5; value++) {
                    one.put("/v1/tensors/gain", json("[" + value + "]")).has(value == 0 ? 201 : 200);
                    assertThat(two.post("/v1/ops/sum", GAIN).data()).isEqualTo(value + ".0");
                }
                two.put(
                                "/v1/pipelines/total",
                                json("{'inputs': ['x'], 'steps': [{'id': 's', 'op': 'sum', 'inputs': {'x': 'x'}}]}"))
                        .has(201);
                String job = one.submit("/v1/ops/total", GAIN, "Idempotency-Key", "k");
                assertThat(two.submit("/v1/ops/total", GAIN, "Idempotency-Key", "k"))
                        .isEqualTo(job);
                assertThat(two.resultOf(job).data()).isEqualTo("4.0");
                one.delete("/v1/pipelines/total").has(204);
                two.post("/v1/ops/total", GAIN).has(404);
                assertNoUpdateIsLost(one, two);
                assertNoCallerIsOrphaned(one, two);

                // More than the heap, each way.
                Tensor large = Tensors.zeros(DType.UINT8, Shape.of(300 << 20));
                large.data().set(JAVA_BYTE, (300 << 20) - 1, (byte) 7);
                assertThat(Arrays.mismatch(
                                two.resultOf(one.submit("/v1/ops/real", Bodies.npy(large)))
                                        .npyData(),
                                Tensors.bytes(large)))
                        .isNegative();

                postgres.crash();
                assertThat(one.post("/v1/ops/sum", GAIN).data()).isEqualTo("4.0");
                assertThat(one.post("/v1/ops/sum", GAIN, "Prefer", "respond-async")
                                .assertProblem(503, "unavailable", "database")
                                .headers)
                        .containsKey("retry-after");
                assertThat(one.get(job).assertProblem(503, "unavailable", "database").headers)
                        .containsKey("retry-after");
                assertThat(one.get("/q/health/ready")
                                .ok()
                                .json()
                                .findValue("database")
                                .asText())
                        .startsWith("down: ");
                postgres.start();
                await().atMost(Server.PATIENCE).until(() -> one.get(job).status == 200 && two.get(job).status == 200);

                String endless = one.submit("/v1/jobs", SlowJobs.ENDLESS);
                await().atMost(Server.PATIENCE)
                        .until(() -> one.metric("warpline_jobs_in_flight") + two.metric("warpline_jobs_in_flight") == 1
                                && one.stateOf(endless).equals("running"));
                RunningService survivor = one.metric("warpline_jobs_in_flight") == 1 ? two : one;
                (survivor.equals(one) ? two : one).process().destroyForcibly();
                survivor.awaitJobsInFlight(1);
                assertThat(survivor.get(endless).json().get("attempts").asInt()).isEqualTo(2);
            }
        }
    }

    private static void assertNoUpdateIsLost(RunningService one, RunningService two) {
        // A kept tensor is one replica's, so the other must refuse to update it.
        byte[] increment = json("{'a': {'tensor': 'count'}, 'b': 1}");
        one.post("/v1/ops/abs?store=count", json("{'x': [0]}")).ok();
        two.post("/v1/ops/add?store=count", increment).assertProblem(404, "not-found", "'count'");
        two.put("/v1/tensors/count", json("0")).has(201);
        one.post("/v1/ops/add?store=count", increment).assertProblem(409, "conflict", "PUT");

        try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
            Stream.of(one, two, one, two, one, two, one, two)
                    .map(replica -> CompletableFuture.runAsync(() -> increment(replica), clients))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        assertThat(Stream.of(one, two).map(replica -> readCount(replica).json().get("data")))
                .allSatisfy(count -> assertThat(count.asInt()).isEqualTo(8));
    }

    private static void increment(RunningService replica) {
        await().pollDelay(Duration.ZERO).atMost(Server.PATIENCE).until(() -> {
            Reply seen = readCount(replica);
            Reply written = replica.send(replica.request("/v1/tensors/count")
                    .header("If-Match", seen.headers.get("etag"))
                    .PUT(BodyPublishers.ofString(
                            Integer.toString(seen.json().get("data").asInt() + 1))));
            assertThat(written.status).isIn(200, 412);
            return written.status == 200;
        });
    }

    private static Reply readCount(RunningService replica) {
        return replica.send(replica.request("/v1/tensors/count").header("Accept", "application/json"))
                .ok();
    }

    private static void assertNoCallerIsOrphaned(RunningService one, RunningService two) {
        for (int round = 0; round < 3; round++) {
            String inner = "inner" + round;
            one.put("/v1/pipelines/" + inner, calling("abs")).has(201);
            var saving = CompletableFuture.supplyAsync(
                    () -> two.put("/v1/pipelines/around-" + inner, calling(inner)).status);
            int deleted = one.delete("/v1/pipelines/" + inner).status;
            assertThat(List.of(saving.join(), deleted)).isIn(List.of(201, 409), List.of(404, 204));
        }
    }

    private static byte[] calling(String op) {
        return json("{'inputs': ['x'], 'steps': [{'id': 's', 'op': '" + op + "', 'inputs': {'x': 'x'}}]}");
    }
}
