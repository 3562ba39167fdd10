package io.warpline.app;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Server.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.warpline.problem.Backoff;
import io.warpline.testing.Broker;
import io.warpline.testing.Databases;
import io.warpline.testing.Message;
import io.warpline.testing.Postgres;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import io.warpline.testing.S3;
import io.warpline.testing.Server;
import io.warpline.testing.SlowJobs;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/**
 * Two replicas on Kafka, PostgreSQL and S3 take jobs through every fault in turn. Each job has an answer of its own.
 *
 * <p>This is the short form, unless {@code -Dwarpline.faults=full}.
 */
@EnabledIfEnvironmentVariable(named = Postgres.ENABLED, matches = "true")
class FaultIT {
    private static final boolean IS_FULL = "full".equals(System.getProperty("warpline.faults"));
    private static final int KAFKA_JOBS = IS_FULL ? 10_000 : 1500;
    private static final int ASYNC_JOBS = KAFKA_JOBS / 5;

    private static final int QUOTED_CHARACTERS = 500;

    /** Longer than a lease and a session. */
    private static final Duration FREEZE = Duration.ofSeconds(12);

    private enum Fault {
        KILL,
        TERMINATE,
        FREEZE,
        REBALANCE,
        BROKER_RESTART,
        DATABASE_RESTART,
        DATABASE_READ_ONLY,
        DAMAGED_PAYLOAD,
        TOPIC_REMADE
    }

    @AutoClose
    private final Broker broker = new Broker();

    @AutoClose
    private final Postgres postgres = new Postgres();

    @AutoClose
    private final S3 s3 = new S3();

    private final String database = postgres.newDatabase();
    private final String settings = broker.prepare("faults", 4) + Broker.SHORT_SESSION + " " + s3.settings()
            + " WARPLINE_DEVICES=cpu WARPLINE_LEASE=5s WARPLINE_DATABASE_URL=" + database;
    private final List<RunningService> replicas = new CopyOnWriteArrayList<>();
    private final List<Future<?>> sent = new ArrayList<>();
    private final Map<Integer, String> accepted = new ConcurrentHashMap<>();

    /** The addresses of the jobs whose bodies were damaged. */
    private final Set<String> damaged = new HashSet<>();

    private final Semaphore submitters = new Semaphore(32);
    private final List<String> lost = new ArrayList<>();
    private final List<String> wrong = new ArrayList<>();
    private final List<String> unexpected = new ArrayList<>();
    private int duplicates;
    private int retaken;

    FaultIT() throws Exception {}

    @AfterEach
    void stopReplicas() throws IOException {
        for (RunningService replica : replicas) {
            replica.close();
        }
    }

