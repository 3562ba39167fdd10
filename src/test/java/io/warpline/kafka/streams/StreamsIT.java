package io.warpline.kafka.streams;

import static io.warpline.testing.Bodies.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.testing.Broker;
import io.warpline.testing.Message;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams on a real broker: how they change, and what they do when a topic, a limit or a record is against them. */
class StreamsIT {
    private static final String SINK = "'outputs': ['next']}]";

    @AutoClose
    static Broker broker;

    @AutoClose
    static RunningService service;

    @BeforeAll
    static void start() throws Exception {
        broker = new Broker(
                "", List.of("transaction.abort.timed.out.transaction.cleanup.interval.ms=500", "quota.window.num=2"));
        service = RunningService.start(
                "256m", broker.prepare("own", 1) + " WARPLINE_KAFKA_STREAM_STATE_SIZE=1M KAFKA_MAX_BLOCK_MS=3000");
    }

    @AfterAll
    static void leavesNothingBehind() throws Exception {
        service.get("/v1/streams")
                .json()
                .get("streams")
                .forEach(stream -> service.delete(
                                "/v1/streams/" + stream.get("name").asText())
                        .has(204));
        service.assertIdle();
    }

    @Test
    void aResultHasItsRecordsKeyTimeAndHeaders() throws Exception {
        StreamRig stream = StreamRig.prepare(broker, service, "marks");
        var record = new ProducerRecord<>(
                "marks.in",
                1,
                System.currentTimeMillis() - 5000,
                text("k"),
                text("2"),
                Broker.record("", "", null, "X-Site", "north", "secret", "s").headers());
        broker.producer.send(record).get();
        stream.save().has(201);
        Message result = stream.results().getFirst();
        assertThat(result.key()).isEqualTo("k");
        assertThat(result.record().timestamp()).isEqualTo(record.timestamp());
        assertThat(Stream.of("X-Site", "secret", "source-partition", "source-offset")
                        .map(result::header))
                .containsExactly("north", null, "1", "0");
        assertThat(stream.status().get("keys").asInt()).isOne();
    }

    @Test
    void itKeepsItsPlaceAndStateUntilItIsDeleted() throws Exception {
        StreamRig stream = StreamRig.prepare(broker, service, "life");
        stream.save().has(201);
        stream.send("k", "1", "2");
        assertThat(stream.totalsOf("k")).containsExactly(1, 3);

        stream.save(SINK, SINK + ", 'paused': true").ok();
        stream.send("k", "4", null, "5");
        await().during(Duration.ofSeconds(1))
                .until(() -> stream.status().get("lag").asInt() == 3);
        stream.awaitStatus("state", "paused");
        stream.save(SINK, SINK + ", 'params': {'gain': 10}").ok();
        assertThat(stream.totalsOf("k")).containsExactly(1, 3, 43, 50);

        stream.save("'initial': 0", "'initial': [0, 0]").assertProblem(409, "conflict", "shape (2,)");
        stream.save("#.in", "#.other").assertProblem(409, "conflict", "life.in");
        service.delete("/v1/pipelines/total").assertProblem(409, "conflict", "the stream '");
        service.send(service.request(stream.path())
                        .header("If-Match", "\"old\"")
                        .DELETE())
                .has(412);
        service.send(service.request(stream.path())
                        .header("If-None-Match", "*")
                        .PUT(HttpRequest.BodyPublishers.ofByteArray(stream.document())))
                .has(412);
        Reply read = service.get(stream.path());
        service.send(service.request(stream.path())
                        .header("If-Match", read.headers.get("etag"))
                        .PUT(HttpRequest.BodyPublishers.ofByteArray(read.body)))
                .ok();

        String changelog =
                stream.ownAmong(broker.admin.listTopics().names().get()).orElseThrow();
        service.delete(stream.path()).has(204);
        service.get(stream.path()).assertProblem(404, "not-found", "life");
        stream.save().has(201);
        assertThat(stream.totalsOf("k")).containsExactly(1, 3, 43, 50, 1, 3, 7, 5);
        await().until(() -> !broker.admin.listTopics().names().get().contains(changelog));
        assertThat(broker.admin.listGroups().all().get())
                .extracting(GroupListing::groupId)
                .noneMatch(group -> changelog.equals(group + ".state"));
    }

    @Test
    void theLatestRecordsAreThoseAfterThePut() throws Exception {
        StreamRig stream = StreamRig.prepare(broker, service, "late");
        stream.send("k", "1");
        await().until(() -> service.metric("warpline_dependency_up", "\"kafka\"") == 1);
        stream.save("#.in'", "#.in', 'from': 'latest'").has(201);
        stream.send("k", "2");
        assertThat(stream.totalsOf("k")).containsExactly(2);
    }

