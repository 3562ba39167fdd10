package io.warpline.kafka;

import static io.warpline.testing.Bodies.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.warpline.kafka.record.DeadLetter;
import io.warpline.problem.Problem;
import io.warpline.testing.Broker;
import io.warpline.testing.Message;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** An operator lists and replays dead letters. Each test begins with an empty topic of them, and the last takes the broker away. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DeadLettersIT {
    private static final String JOBS = "ops.jobs";
    private static final String RESULTS = "ops.results";
    private static final String DEAD = "ops.dead";
    private static final String LIST = "/v1/dead-letters";
    private static final String REPLAY = "/v1/dead-letters/replay";
    private static final byte[] ONES = json("{'x': [1, 1]}");
    private static final byte[] SINGULAR = json("{'a': [[0]]}");

    @AutoClose
    static Broker broker;

    @AutoClose
    static RunningService service;

    @BeforeAll
    static void start() throws Exception {
        broker = new Broker();
        service = RunningService.start(
                "256m",
                broker.prepare("ops", 1)
                        + " WARPLINE_DEVICES=cpu WARPLINE_KAFKA_TENANT=radar WARPLINE_API_KEYS=radar:radar-key,sonar:sonar-key");
    }

    @BeforeEach
    void emptyTheTopic() throws Exception {
        broker.remake(DEAD, 2);
    }

    @Test
    void aLetterSaysWhyAndItsReplayKeepsItsIdAndOrigin() throws Exception {
        byte[] job = json("{'inputs': {'x': [1, 2]}, 'steps': ["
                + "{'id': 'mix', 'op': 'add', 'inputs': {'a': 'x', 'b': {'tensor': 'gain'}}}]}");
        as("radar", "PUT", "/v1/tensors/gain", json("[1, 2, 3]")).has(201);
        broker.send(JOBS, "mixed", job, "x-mine", "kept");
        Message failure = broker.await(RESULTS, "mixed");
        Message letter = broker.await(DEAD, "mixed");
        String detail = failure.reply().json().get("detail").asText();
        assertThat(Stream.of("code", "detail", "step").map(letter::header))
                .containsExactly("invalid-argument", detail, "mix");
        JsonNode entry = list("").getFirst();
        assertThat(Stream.of("/state", "/code", "/detail", "/step", "/key", "/job_id", "/source/offset")
                        .map(field -> entry.at(field).asText()))
                .containsExactly(
                        "waiting",
                        "invalid-argument",
                        detail,
                        "mix",
                        "mixed",
                        failure.header("job-id"),
                        failure.header("source-offset"));

        // It fails again, and is then a new letter from the same origin.
        assertThat(replay("id=" + entry.get("id").asText()).get("replayed").asInt())
                .isEqualTo(1);
        JsonNode second = awaitLetters("", 1).getFirst();
        assertThat(second.get("id")).isNotEqualTo(entry.get("id"));
        assertThat(second.at("/source/replays").asInt()).isEqualTo(1);
        assertThat(replay("id=" + entry.get("id").asText())
                        .at("/skips/0/reason")
                        .asText())
                .contains("again=true");

        as("radar", "PUT", "/v1/tensors/gain", json("[10, 20]")).ok();
        replay("all=true");
        Message success = awaitReplayOf("mixed", "2");
        assertThat(success.reply().ok().text()).contains("[11.0,22.0]");
        for (String name :
                List.of("job-id", "source-topic", "source-partition", "source-offset", "source-timestamp", "x-mine")) {
            assertThat(success.header(name)).as(name).isEqualTo(failure.header(name));
        }
        assertThat(list("")).isEmpty();
        assertThat(list("state=replayed")).hasSize(2);
        replay("again=true&id=" + entry.get("id").asText());
        await().until(() -> resultsOf("mixed").size() == 4);
    }

    @Test
    void eachLetterIsReplayedOnceWhateverTheFiltersAndPages() throws Exception {
        for (int number = 0; number < 330; number++) {
            String code = List.of("internal", "not-found", "singular").get(number % 3);
            write(number % 2, "many", ONES, "op", "sum", "code", code, "job-id", "job" + number);
        }
        assertThat(list("limit=100")).hasSize(330).doesNotHaveDuplicates();
        List<JsonNode> internal = list("code=internal&limit=50");
        assertThat(internal)
                .hasSize(110)
                .allMatch(entry -> entry.get("code").asText().equals("internal"));

        assertThat(replayAll("id=" + internal.get(70).get("id").asText() + "&id=0-1"))
                .isEqualTo(2);
        assertThat(replayAll("code=internal&limit=40")).isEqualTo(109);
        assertThat(replayAll("code=internal")).isZero();
        assertThat(list("")).hasSize(219);
        assertThat(replayAll("all=true")).isEqualTo(219);
        assertThat(replayAll("all=true")).isZero();
        assertThat(list("")).isEmpty();
        assertThat(broker.read(JOBS))
                .filteredOn(job -> "many".equals(job.key()))
                .extracting(job -> job.header("job-id"))
                .hasSize(330)
                .doesNotHaveDuplicates();
    }

    @Test
    void aReplayDoesNotChaseTheJobsThatFailAgain() throws Exception {
        for (int number = 0; number < 3; number++) {
            broker.send(JOBS, "hopeless", SINGULAR, "op", "inv");
        }
        awaitLetters("", 3);
        JsonNode first = replay("all=true&limit=2");
        awaitLetters("", 3);
        assertThat(replayAll(URI.create(first.get("next").asText()).getQuery())).isEqualTo(1);
        assertThat(awaitLetters("", 3))
                .allMatch(entry -> entry.at("/source/replays").asInt() == 1);
    }

    @Test
    void lettersOfTheFirstReleaseAreListedAndReplayed() throws Exception {
        broker.send(JOBS, "old", ONES, "op", "sum");
        Message first = broker.await(RESULTS, "old");
        List<Object> notes = new ArrayList<>(List.of("op", "sum", "code", "internal"));
        for (String name : List.of("source-topic", "source-partition", "source-offset", "source-timestamp")) {
            notes.addAll(List.of(name, first.header(name)));
        }
        write(0, "old", ONES, notes.toArray());
        write(0, "bare", ONES, "op", "sum");
        // It is older than all of the jobs topic, so its offset is another job's now.
        var ancient = Broker.record(DEAD, "ancient", ONES, notes.toArray());
        broker.producer
                .send(new ProducerRecord<>(
                        DEAD, 0, System.currentTimeMillis() - 3_600_000, ancient.key(), ONES, ancient.headers()))
                .get();
        assertThat(list(""))
                .extracting(entry ->
                        entry.get("code").asText() + " " + entry.get("job_id").asText())
                .containsExactly("internal " + first.header("job-id"), "null null", "internal null");
        assertThat(replayAll("all=true")).isEqualTo(3);
        assertThat(awaitReplayOf("old", "1").header("job-id")).isEqualTo(first.header("job-id"));
        assertThat(awaitReplayOf("ancient", "1").header("job-id")).isNotEqualTo(first.header("job-id"));
        assertThat(broker.await(RESULTS, "bare").reply().data()).isEqualTo("2.0");
    }

    @Test
    void aLetterThatCannotBeReplayedIsReportedAndHoldsUpNoOther() throws Exception {
        byte[] noise = new byte[300_000];
        new Random(1).nextBytes(noise);
        write(0, "noise", noise, "code", "malformed");
        write(0, "cut", null, "code", "too-large", "omitted", "value");
        write(0, "sound", ONES, "op", "sum", "code", "internal");
        broker.configure(JOBS, "max.message.bytes", "200000");
        JsonNode outcome = replay("all=true");
        assertThat(outcome.get("replayed").asInt()).isEqualTo(1);
        assertThat(outcome.get("skips").findValuesAsText("id")).containsExactlyInAnyOrder("0-0", "0-1");
        assertThat(list("state=waiting,incomplete"))
                .extracting(entry -> entry.get("state").asText())
                .containsExactly("waiting", "incomplete");
        broker.configure(JOBS, "max.message.bytes", "1000000");
        assertThat(replay("id=0-0,0-9,7-0").get("skips").findValuesAsText("reason"))
                .hasSize(2)
                .allMatch(reason -> reason.contains("no such"));
        assertThat(list("state=replayed"))
                .extracting(entry -> entry.get("key").asText())
                .containsExactly("noise", "sound");
        await().until(() -> broker.read(DEAD).size() == 4);
    }

    @Test
    void aJobsTopicThatRefusesStopsTheReplayAndLosesNothing() throws Exception {
        write(1, "patient", ONES, "op", "sum", "code", "internal");
        broker.configure(JOBS, Broker.REFUSE_ALL, "0");
        ask("POST", REPLAY + "?all=true").assertProblem(503, "unavailable", "after 0 letters");
        broker.configure(JOBS, Broker.REFUSE_ALL, Long.toString(Long.MAX_VALUE));
        assertThat(replayAll("all=true")).isEqualTo(1);
        broker.await(RESULTS, "patient").reply().ok();
    }

    @Test
    void aStreamsLetterIsNeverReplayedAndOnlyItsTenantSeesIt() throws Exception {
        var record = new ConsumerRecord<>("plant.sensors", 3, 17, "pump".getBytes(UTF_8), ONES);
        Map.of("op", "sum", "job-id", "posing", "Stream-Tenant", "radar", "stream", "posing")
                .forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
        Problem problem = Problem.invalid("It has no samples.");
        write(0, DeadLetter.ofStream(DEAD, "radar", "levels", record, problem, true));
        write(0, DeadLetter.ofStream(DEAD, "sonar", "secret", record, problem, true));
        write(0, DeadLetter.ofStream(DEAD, "radar", "levels", record, problem, false));
        write(0, "job", ONES, "op", "sum", "code", "invalid-argument");

        assertThat(list("")).extracting(entry -> entry.get("id").asText()).containsExactly("0-3");
        assertThat(replay("again=true&id=0-0,0-1,0-2,0-9").get("skips").findValuesAsText("reason"))
                .satisfiesExactly(
                        own -> assertThat(own).contains("a stream's record"),
                        foreign -> assertThat(foreign).contains("no such"),
                        own -> assertThat(own).contains("a stream's record"),
                        missing -> assertThat(missing).contains("no such"));
        assertThat(replay("code=invalid-argument").toString())
                .isEqualTo("{\"replayed\":1,\"skipped\":0,\"skips\":[],\"next\":null}");
        assertThat(replayAll("all=true")).isZero();
        assertThat(broker.read(JOBS)).extracting(Message::key).doesNotContain("pump");
        assertThat(list("state=waiting,replayed,incomplete,stream&limit=1"))
                .extracting(entry -> Stream.of("/id", "/state", "/stream", "/op", "/job_id", "/source/offset")
                        .map(field -> entry.at(field).asText())
                        .toList())
                .containsExactly(
                        List.of("0-0", "stream", "levels", "null", "null", "17"),
                        List.of("0-2", "stream", "levels", "null", "null", "17"),
                        List.of("0-3", "replayed", "null", "sum", "null", ""));
    }

    @Test
    void aJobsOwnHeadersDoNotMakeItsLetterAStreams() throws Exception {
        broker.send(JOBS, "posing", SINGULAR, "op", "inv", "stream", "mine", "Stream-Tenant", "sonar");
        assertThat(awaitLetters("", 1).getFirst().get("stream").isNull()).isTrue();
        assertThat(replayAll("all=true")).isEqualTo(1);
        awaitLetters("", 1);
        assertThat(broker.read(JOBS))
                .filteredOn(job -> "posing".equals(job.key()))
                .extracting(job -> job.header("stream"))
                .containsExactly("mine", "mine");
    }

    @Test
    void onlyCommittedLettersCountAndAnOpenTransactionIsNotWaitedFor() throws Exception {
        try (var producer = broker.producer(Map.of("transactional.id", "letters"))) {
            producer.initTransactions();
            begin(producer, "committed");
            producer.commitTransaction();
            begin(producer, "aborted");
            producer.abortTransaction();
            begin(producer, "open");
            write(0, "behind", ONES, "op", "sum");
            write(1, "elsewhere", ONES, "op", "sum");

            assertThat(awaitLetters("", 2))
                    .extracting(entry -> entry.get("key").asText())
                    .containsExactly("committed", "elsewhere");
            // A marker, the aborted letter and its marker, and the two that are not settled.
            assertThat(replay("id=0-1,0-2,0-3,0-4,0-5").get("skips").findValuesAsText("reason"))
                    .extracting(reason -> reason.contains("transaction"))
                    .containsExactly(false, false, false, true, true);
            assertThat(replayAll("all=true")).isEqualTo(2);
            producer.abortTransaction();
        }
        assertThat(awaitLetters("", 1).getFirst().get("key").asText()).isEqualTo("behind");
        assertThat(replayAll("all=true")).isEqualTo(1);
        assertThat(list("state=waiting,replayed"))
                .extracting(entry ->
                        entry.get("key").asText() + " " + entry.get("state").asText())
                .containsExactly("committed replayed", "behind replayed", "elsewhere replayed");
    }

    @Test
    void onlyTheTenantOfTheJobsGetsInAndMistakesAreNamed() throws Exception {
        write(0, "private", ONES, "op", "sum", "code", "internal");
        as("sonar", "GET", LIST, new byte[0]).assertProblem(403, "forbidden", "WARPLINE_KAFKA_TENANT");
        as("sonar", "POST", REPLAY + "?all=true", new byte[0]).assertProblem(403, "forbidden", "");
        Map.of(
                        "", "all=true",
                        "?all=false", "all=true",
                        "?all=true&code=internal", "one of",
                        "?code=internl", "'internal'",
                        "?id=17", "0-17",
                        "?all=true&again=true", "by its id",
                        "?all=true&until=x", "until",
                        "?codes=internal", "'code'")
                .forEach((query, words) -> ask("POST", REPLAY + query).assertProblem(400, "invalid-argument", words));
        ask("GET", LIST + "?limit=1001").assertProblem(400, "invalid-argument", "1000");
        assertThat(list("")).hasSize(1);
    }

    @Test
    @Order(Order.DEFAULT + 1)
    void aMissingTopicAndABrokerThatIsDownAreNamed() throws Exception {
        broker.admin.deleteTopics(List.of(DEAD)).all().get();
        await().until(() -> !ask("GET", LIST).json().path("topic_exists").asBoolean(true));
        ask("POST", REPLAY + "?all=true").assertProblem(404, "not-found", DEAD);
        broker.crash();
        ask("GET", LIST).assertProblem(503, "unavailable", "Kafka");
    }

    private static void write(int partition, String key, byte[] value, Object... headers) throws Exception {
        write(partition, Broker.record(DEAD, key, value, headers));
    }

    private static void write(int partition, ProducerRecord<byte[], byte[]> letter) {
        var _ = broker.producer.send(inPartition(partition, letter));
        broker.producer.flush();
    }

    /** Opens a transaction, with one job's letter in the first partition. */
    private static void begin(KafkaProducer<byte[], byte[]> producer, String key) throws Exception {
        producer.beginTransaction();
        producer.send(inPartition(0, Broker.record(DEAD, key, ONES, "op", "sum")))
                .get();
    }

    private static ProducerRecord<byte[], byte[]> inPartition(int partition, ProducerRecord<byte[], byte[]> letter) {
        return new ProducerRecord<>(DEAD, partition, letter.key(), letter.value(), letter.headers());
    }

    /** All pages. */
    private static List<JsonNode> list(String query) {
        List<JsonNode> entries = new ArrayList<>();
        for (String page = LIST + "?" + query; page != null; ) {
            JsonNode answer = page(page);
            answer.get("dead_letters").forEach(entries::add);
            page = answer.get("next").textValue();
        }
        return entries;
    }

    private static List<JsonNode> awaitLetters(String query, int count) {
        return await().until(() -> list(query), entries -> entries.size() == count);
    }

    private static JsonNode replay(String query) {
        return ask("POST", REPLAY + "?" + query).ok().json();
    }

    /** Goes on until the end, and returns how many were replayed. */
    private static int replayAll(String query) {
        int count = 0;
        for (String next = REPLAY + "?" + query; next != null; ) {
            JsonNode outcome = ask("POST", next).ok().json();
            count += outcome.get("replayed").asInt();
            next = outcome.get("next").textValue();
        }
        return count;
    }

    private static List<Message> resultsOf(String key) {
        return broker.read(RESULTS).stream()
                .filter(result -> key.equals(result.key()))
                .toList();
    }

    private static Message awaitReplayOf(String key, String replays) {
        return await().until(
                        () -> resultsOf(key).stream()
                                .filter(result -> replays.equals(result.header("replays")))
                                .toList(),
                        found -> !found.isEmpty())
                .getFirst();
    }

    /** It asks again if the broker was too late for the service, as it can be on a busy machine. */
    private static JsonNode page(String path) {
        return await().pollDelay(Duration.ZERO)
                .until(
                        () -> ask("GET", path),
                        reply -> reply.status != 503 || !reply.text().contains("imed out"))
                .ok()
                .json();
    }

    private static Reply ask(String method, String path) {
        return as("radar", method, path, new byte[0]);
    }

    private static Reply as(String tenant, String method, String path, byte[] body) {
        return service.send(service.request(path)
                .header("Authorization", "Bearer " + tenant + "-key")
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body)));
    }
}
