package io.warpline.connection;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Bodies.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.testing.Bodies;
import io.warpline.testing.RawClient;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Clients that send what no route reads, read nothing, or only hold a connection. */
@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ConnectionsIT {
    private static final String KEY = "Authorization: Bearer the-key-of-the-tests";
    private static final int MAX_CONNECTIONS = 64;

    /** More than the sockets' buffers hold. */
    private static final byte[] LARGE_BODY = new byte[16 << 20];

    private static RunningService service;

    @BeforeAll
    static void start() throws IOException {
        service = RunningService.start(
                "64m",
                "WARPLINE_API_KEYS=a:the-key-of-the-tests WARPLINE_MAX_REQUEST_SIZE=1M WARPLINE_MAX_CONNECTIONS="
                        + MAX_CONNECTIONS);
    }

    @AfterAll
    static void stop() throws IOException {
        try {
            service.assertIdle();
        } finally {
            service.close();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "POST, /v1/op/sum, Accept: */*, 404",
        "PUT, /v1/ops/sum, Accept: */*, 405",
        "POST, /v1/tensors/x, Accept: */*, 405",
        "POST, /v2/models/sum, Accept: */*, 405",
        "POST, /, Accept: */*, 404",
        "DELETE, /v1/jobs/none, Accept: */*, 404",
        "POST, /v2/repository/index, Accept: */*, 200",
        "GET, /v1/devices, Accept: text/csv, 406",
        "GET, /q/health/live, Accept: */*, 200",
        "POST, /q/nothing, Accept: */*, 404",
        "GET, /index.html, Accept: */*, 200",
        "POST, /v1/ops/sum, Authorization: Bearer wrong, 401",
        "POST, /v1/ops/sum, Origin: https://other.example, 403",
        "POST, /v1/ops/sum, Accept: */*, 413",
        "PUT, /v1/tensors/x, Content-Type: text/csv, 415"
    })
    void theAnswerArrivesWhateverBodyComesFirst(String method, String path, String header, int status)
            throws IOException {
        String head = method + " " + path + " HTTP/1.1\r\nHost: localhost\r\n" + header + "\r\n" + KEY + "\r\n";
        String length = "Content-Length: " + LARGE_BODY.length + "\r\n";
        try (RawClient client = new RawClient(service)) {
            client.write(text(head + length + "\r\n")).write(LARGE_BODY).read().has(status);
            client.write(text(head + "Transfer-Encoding: chunked\r\n\r\n" + Integer.toHexString(LARGE_BODY.length)
                            + "\r\n"))
                    .write(LARGE_BODY)
                    .write(text("\r\n0\r\n\r\n"))
                    .read()
                    .has(status);
            assertRunsAJob(client);
            client.write(text(head + length + "Connection: close\r\n\r\n"))
                    .write(LARGE_BODY)
                    .read()
                    .has(status);
            assertThat(client.isClosedByService()).isTrue();
        }
        try (RawClient client = new RawClient(service)) {
            Reply reply = client.write(text(head + length + "Expect: 100-continue\r\n\r\n"))
                    .read();
            assertThat(reply.has(status).headers).containsEntry("connection", "close");
        }
    }

    @Test
    void aBodyOfManySmallChunksLeavesTheConnectionFitForUse() throws IOException {
        try (RawClient client = new RawClient(service)) {
            client.write(text("GET /q/health/live HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
                            + "1\r\nx\r\n".repeat(100) + "0\r\n\r\n"))
                    .read()
                    .ok();
            assertRunsAJob(client);
        }
    }

    @Test
    void aClientThatPipelinesAndReadsLateGetsEveryAnswerAndHoldsUpNobody() throws IOException {
        List<String> paths = List.of("/q/openapi?format=json", "/v1/ops", "/index.html", "/v1/nothing");
        List<Reply> alone = new ArrayList<>();
        try (RawClient greedy = new RawClient(service);
                RawClient other = new RawClient(service)) {
            for (String path : paths) {
                alone.add(other.write(text(get(path))).read());
            }
            String round = paths.stream().map(ConnectionsIT::get).collect(Collectors.joining());
            // Together the answers are more than the service's memory.
            int rounds = (96 << 20)
                    / alone.stream().mapToInt(reply -> reply.body.length).sum();
            greedy.write(text(round.repeat(rounds)));
            assertRunsAJob(other);
            other.write(text(get("/q/health/ready"))).read().ok();
            for (int index = 0; index < rounds * paths.size(); index++) {
                Reply expected = alone.get(index % paths.size());
                assertThat(greedy.read().has(expected.status).body.length).isEqualTo(expected.body.length);
            }
            assertRunsAJob(greedy);
        }
    }

    @Test
    void idleConnectionsMakeRoomForProbesAndJobs() throws IOException {
        List<RawClient> idle = new ArrayList<>();
        try (RawClient uploading = new RawClient(service)) {
            byte[] body = json("{'x': [1, 2]}");
            uploading
                    .write(RawClient.head("/v1/ops/sum", body.length, KEY, "Expect: 100-continue"))
                    .read()
                    .has(100);
            while (idle.size() < 4 * MAX_CONNECTIONS) {
                idle.add(new RawClient(service));
            }
            try (RawClient probe = new RawClient(service)) {
                probe.write(text(get("/q/health/live"))).read().ok();
            }
            assertThat(idle.getFirst().isClosedByService()).isTrue();
            assertThat(uploading.write(body).read().data()).isEqualTo("3.0");
        } finally {
            for (RawClient client : idle) {
                client.close();
            }
        }
    }

    /** Together the bodies take the one worker minutes to expand. */
    @Test
    void theProbesAnswerWhileEveryWorkerIsBusy() throws IOException {
        byte[] swelling = Bodies.zerosInGzip(4000);
        List<RawClient> senders = new ArrayList<>();
        try (RunningService busy = RunningService.start(
                "128m", "QUARKUS_THREAD_POOL_MAX_THREADS=1 WARPLINE_HOST_MEMORY=8G WARPLINE_MAX_REQUEST_SIZE=3G")) {
            // Making room for a body takes a worker too, so that comes first.
            while (senders.size() < 50) {
                senders.add(new RawClient(busy));
                senders.getLast()
                        .write(RawClient.head(
                                "/v1/ops/sum", swelling.length, "Content-Encoding: gzip", "Expect: 100-continue"))
                        .read()
                        .has(100);
            }
            for (RawClient client : senders) {
                client.write(swelling);
            }
            for (String path : List.of("/q/health/live", "/q/health/ready", "/v2/health/live", "/v2/health/ready")) {
                busy.get(path).ok();
            }
            assertThat(senders.stream().allMatch(RawClient::hasAnswer)).isFalse();
        } finally {
            for (RawClient client : senders) {
                client.close();
            }
        }
    }

    private static String get(String path) {
        return "GET " + path + " HTTP/1.1\r\nHost: localhost\r\n" + KEY + "\r\n\r\n";
    }

    private static void assertRunsAJob(RawClient client) throws IOException {
        assertThat(client.post("/v1/ops/sum", json("{'x': [1, 2]}"), KEY).read().data())
                .isEqualTo("3.0");
    }
}