    @Test
    void abortedRecordsAreNotRunAndLeaveNoLag() throws Exception {
        StreamRig stream = StreamRig.prepare(broker, service, "aborted");
        stream.save().has(201);
        try (var producer = broker.producer(Map.of("transactional.id", "gateway"))) {
            producer.initTransactions();
            for (String value : List.of("1", "20", "300", "4000")) {
                producer.beginTransaction();
                producer.send(Broker.record("aborted.in", "k", text(value))).get();
                if (value.length() % 2 == 0) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
        }
        assertThat(stream.totalsOf("k")).containsExactly(1, 301);
    }

    @Test
    void aResultThatASinkRefusesIsADeadLetterAndChangesNoState() throws Exception {
        StreamRig stream = StreamRig.prepare(broker, service, "narrow");
        broker.configure("narrow.out", "max.message.bytes", "100000");
        String wide = "[" + "1,".repeat(40_000) + "1]";
        String[] ones = Collections.nCopies(150, "1").toArray(String[]::new);
        stream.send("k", ones);
        stream.send("k", wide);
        stream.send("k", ones);
        // Neither its result nor its copy fits any record of ours.
        stream.send("k", "[" + "1,".repeat(522_000) + "1]", "1");
        stream.save("['next']", "['next', 'x']").has(201);
        assertThat(stream.totalsOf("k"))
                .isEqualTo(IntStream.rangeClosed(1, 301).boxed().toList());
        List<Message> letters = broker.readCommitted("own.dead").stream()
                .filter(letter -> "narrow".equals(letter.header("stream")))
                .toList();
        assertThat(letters).extracting(letter -> letter.header("source-offset")).containsExactly("150", "301");
        assertThat(letters.getFirst().header("detail")).contains("Kafka refuses");
        assertThat(letters.getFirst().record().value()).isEqualTo(text(wide));
        assertThat(letters.getLast().header("omitted")).isNotNull();
        stream.awaitStatus("state", "running");
    }

    @Test
    void aSinkThatTakesLittleAtOnceGetsEveryResult() throws Exception {
        StreamRig stream = StreamRig.prepare(broker, service, "tight");
        broker.configure("tight.out", "max.message.bytes", "5000");
        stream.send("k", Collections.nCopies(300, "[1" + ",0".repeat(300) + "]").toArray(String[]::new));
        stream.save("['next']", "['next', 'x']").has(201);
        assertThat(stream.totalsOf("k"))
                .isEqualTo(IntStream.rangeClosed(1, 300).boxed().toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"value", "header"})
    void compressedRecordsThatTogetherExceedTheHeapAreAllRun(String bulk) throws Exception {
        try (var producer = broker.producer(Map.of("compression.type", "zstd"))) {
            StreamRig stream = StreamRig.prepare(broker, service, "dense-" + bulk);
            String topic = stream.name() + ".in";
            byte[] padded = text("1" + " ".repeat(2 << 20));
            for (int record = 0; record < 140; record++) {
                var _ = producer.send(
                        bulk.equals("value")
                                ? Broker.record(topic, "k", padded)
                                : Broker.record(topic, "k", text("1"), "note", padded));
            }
            producer.flush();
            stream.save().has(201);
            assertThat(stream.totalsOf("k"))
                    .isEqualTo(IntStream.rangeClosed(1, 140).boxed().toList());
        }
    }

    @Test
    void aFailingStreamLosesNothingAndHoldsUpNoOther() throws Exception {
        StreamRig failing = StreamRig.prepare(broker, service, "stuck");
        StreamRig sound = StreamRig.prepare(broker, service, "sound");
        failing.send("k", "1", "2");
        failing.save(SINK, "'outputs': ['next']}, {'topic': 'stuck.missing'}]").has(201);
        sound.save().has(201);
        failing.awaitFailure("stuck.missing does not exist");
        sound.send("k", "7");
        assertThat(sound.totalsOf("k")).containsExactly(7);
        broker.create("stuck.missing", 1, Map.of());
        assertThat(failing.totalsOf("k")).containsExactly(1, 3);
        failing.awaitStatus("state", "running");
    }

    @Test
    void itSaysWhenItsGroupKeepsItWaiting() throws Exception {
        StreamRig stream = StreamRig.prepare(broker, service, "locked");
        broker.create("locked.first", 1, Map.of());
        String state = "{'x': {}}, 'state': {'total': {'initial': 0, 'next': 'next'}}";
        String noState = "{'x': {}, 'total': {}}";
        stream.save(state, noState, "#.in", "#.first").has(201);
        stream.awaitStatus("partitions", 1);
        String group = stream.ownAmong(broker.admin.listGroups().all().get().stream()
                        .map(GroupListing::groupId)
                        .toList())
                .orElseThrow();
        try (var idler = broker.consumer(Map.of(
                "group.id", group, "partition.assignment.strategy", CooperativeStickyAssignor.class.getName()))) {
            idler.subscribe(List.of("locked.out"));
            await().until(() -> idler.poll(Duration.ofMillis(100)).isEmpty()
                    && !idler.assignment().isEmpty());
            // For another source the stream joins anew, and the rebalance waits for a member that polls no more.
            stream.save(state, noState).ok();
            stream.send("k", "2");
            stream.awaitFailure("has not let the stream join");
        }
        assertThat(stream.totalsOf("k")).containsExactly(4);
        stream.awaitStatus("state", "running");
    }

    @Test
    void pastItsRoomForStateItWaitsUntilKeysExpire() throws Exception {
        StreamRig stream = StreamRig.prepare(broker, service, "full");
        int keys = 8000;
        long first = System.currentTimeMillis() - 1000L * keys;
        for (int key = 0; key < keys; key++) {
            var _ = broker.producer.send(
                    new ProducerRecord<>("full.in", null, first + 1000L * key, text("k" + key), text("1")));
        }
        broker.producer.flush();
        stream.save().has(201);
        stream.awaitFailure("WARPLINE_KAFKA_STREAM_STATE_SIZE");
        assertThat(stream.status().get("lag").asInt()).isPositive();
        stream.save(SINK, SINK + ", 'state_ttl': 1").ok();
        assertThat(stream.results()).hasSize(keys).extracting(Message::key).doesNotHaveDuplicates();
        stream.awaitStatus("keys", 0);
        stream.awaitStatus("state_bytes", 0);
        stream.awaitStatus("state", "running");
    }

    @Test
    void itStopsRatherThanPartKeysFromTheirState() throws Exception {
        StreamRig stream = StreamRig.prepare(broker, service, "moved");
        stream.send("k", "1");
        stream.save().has(201);
        assertThat(stream.totalsOf("k")).containsExactly(1);
        broker.admin
                .createPartitions(Map.of("moved.in", NewPartitions.increaseTo(3)))
                .all()
                .get();
        stream.awaitFailure("has 3 partitions, and had 2");
    }

    @Test
    void aRestartFindsWhatHasBeenDeletedMeanwhile(@TempDir Path data) throws Exception {
        String settings = broker.prepare("restart", 1) + " WARPLINE_DATA_DIR=" + data;
        List<String> names = List.of("trimmed", "stateless", "placeless");
        try (RunningService first = RunningService.start("256m", settings)) {
            for (String name : names) {
                StreamRig stream = StreamRig.prepare(broker, first, name);
                broker.producer
                        .send(new ProducerRecord<>(name + ".in", 0, text("k"), text("1")))
                        .get();
                stream.save().has(201);
                assertThat(stream.totalsOf("k")).containsExactly(1);
            }
            first.terminate();
            assertThat(first.exitCode()).isZero();
        }
        for (String value : List.of("20", "300")) {
            broker.producer
                    .send(new ProducerRecord<>("trimmed.in", 0, text("k"), text(value)))
                    .get();
        }
        broker.admin
                .deleteRecords(Map.of(new TopicPartition("trimmed.in", 0), RecordsToDelete.beforeOffset(2)))
                .all()
                .get();
        Set<String> topics = broker.admin.listTopics().names().get();
        broker.admin
                .deleteTopics(new StreamRig(broker, null, "stateless")
                        .ownAmong(topics).stream().toList())
                .all()
                .get();
        broker.admin
                .deleteConsumerGroups(new StreamRig(broker, null, "placeless")
                        .ownAmong(topics).stream()
                                .map(topic -> topic.replaceAll("\\.state$", ""))
                                .toList())
                .all()
                .get();
        try (RunningService second = RunningService.start("256m", settings)) {
            StreamRig trimmed = new StreamRig(broker, second, "trimmed");
            assertThat(trimmed.totalsOf("k")).containsExactly(1, 301);
            assertThat(trimmed.status().toString()).contains("running", "1 records of trimmed.in-0 were deleted");
            new StreamRig(broker, second, "stateless").awaitFailure("has been deleted");
            new StreamRig(broker, second, "placeless").awaitFailure("has no offset");
        }
    }

    @Test
    void transactionsThatOutlastTheirTimeoutShrinkUntilTheyFit() throws Exception {
        String settings = broker.prepare("slow", 1) + " KAFKA_CLIENT_ID=slow KAFKA_TRANSACTION_TIMEOUT_MS=1000";
        broker.admin
                .alterClientQuotas(List.of(new ClientQuotaAlteration(
                        new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, "warpline-slow")),
                        List.of(new ClientQuotaAlteration.Op("producer_byte_rate", 100_000.0)))))
                .all()
                .get();
        try (RunningService throttled = RunningService.start("256m", settings)) {
            StreamRig stream = StreamRig.prepare(broker, throttled, "slow");
            stream.send(
                    "k", Collections.nCopies(64, "[1" + ",0".repeat(2000) + "]").toArray(String[]::new));
            stream.save("['next']", "['next', 'x']").has(201);
            assertThat(stream.totalsOf("k"))
                    .isEqualTo(IntStream.rangeClosed(1, 64).boxed().toList());
            assertThat(broker.read("slow.out")).as("with the aborted ones").hasSizeGreaterThan(64);
        }
    }
}
