package io.warpline.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Bodies;
import io.warpline.testing.RawClient;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import io.warpline.testing.Tensors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.stream.LongStream;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that are large, slow, greedy or gone, against a service whose heap is smaller than their bodies. */
class FlowControlIT {
    private static final int MIB = 1 << 20;
    private static final String SUM = "/v1/ops/sum";

    /** A sum over no axis returns its input. */
    private static final String ECHO = SUM + "?axis=()";

    private static final Tensor LARGE = Tensors.random(new Random(1), DType.INT64, Shape.of(10L * MIB));
    private static final byte[] LARGE_BODY = Bodies.npy(LARGE);

    private static RunningService service;

    @BeforeAll
    static void start() throws IOException {
        service = RunningService.start(
                "64m",
                "WARPLINE_HOST_MEMORY=400M WARPLINE_MAX_REQUEST_SIZE=200M WARPLINE_MAX_RESULT_SIZE=100M WARPLINE_MAX_JOBS=8 WARPLINE_TRANSFER_TIMEOUT=5s");
    }

    @AfterAll
    static void stop() throws IOException {
        service.close();
    }

    @AfterEach
    void everythingIsFreed() {
        service.assertIdle();
    }

    @Test
    void aBodyAndAResultLargerThanTheHeapStreamThrough() {
        assertEchoed(service.post(ECHO, LARGE_BODY));
    }