    @Test
    void noAcceptedJobIsLostOrWrong() throws Exception {
        replicas.addAll(List.of(startReplica(), startReplica()));
        int waves = Fault.values().length * (IS_FULL ? 2 : 1);
        try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int wave = 0; wave < waves; wave++) {
                await().atMost(PATIENCE)
                        .ignoreExceptions()
                        .until(() -> replicas.stream()
                                .allMatch(replica -> replica.metric("warpline_kafka_partitions") == 2));
                int firstAsync = ASYNC_JOBS * wave / waves;
                IntStream.range(firstAsync, ASYNC_JOBS * (wave + 1) / waves)
                        .forEach(number -> clients.execute(() -> submit(number)));
                await().pollInterval(Duration.ofMillis(2))
                        .atMost(PATIENCE)
                        .until(() -> accepted.size() >= firstAsync + ASYNC_JOBS / waves / 2);
                Fault fault = Fault.values()[wave % Fault.values().length];
                int firstRecord = KAFKA_JOBS * wave / waves;
                int endRecord = KAFKA_JOBS * (wave + 1) / waves;
                if (fault == Fault.TOPIC_REMADE) {
                    remakeTopic(firstRecord, endRecord);
                    continue;
                }
                produce(firstRecord, endRecord);
                int victim = (wave + wave / Fault.values().length) % 2;
                // The fault is to strike work in flight.
                Backoff.await(
                        Duration.ofSeconds(5), () -> replicas.get(victim).metric("warpline_kafka_buffered_bytes") > 0);
                strike(fault, victim);
            }
        }
        awaitAcknowledgements();
        Backoff.await(PATIENCE, this::isEverythingCommitted);
        auditRecords();
        auditJobs();
        System.out.printf(
                "%d Kafka and %d asynchronous jobs under %d faults: %d lost, %d wrong, %d unexpected, %d duplicate results, %d asynchronous jobs taken up again%n",
                KAFKA_JOBS, ASYNC_JOBS, waves, lost.size(), wrong.size(), unexpected.size(), duplicates, retaken);
        assertThat(List.of(lost, wrong, unexpected))
                .as("lost, wrong, unexpected")
                .containsOnly(List.of());
    }

    private void strike(Fault fault, int victim) throws Exception {
        RunningService replica = replicas.get(victim);
        switch (fault) {
            case KILL -> replace(victim);
            case TERMINATE -> {
                replica.terminate();
                assertThat(replica.exitCode()).isZero();
                replace(victim);
            }
            case FREEZE -> {
                Server.signal(replica.process(), "STOP");
                Thread.sleep(FREEZE);
                Server.signal(replica.process(), "CONT");
            }
            case REBALANCE -> {
                try (var intruder = broker.consumer(Map.of(
                        "group.id",
                        "faults",
                        "partition.assignment.strategy",
                        "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"))) {
                    intruder.subscribe(List.of("faults.jobs"));
                    await().pollInSameThread().atMost(PATIENCE).until(() -> {
                        intruder.poll(Duration.ofMillis(100));
                        return !intruder.assignment().isEmpty();
                    });
                }
            }
            case BROKER_RESTART -> restart(broker);
            case DATABASE_RESTART -> restart(postgres);
            case DATABASE_READ_ONLY -> {
                postgres.setReadOnly(true);
                await().until(() ->
                        replicas.stream().allMatch(each -> each.metric("warpline_dependency_up", "database") == 0));
                postgres.setReadOnly(false);
            }
            case DAMAGED_PAYLOAD -> damageABody(replica);
            case TOPIC_REMADE -> throw new IllegalArgumentException("It comes before its records");
        }
    }

    private void produce(int first, int end) {
        IntStream.range(first, end)
                .mapToObj(number -> Broker.record("faults.jobs", Integer.toString(number), jobOf(number)))
                .forEach(record -> sent.add(broker.producer.send(record)));
    }

    /** Throws if the broker did not take a record, which would otherwise count as one that the service lost. */
    private void awaitAcknowledgements() throws Exception {
        for (Future<?> record : sent) {
            record.get();
        }
    }

    /**
     * Deleting a topic discards what is unanswered, so it waits for the answers first. The replicas sleep until the new topic has
     * more records than the old, as if it had all happened between two polls.
     */
    private void remakeTopic(int first, int end) throws Exception {
        awaitAcknowledgements();
        await().until(this::isEverythingCommitted);
        // After this one, the offsets are low enough for the rest of the wave to pass them.
        broker.remake("faults.jobs", 4);
        int middle = first + (end - first) / 4;
        produce(first, middle);
        awaitAcknowledgements();
        await().until(this::isEverythingCommitted);
        signalReplicas("STOP");
        broker.remake("faults.jobs", 4);
        produce(middle, end);
        awaitAcknowledgements();
        signalReplicas("CONT");
    }

    private void signalReplicas(String name) throws Exception {
        for (RunningService replica : replicas) {
            Server.signal(replica.process(), name);
        }
    }

    /** A trigger parks the job until its object has been changed. The change leaves it valid, with another answer. */
    private void damageABody(RunningService replica) throws Exception {
        await().ignoreExceptions().until(() -> replica.metric("warpline_dependency_up", "database") == 1);
        Databases.execute(database, """
            CREATE OR REPLACE FUNCTION park() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.suspect = 2; RETURN NEW; END';
            CREATE OR REPLACE TRIGGER park BEFORE INSERT ON jobs FOR EACH ROW WHEN (NEW.operation = 'max') EXECUTE FUNCTION park()""");
        String body = "{'op': 'max', 'inputs': {'x': [1" + ", 0".repeat(12_000) + "]}}";
        damaged.add(replica.submit("/v1/jobs", json(body)));
        s3.replace(
                Databases.column(database, "SELECT payload FROM jobs WHERE suspect = 2")
                        .getFirst(),
                json(body.replace('1', '7')));
        Databases.execute(database, "UPDATE jobs SET suspect = 0 WHERE suspect = 2");
    }

    private static void restart(Server server) throws Exception {
        server.crash();
        Thread.sleep(FREEZE.dividedBy(2));
        server.start();
    }

    private void replace(int index) throws IOException {
        replicas.get(index).close();
        replicas.set(index, startReplica());
    }

    private RunningService startReplica() throws IOException {
        RunningService replica = RunningService.start("256m", settings);
        replica.port();
        return replica;
    }

    /** As a careful client does: again with the same key, on either replica, until it has a 202. */
    private void submit(int number) {
        submitters.acquireUninterruptibly();
        AtomicInteger tries = new AtomicInteger(number);
        try {
            Reply reply = await().pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .atMost(PATIENCE)
                    .ignoreExceptions()
                    .until(
                            () -> replicas.get(tries.getAndIncrement() % 2)
                                    .post(
                                            "/v1/jobs",
                                            jobOf(number),
                                            "Prefer",
                                            "respond-async",
                                            "Idempotency-Key",
                                            "job" + number),
                            answer -> answer.status != 503 && answer.status != 429);
            accepted.put(number, reply.has(202).headers.get("location"));
        } finally {
            submitters.release();
        }
    }

    /** Most are small solves. Some are slow, some are too large for the database, and some must fail. */
    private static byte[] jobOf(int number) {
        if (number % 25 == 1) {
            return SlowJobs.ofSize(200, number);
        }
        if (number % 25 == 2) {
            return json("{'op': 'cumulative_sum', 'inputs': {'x': [" + number + ", 0".repeat(12_000) + "]}}");
        }
        return json("{'op': 'solve', 'inputs': {'a': [[0, %d], [4, 0]], 'b': [2, %d]}}"
                .formatted(number % 25 == 3 ? 0 : 2, 4 * number));
    }

    private void judge(String job, int number, Reply result) {
        String wanted = switch (number % 25) {
            case 1 -> number + ".0";
            case 2 -> "[" + String.join(",", Collections.nCopies(12_001, number + ".0")) + "]";
            case 3 -> "singular";
            default -> "[" + number + ".0,1.0]";
        };
        if (!wanted.equals(
                result.status == 200 ? result.data() : result.json().get("code").asText())) {
            (result.status == 200 ? wrong : unexpected)
                    .add(job + " gave " + StringUtils.abbreviate(result.text(), QUOTED_CHARACTERS));
        }
    }

    private boolean isEverythingCommitted() {
        try (var reader = broker.consumer(Map.of("group.id", "faults"))) {
            var partitions = IntStream.range(0, 4)
                    .mapToObj(index -> new TopicPartition("faults.jobs", index))
                    .collect(Collectors.toSet());
            var committed = reader.committed(partitions);
            return reader.endOffsets(partitions).entrySet().stream()
                    .allMatch(end -> committed.get(end.getKey()) != null
                            && committed.get(end.getKey()).offset() == end.getValue());
        }
    }

    /** A result for no job, or a repeat under another id, is unexpected. */
    private void auditRecords() {
        Map<String, List<Message>> byKey =
                new HashMap<>(broker.read("faults.results").stream().collect(Collectors.groupingBy(Message::key)));
        for (int number = 0; number < KAFKA_JOBS; number++) {
            List<Message> results = byKey.remove(Integer.toString(number));
            String job = "Record " + number;
            if (results == null) {
                lost.add(job);
                continue;
            }
            duplicates += results.size() - 1;
            Set<String> ids =
                    results.stream().map(result -> result.header("job-id")).collect(Collectors.toSet());
            if (ids.size() > 1) {
                unexpected.add(job + " has the ids " + ids);
            }
            for (Message result : results) {
                judge(job, number, result.reply());
            }
        }
        byKey.keySet().forEach(key -> unexpected.add("A result has the key " + key));
    }

    /** A job that no 202 named is unexpected. */
    private void auditJobs() {
        RunningService replica = replicas.getFirst();
        Backoff.await(PATIENCE, () -> {
            Reply unfinished = replica.get("/v1/jobs?state=queued,running");
            return unfinished.status == 200 && unfinished.json().get("jobs").isEmpty();
        });
        Set<String> listed = new HashSet<>();
        for (String page = "/v1/jobs?limit=1000"; page != null; ) {
            JsonNode listing = replica.get(page).ok().json();
            for (JsonNode job : listing.get("jobs")) {
                listed.add("/v1/jobs/" + job.get("id").asText());
                retaken += job.get("attempts").asInt() > 1 ? 1 : 0;
            }
            page = listing.get("next").textValue();
        }
        assertThat(accepted).hasSize(ASYNC_JOBS);
        accepted.forEach((number, job) -> {
            Reply result = replicas.get(number % 2).get(job + "/result");
            if (!listed.remove(job) || result.status == 409) {
                lost.add("Job " + number + " at " + job);
            } else {
                judge("Job " + number, number, result);
            }
        });
        for (String job : damaged) {
            Reply result = replica.get(job + "/result");
            if (!listed.remove(job)) {
                lost.add("The damaged job at " + job);
            }
            if (result.status == 200) {
                wrong.add("The damaged job gave " + result.text());
            } else {
                result.assertProblem(500, "internal", "is damaged");
            }
        }
        listed.forEach(job -> unexpected.add("No 202 named " + replica.get(job).text()));
    }
}
