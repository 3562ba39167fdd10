package io.warpline.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.testing.Bodies;
import io.warpline.testing.RawClient;
import io.warpline.testing.RunningService;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * No job holds the service. There is one lane of each kind, and the long job here would take the CPU hours. So whatever else
 * gets an answer has had its turn in between, and a lane that falls idle has really stopped.
 */
class LongJobsIT {
    private static final String[] NORTH = {"Authorization", "Bearer north-key"};
    private static final String[] SOUTH = {"Authorization", "Bearer south-key"};

    private static final byte[] MEDIUM = Bodies.npy(Tensors.zeros(DType.FLOAT32, Shape.of(4 << 20)));

    private static RunningService service;

    @BeforeAll
    static void start() throws IOException {
        service = RunningService.start(
                "512m",
                "WARPLINE_DEVICES=cpu WARPLINE_SMALL_LANES=1 WARPLINE_LARGE_LANES=1 WARPLINE_MAX_JOB_TIME=3650d WARPLINE_HOST_MEMORY=1G"
                        + " WARPLINE_API_KEYS=north:north-key,south:south-key");
    }

    @AfterEach
    void theWorkHasStopped() {
        await().until(() -> service.metric("warpline_device_streams_busy")
                        + service.metric("warpline_jobs_running")
                        + service.metric("warpline_jobs_queued")
                == 0);
        service.assertIdle();
    }

    @AfterAll
    static void stop() throws IOException {
        service.close();
    }

    @Test
    void aTimeoutStopsIt() {
        service.post("/v1/jobs?timeout=1", cube(20_000, 1), NORTH).assertProblem(504, "deadline-exceeded", "timeout");
    }

    @Test
    void othersTakeTurnsWithItAndADisconnectStopsIt() throws IOException {
        try (RawClient client = new RawClient(service)) {
            client.post("/v1/jobs", cube(20_000, 1), "Authorization: Bearer north-key");
            await().until(() -> service.metric("warpline_jobs_running") == 1);

            for (String[] tenant : List.of(NORTH, SOUTH)) {
                assertThat(service.post("/v1/ops/sum", MEDIUM, tenant).npyData())
                        .containsOnly(0);
                assertThat(service.post("/v1/ops/sum", Bodies.json("{'x': [1, 2]}"), tenant)
                                .data())
                        .isEqualTo("3.0");
            }
            await().until(() -> service.metric("warpline_jobs_running") == 1);
        }
    }

    /** The backlog has more jobs than a process claims, and more bytes of results than they may hold together. */
    @Test
    void anotherTenantsAsynchronousJobPassesABacklogAndDeletingStopsThat() {
        List<String> backlog = Stream.generate(() -> service.submit("/v1/jobs", cube(20_000, 1 << 22), NORTH))
                .limit(40)
                .toList();
        await().until(() -> service.metric("warpline_jobs_running") == 1);

        String tiny = service.submit("/v1/ops/sum", Bodies.json("{'x': [1, 2]}"), SOUTH);

        await().until(() -> service.send(service.request(tiny).headers(SOUTH))
                .ok()
                .json()
                .get("state")
                .asText()
                .equals("succeeded"));
        backlog.reversed()
                .forEach(job -> assertThat(
                                service.send(service.request(job).headers(NORTH).DELETE()).status)
                        .isLessThan(300));
    }

    @Test
    void moreWorkThanTheLimitIsRefusedBeforeItStarts() throws IOException {
        try (RunningService usual = RunningService.start("256m", "WARPLINE_DEVICES=cpu")) {
            usual.post("/v1/jobs", cube(20_000, 1)).assertProblem(413, "too-large", "WARPLINE_MAX_JOB_TIME");
            usual.post("/v1/jobs", cube(20_000, 1), "Prefer", "respond-async")
                    .assertProblem(413, "too-large", "WARPLINE_MAX_JOB_TIME");
        }
    }

    /** A few hundred bytes that broadcast three ways and sum, and spread the total over a result of some length. */
    private static byte[] cube(int side, int resultLength) {
        return Bodies.json("""
        {'inputs': {'x': [0]}, 'steps': [{'id': 'c', 'op': 'hfft', 'inputs': {'x': 'x'}, 'params': {'n': %d}},
          {'id': 'a', 'op': 'reshape', 'inputs': {'x': 'c'}, 'params': {'shape': [-1, 1, 1]}},
          {'id': 'b', 'op': 'reshape', 'inputs': {'x': 'c'}, 'params': {'shape': [-1, 1]}},
          {'id': 'plane', 'op': 'subtract', 'inputs': {'a': 'a', 'b': 'b'}},
          {'id': 'cube', 'op': 'pow', 'inputs': {'a': 'plane', 'b': 'c'}},
          {'id': 'total', 'op': 'sum', 'inputs': {'x': 'cube'}},
          {'id': 'one', 'op': 'reshape', 'inputs': {'x': 'total'}, 'params': {'shape': [1]}},
          {'id': 'result', 'op': 'hfft', 'inputs': {'x': 'one'}, 'params': {'n': %d}}]}""".formatted(side, resultLength));
    }
}