    @Test
    void aLargeBodyNeedsNoLength() {
        assertEchoed(service.send(service.request(ECHO)
                .POST(HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(LARGE_BODY)))));
    }

    @Test
    void otherFormatsStayOffTheHeapToo() throws IOException {
        assertEchoed(service.post(ECHO, Bodies.form(Map.of("x", LARGE_BODY)), "Content-Type", Bodies.FORM));
        try (var archive = new ZipInputStream(new ByteArrayInputStream(
                service.post(ECHO, Bodies.zip(Map.of("x.npy", LARGE_BODY))).ok().body))) {
            assertThat(archive.getNextEntry().getName()).isEqualTo("result.npy");
            archive.skipNBytes(128);
            assertThat(Arrays.equals(archive.readAllBytes(), Tensors.bytes(LARGE)))
                    .isTrue();
        }
        String numbers = "[" + "1234567.5,".repeat(8 * MIB) + "0.0]";
        assertThat(service.post(ECHO, Bodies.json("{'x':" + numbers + "}"))
                        .ok()
                        .text()
                        .contains(numbers))
                .isTrue();
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrder() throws Exception {
        List<Tensor> inputs = LongStream.of(1, 20_000, 3, 300_000, 9_000, 300_001, 2)
                .mapToObj(length -> Tensors.random(new Random(length), DType.INT64, Shape.of(length)))
                .toList();
        byte[] requests = Bodies.join(inputs.stream()
                .map(Bodies::npy)
                .map(body -> Bodies.join(RawClient.head(ECHO, body.length), body))
                .toArray(byte[][]::new));
        try (RawClient client = new RawClient(service);
                var sender = Executors.newSingleThreadExecutor()) {
            var sent = sender.submit(() -> client.write(requests));
            for (Tensor input : inputs) {
                assertThat(Arrays.equals(client.read().npyData(), Tensors.bytes(input)))
                        .isTrue();
            }
            sent.get();
        }
    }

    @Test
    void aServiceFullOfBytesRefusesAtOnceAndStillRunsSmallJobs() throws IOException {
        try (RawClient first = new RawClient(service);
                RawClient second = new RawClient(service);
                RawClient third = new RawClient(service)) {
            first.write(RawClient.head(SUM, 176L * MIB));
            second.write(RawClient.head(SUM, 176L * MIB));
            service.awaitJobsInFlight(2);
            Reply refusal = third.write(RawClient.head(SUM, 100L * MIB))
                    .read()
                    .assertProblem(429, "overloaded", "WARPLINE_HOST_MEMORY");
            assertThat(refusal.headers).containsKey("retry-after");
            assertSmallJobsRun();
        }
    }

    @Test
    void aServiceFullOfJobsRefusesAtOnce() throws IOException {
        List<RawClient> clients = new ArrayList<>();
        while (clients.size() < 8) {
            clients.add(new RawClient(service).write(RawClient.head(SUM, 10)));
        }
        service.awaitJobsInFlight(8);
        service.post(SUM, Bodies.json("{'x': 1}")).assertProblem(429, "overloaded", "WARPLINE_MAX_JOBS");
        for (RawClient client : clients) {
            client.close();
        }
    }

    @Test
    void impossibleJobsAreTooLarge() throws IOException {
        try (RawClient client = new RawClient(service)) {
            client.write(RawClient.head(SUM, 1L << 50))
                    .read()
                    .assertProblem(413, "too-large", "WARPLINE_MAX_REQUEST_SIZE");
        }
        service.post("/v1/ops/fft?n=10000000", Bodies.json("{'x': [1]}"))
                .assertProblem(413, "too-large", "WARPLINE_MAX_RESULT_SIZE");
        byte[] inflating = Bodies.zip(Map.of("x.npy", Bodies.npy(Tensors.zeros(DType.UINT8, Shape.of(201L * MIB)))));
        service.post(SUM, inflating).assertProblem(413, "too-large", "Decoded");

        byte[] ignoring = Bodies.json("{'inputs': ['x'], 'steps': [{'id': 'y', 'op': 'abs', 'inputs': {'x': 1}}]}");
        service.put("/v1/pipelines/ignoring", ignoring).has(201);
        service.post("/v1/ops/ignoring", inflating).assertProblem(413, "too-large", "Decoded");
    }

    @Test
    void aCompressedBodyCountsAsItsExpandedSize() throws IOException {
        service.post(SUM, Bodies.zerosInGzip(201), "Content-Encoding", "gzip")
                .assertProblem(413, "too-large", "WARPLINE_MAX_REQUEST_SIZE");
        try (RawClient first = new RawClient(service);
                RawClient second = new RawClient(service)) {
            first.write(RawClient.head(SUM, 176L * MIB, "Expect: 100-continue"))
                    .read()
                    .has(100);
            second.write(RawClient.head(SUM, 176L * MIB, "Expect: 100-continue"))
                    .read()
                    .has(100);
            service.post(SUM, Bodies.zerosInGzip(100), "Content-Encoding", "gzip")
                    .assertProblem(429, "overloaded", "WARPLINE_HOST_MEMORY");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Connection: keep-alive", "Connection: close"})
    void aClientThatSendsBeforeItReadsGetsItsProblem(String connection) throws IOException {
        try (RawClient client = new RawClient(service)) {
            client.post("/v1/ops/smu", LARGE_BODY, connection).read().assertProblem(404, "not-found", "'sum'");
            if (connection.endsWith("alive")) {
                assertThat(client.post(SUM, Bodies.json("{'x': [1, 2]}")).read().data())
                        .isEqualTo("3.0");
            }
        }
    }

    @Test
    void aClientThatAsksFirstIsToldWhetherToSend() throws IOException {
        try (RawClient client = new RawClient(service)) {
            assertThat(client.write(RawClient.head(ECHO, LARGE_BODY.length, "Expect: 100-continue"))
                            .read()
                            .status)
                    .isEqualTo(100);
            assertEchoed(client.write(LARGE_BODY).read());
            Reply refusal = client.write(RawClient.head(SUM, 201L * MIB, "Expect: 100-continue"))
                    .read()
                    .assertProblem(413, "too-large", "");
            assertThat(refusal.headers).containsEntry("connection", "close");
        }
    }

    @Test
    void aStalledSenderIsCutOff() throws IOException {
        try (RawClient client = new RawClient(service);
                RawClient silent = new RawClient(service);
                RawClient inTheHead = new RawClient(service);
                RawClient refused = new RawClient(service)) {
            inTheHead.write(Bodies.text("POST /v1/ops/sum HTTP/1.1\r\nHo"));
            refused.write(RawClient.head("/v1/nothing", LARGE_BODY.length))
                    .read()
                    .has(404);
            client.write(RawClient.head(SUM, LARGE_BODY.length)).write(Arrays.copyOf(LARGE_BODY, 1000));
            assertSmallJobsRun();
            client.read().assertProblem(408, "request-timeout", "1000 bytes");
            for (RawClient stalled : List.of(client, silent, inTheHead, refused)) {
                assertThat(stalled.isClosedByService()).isTrue();
            }
        }
    }

    @Test
    void aStalledReaderHoldsOnlyItsResultAndIsCutOff() throws IOException {
        double succeeded = service.metric("warpline_jobs_total", "succeeded");
        try (RawClient client = new RawClient(service)) {
            client.post(ECHO, LARGE_BODY);
            org.awaitility.Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> service.metric("warpline_jobs_total", "succeeded") > succeeded);
            assertThat(service.metric("warpline_host_memory_used_bytes"))
                    .isEqualTo((double) LARGE.data().byteSize());
            assertSmallJobsRun();
            service.awaitJobsInFlight(0);
        }
    }

    @Test
    void clientsThatHangUpAtAnyPointFreeEverything() throws IOException {
        double cancelled = service.metric("warpline_jobs_total", "cancelled");
        for (byte[] body :
                List.of(LARGE_BODY, Bodies.json("{'x': [1, 2]}"), Bodies.json("{'x': [" + "1,".repeat(MIB) + "1]}"))) {
            for (int sent : new int[] {0, body.length / 2, body.length - 1, body.length}) {
                try (RawClient client = new RawClient(service)) {
                    client.write(RawClient.head(ECHO, body.length)).write(Arrays.copyOf(body, sent));
                }
                service.awaitJobsInFlight(0);
            }
        }
        assertThat(service.metric("warpline_jobs_total", "cancelled")).isGreaterThanOrEqualTo(cancelled + 9);
    }

    @Test
    void oneConnectionCarriesBodiesThatAreCutAnywhere() throws Exception {
        Random random = new Random(1);
        try (RawClient client = new RawClient(service)) {
            for (int round = 0; round < 150; round++) {
                Tensor input = Tensors.random(random, DType.INT64, Shape.of(random.nextInt(1 << random.nextInt(15))));
                byte[] body = Bodies.npy(input);
                boolean isRefused = random.nextInt(5) == 0;
                String path = isRefused ? "/v1/ops/unheard-of" : ECHO;
                byte[] request = random.nextBoolean()
                        ? Bodies.join(RawClient.head(path, body.length), body)
                        : inOneChunkWithATrailer(path, body);
                int cut = random.nextInt(request.length);
                client.write(Arrays.copyOf(request, cut));
                Thread.sleep(random.nextInt(3));
                Reply reply = client.write(Arrays.copyOfRange(request, cut, request.length))
                        .read();

                if (isRefused) {
                    reply.assertProblem(404, "not-found", "");
                } else {
                    assertThat(Arrays.mismatch(reply.npyData(), Tensors.bytes(input)))
                            .isEqualTo(-1);
                }
            }
        }
    }

    private static byte[] inOneChunkWithATrailer(String path, byte[] body) {
        return Bodies.join(
                Bodies.text("POST " + path + " HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
                        + Integer.toHexString(body.length) + "\r\n"),
                body,
                Bodies.text("\r\n0\r\nX-Sent: all\r\n\r\n"));
    }

    private static void assertSmallJobsRun() {
        assertThat(service.post(SUM, Bodies.json("{'x': [1, 2]}")).data()).isEqualTo("3.0");
    }

    private static void assertEchoed(Reply reply) {
        assertThat(Arrays.mismatch(reply.npyData(), Tensors.bytes(LARGE))).isEqualTo(-1);
    }
}
