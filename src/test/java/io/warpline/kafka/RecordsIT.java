package io.warpline.kafka;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.tensor.DType;
import io.warpline.testing.Bodies;
import io.warpline.testing.Broker;
import io.warpline.testing.Message;
import io.warpline.testing.RunningService;
import io.warpline.testing.Server;
import io.warpline.testing.Tensors;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What one service makes of each kind of record. It reaches the broker over SASL and TLS, with awkward passwords. */
class RecordsIT {
    private static final String JOBS = "all.jobs";
    private static final String RESULTS = "all.results";
    private static final String DEAD = "all.dead";
    private static final byte[] ONES = json("{'x': [1, 1]}");

    @AutoClose
    static Broker broker;

    @AutoClose
    static RunningService service;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        String keys = folder.resolve("keys.p12").toString();
        assertThat(new ProcessBuilder(
                                RunningService.JAVA.replaceAll("java$", "keytool"),
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=broker",
                                "-keystore",
                                keys,
                                "-storepass",
                                "012345")
                        .start()
                        .waitFor())
                .isZero();
        String secure = "127.0.0.1:" + Server.freePort();
        String login = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
        broker = new Broker(
                ",SASL_SSL://" + secure,
                List.of(
                        "ssl.keystore.location=" + keys,
                        "ssl.keystore.password=012345",
                        "sasl.enabled.mechanisms=PLAIN",
                        "listener.name.sasl_ssl.plain.sasl.jaas.config=" + login + "user_warpline=\"a, $$b\";"));
        String settings = broker.prepare("all", 1);
        broker.create("replies.one", 2, Map.of());
        broker.create("replies.small", 1, Map.of("max.message.bytes", "100000"));
        broker.create("forbidden", 1, Map.of());
        broker.send(JOBS, "early", ONES, "op", "sum");
        ProcessBuilder command = RunningService.command("256m");
        command.environment().put("KAFKA_SASL_JAAS_CONFIG", login + "username=\"warpline\" password=\"a, $$b\";");
        // The certificate does not name the broker's address.
        command.environment().put("KAFKA_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM", "");
        service = new RunningService(
                command,
                settings.replace(broker.address, secure)
                        + " KAFKA_SECURITY_PROTOCOL=SASL_SSL KAFKA_SASL_MECHANISM=PLAIN KAFKA_SSL_TRUSTSTORE_LOCATION="
                        + keys
                        + " KAFKA_SSL_TRUSTSTORE_PASSWORD=012345 KAFKA_SSL_TRUSTSTORE_TYPE=PKCS12 WARPLINE_KAFKA_REPLY_TOPICS=(replies|all)[.].*");
    }

    @AfterEach
    void theNextRecordRunsAndEverythingIsCommitted() throws Exception {
        String key = UUID.randomUUID().toString();
        Message last = ask(key, ONES, "op", "sum");
        assertThat(last.reply().data()).isEqualTo("2.0");
        await().atMost(Server.PATIENCE)
                .until(() -> broker.committed("all").offset() == Long.parseLong(last.header("source-offset")) + 1);
        service.assertIdle();
        await().until(() -> service.metric("warpline_kafka_buffered_bytes") == 0);
        service.get("/q/health").ok();
    }

    @Test
    void aRecordFromBeforeTheFirstStartIsAnswered() throws Exception {
        Message result = broker.await(RESULTS, "early");
        String topicId = broker.idOf(JOBS);
        assertThat(Stream.of(
                                "job-id",
                                "outputs",
                                "source-topic",
                                "source-partition",
                                "source-offset",
                                "source-timestamp")
                        .map(result::header))
                .containsExactly(
                        topicId + "-0-0",
                        "result",
                        JOBS,
                        "0",
                        "0",
                        Long.toString(broker.await(JOBS, "early").record().timestamp()));
    }

    @Test
    void jobsWithoutInputsNumpysIntegersAndTrueLengthsWorkAsOverHttp() throws Exception {
        byte[] samples = Bodies.npy(Tensors.of(DType.INT8, "3", 100, 0, 100));
        for (String op : List.of("eye?n_rows=2", "square?integers=numpy", "nonzero")) {
            byte[] body = op.startsWith("eye") ? new byte[0] : samples;
            assertThat(ask(op, body, "op", op, "accept", "application/x-npy")
                            .reply()
                            .ok()
                            .body)
                    .isEqualTo(service.post("/v1/ops/" + op, body, "Accept", "application/x-npy")
                            .ok()
                            .body);
        }
    }

    @Test
    void formatsPipelinesAndParametersWorkAsOverHttp() throws Exception {
        byte[] npy = Bodies.npy(Tensors.of(DType.FLOAT32, "2 2", 1, 2, 3, 4));
        byte[] form = Bodies.form(Map.of("job", json("{'op': 'sum', 'params': {'axis': 0}}"), "x", npy));
        byte[] wanted = service.post("/v1/ops/sum?axis=0", npy).ok().body;
        service.put("/v1/tensors/stored", npy).has(201);
        service.put(
                        "/v1/pipelines/columns",
                        json(
                                "{'inputs': ['x'], 'steps': [{'id': 's', 'op': 'sum', 'inputs': {'x': 'x'}, 'params': {'axis': 0}}]}"))
                .has(201);
        for (Message result : List.of(
                ask("npy", npy, "Op", "SUM?AXIS=%30"),
                ask("npz", Bodies.zip(Map.of("x.npy", npy)), "op", "columns", "accept", "application/x-npy"),
                ask("form", form, "Content-Type", Bodies.FORM),
                ask(
                        "document",
                        json("{'op': 'columns', 'inputs': {'x': {'tensor': 'stored'}}}"),
                        "accept",
                        "application/x-npy",
                        "op",
                        null))) {
            assertThat(result.reply().ok().body).isEqualTo(wanted);
            assertThat(result.header("content-type")).isEqualTo("application/x-npy");
        }
        Message labelled = ask(
                null,
                ONES,
                "op",
                "sum",
                "job-id",
                "mine \"1\"",
                "x-trace",
                "kept",
                "x-empty",
                null,
                "other",
                "dropped");
        assertThat(labelled.reply().json().get("id").asText())
                .isEqualTo(labelled.header("job-id"))
                .isEqualTo("mine \"1\"");
        assertThat(Stream.of("x-trace", "other").map(labelled::header)).containsExactly("kept", null);
    }

    @Test
    void aRecordMayHaveTheMostInputsAndOutputs() throws Exception {
        Function<String, String> each = form -> IntStream.range(0, 1024)
                .mapToObj(index -> form.replace("#", Integer.toString(index)))
                .collect(Collectors.joining(","));
        byte[] document = json("{'inputs': {%s}, 'steps': [%s], 'outputs': {%s}}"
                .formatted(
                        each.apply("'x#': #"),
                        each.apply("{'id': 's#', 'op': 'negative', 'inputs': {'x': 'x#'}}"),
                        each.apply("'y#': 's#'")));
        Message result = ask("widest", document);
        assertThat(result.header("outputs").split(",", -1)).hasSize(1024);
        assertThat(result.reply().ok().json().at("/outputs/y1023/data").asDouble())
                .isEqualTo(-1023);
    }

    @Test
    void aValueMayBeTextOrCompressed() throws Exception {
        byte[] gaps = json("{'x': {'dtype': '<f4', 'data': [1, null, 3]}}");
        for (Message result : List.of(
                ask("text", gaps, "op", "nanmean", "content-type", "text/plain", "content-encoding", "UTF-8"),
                ask("gzip", Bodies.gzip(gaps), "op", "nanmean", "Content-Encoding", "gzip"))) {
            assertThat(result.reply().data()).isEqualTo("2.0");
        }
        ask("unmarked", Bodies.gzip(gaps), "op", "sum").reply().assertProblem(400, "malformed", "Content-Encoding");
        ask("plain", gaps, "op", "sum", "content-encoding", "gzip").reply().assertProblem(400, "malformed", "gzip");
        ask("empty", gaps, "op", "sum?axis=").reply().assertProblem(400, "invalid-argument", "none");
    }

    @Test
    void eachBadRecordGetsItsProblemAndADeadLetter() throws Exception {
        byte[] garbage = {-1, 0, 7, -2};
        ask("garbage", garbage, "op", "sum").reply().assertProblem(400, "malformed", "");
        ask("null", null, "op", "sum").reply().assertProblem(400, "malformed", "empty");
        ask("unknown", ONES, "op", "summ").reply().assertProblem(404, "not-found", "'sum'");
        ask("bytes", ONES, "op", garbage, "job-id", garbage).reply().assertProblem(404, "not-found", "operation");
        ask("escape", ONES, "op", "sum?axis=%").reply().assertProblem(400, "malformed", "escape");
        ask("keeps", ONES, "op", "sum?store=x").reply().assertProblem(400, "invalid-argument", "synchronous");
        ask("huge", ONES, "op", "hfft?n=400000000").reply().assertProblem(413, "too-large", "WARPLINE_MAX_RESULT_SIZE");
        ask("event", garbage, "content-type", "application/cloudevents+json", "ce_specversion", "1.0")
                .reply()
                .assertProblem(415, "unsupported-format", "cloudevents");
        ask("singular", json("{'a': [[0]]}"), "op", "inv").reply().assertProblem(422, "singular", "singular");
        Message dead = broker.await(DEAD, "garbage");
        assertThat(dead.record().value()).isEqualTo(garbage);
        assertThat(Stream.of("op", "code", "source-topic").map(dead::header)).containsExactly("sum", "malformed", JOBS);
        assertThat(broker.await(DEAD, "null").record().value()).isNull();
        assertThat(broker.await(DEAD, "singular").header("code")).isEqualTo("singular");
    }

    @Test
    void recordsAtTheBrokersLimitAreAnsweredAndCopied() throws Exception {
        byte[] noise = new byte[1_048_450];
        new Random(1).nextBytes(noise);
        ask("full", noise).reply().has(400);
        assertThat(broker.await(DEAD, "full").record().value()).isEqualTo(noise);
        try (var compressing = broker.producer(Map.of("compression.type", "gzip"))) {
            compressing.send(Broker.record(JOBS, "packed", new byte[5 << 20])).get();
        }
        assertThat(broker.await(DEAD, "packed").record().value()).hasSize(5 << 20);
        Message stripped = ask("heavy", ONES, "op", "sum", "x-heavy", Arrays.copyOf(noise, 1_048_400));
        assertThat(stripped.header("reply-error")).contains("headers");
        assertThat(service.get(stripped.header("location") + "/result").data()).isEqualTo("2.0");
    }

    @Test
    void outputsThatNoRecordHoldsAreKeptAsAJobs() throws Exception {
        byte[] one = Bodies.npy(Tensors.of(DType.FLOAT64, "1", 1));
        broker.send(JOBS, "refused", one, "op", "hfft?n=20000", "REPLY_TOPIC", "replies.small");
        Map.of(200_000, ask("large", one, "op", "hfft?n=200000"), 20_000, broker.await("replies.small", "refused"))
                .forEach((length, result) -> {
                    assertThat(result.reply().ok().json())
                            .isEqualTo(
                                    service.get(result.header("location")).ok().json());
                    assertThat(result.header("replica")).matches(".+:" + service.port());
                    assertThat(service.get(result.header("location") + "/result")
                                    .npyData())
                            .isEqualTo(service.post("/v1/ops/hfft?n=" + length, one)
                                    .npyData());
                });
    }

    @Test
    void replyHeadersAreHonouredOnlyWhenTheyAreSound() throws Exception {
        byte[] second = {0, 0, 0, 1};
        broker.send(
                JOBS,
                "smallrye",
                ONES,
                "op",
                "sum",
                "REPLY_TOPIC",
                "replies.one",
                "REPLY_PARTITION",
                second,
                "REPLY_CORRELATION_ID",
                "c1");
        broker.send(
                JOBS,
                "spring",
                ONES,
                "op",
                "sum",
                "kafka_replyTopic",
                "replies.one",
                "kafka_replyPartition",
                new byte[4],
                "kafka_correlationId",
                "c2");
        Message smallrye = broker.await("replies.one", "smallrye");
        Message spring = broker.await("replies.one", "spring");
        assertThat(List.of(
                        smallrye.record().partition(),
                        smallrye.header("REPLY_CORRELATION_ID"),
                        spring.record().partition(),
                        spring.header("kafka_correlationId")))
                .isEqualTo(List.of(1, "c1", 0, "c2"));
        Object[][] broken = {
            {null, second},
            {"forbidden", second},
            {JOBS, new byte[4]},
            {"replies.no such", second},
            {"replies.absent", second},
            {"replies.one", new byte[1]},
            {"replies.one", null},
            {"replies.one", new byte[] {0, 0, 0, 9}},
            {"replies.one", new byte[] {-1, 0, 0, 0}}
        };
        for (int index = 0; index < broken.length; index++) {
            Message result = ask(
                    "broken" + index,
                    ONES,
                    "op",
                    "sum",
                    "REPLY_TOPIC",
                    broken[index][0],
                    "REPLY_PARTITION",
                    broken[index][1]);
            assertThat(result.reply().data()).isEqualTo("2.0");
            assertThat(result.header("reply-error")).startsWith("The reply");
        }
        assertThat(broker.read("forbidden")).isEmpty();
    }

    @Test
    void aTopicThatRefusesForAnyReasonIsReportedAndHoldsUpNothing() throws Exception {
        broker.create("replies.strict", 1, Map.of(Broker.REFUSE_ALL, "0"));
        broker.configure(DEAD, Broker.REFUSE_ALL, "0");
        try {
            double replies = service.metric("warpline_kafka_replies_refused_total");
            Message result = ask("strict", json("{'a': [[0]]}"), "op", "inv", "REPLY_TOPIC", "replies.strict");
            assertThat(result.header("reply-error")).contains("replies.strict", "Timestamp");
            broker.awaitCommit("all", Long.parseLong(result.header("source-offset")) + 1);
            assertThat(service.metric("warpline_kafka_replies_refused_total")).isEqualTo(replies + 1);
            assertThat(service.metric("warpline_kafka_dead_letters_refused_total"))
                    .isEqualTo(1);
            assertThat(service.log()).containsPattern("The topic all.dead refuses .* Timestamp");
        } finally {
            broker.configure(DEAD, Broker.REFUSE_ALL, Long.toString(Long.MAX_VALUE));
        }
    }

    @Test
    void anAbortedTransactionAtTheEndLeavesNoLag() throws Exception {
        long before = Long.parseLong(ask("before", ONES, "op", "sum").header("source-offset"));
        try (var producer = broker.producer(Map.of("transactional.id", "last"))) {
            producer.initTransactions();
            producer.beginTransaction();
            for (int number = 0; number < 5; number++) {
                producer.send(Broker.record(JOBS, "aborted", ONES, "op", "sum")).get();
            }
            producer.abortTransaction();
        }
        // Past those five, and the transaction's marker.
        broker.awaitCommit("all", before + 7);
        await().until(() -> service.metric("warpline_kafka_lag_records") == 0);
    }

    @Test
    void recordsOfAnAbortedTransactionNeverRunAndTheRestShareLaunches() throws Exception {
        double launches = service.metric("warpline_batch_jobs_count");
        try (var producer = broker.producer(Map.of("transactional.id", "test"))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(Broker.record(JOBS, "aborted", ONES, "op", "sum")).get();
            producer.abortTransaction();
            producer.beginTransaction();
            for (int number = 0; number < 2000; number++) {
                var _ = producer.send(Broker.record(
                        JOBS, "many", json("{'x': [" + number + ", 0]}"), "op", "sum", "x-sum", number + ".0"));
            }
            producer.commitTransaction();
        }
        List<Message> results = await().atMost(Server.PATIENCE)
                .until(
                        () -> broker.read(RESULTS).stream()
                                .filter(result -> "many".equals(result.key()) || "aborted".equals(result.key()))
                                .toList(),
                        found -> found.size() >= 2000);
        assertThat(results)
                .hasSize(2000)
                .allMatch(result -> result.reply().data().equals(result.header("x-sum")));
        assertThat(service.metric("warpline_batch_jobs_count") - launches).isLessThan(2000);
        assertThat(service.metric("warpline_jobs_total", "kafka", "succeeded")).isGreaterThan(1000);
    }

    private static Message ask(String key, byte[] value, Object... headers) throws Exception {
        broker.send(JOBS, key, value, headers);
        return broker.await(RESULTS, key);
    }
}
