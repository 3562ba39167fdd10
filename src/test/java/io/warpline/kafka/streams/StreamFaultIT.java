package io.warpline.kafka.streams;

import static io.warpline.testing.Bodies.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.warpline.problem.Backoff;
import io.warpline.testing.Broker;
import io.warpline.testing.Message;
import io.warpline.testing.Postgres;
import io.warpline.testing.RunningService;
import io.warpline.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two replicas share a stream through every fault, and must write what one undisturbed service writes for the same records.
 *
 * <p>This is the short form, unless {@code -Dwarpline.faults=full}. {@code -Dwarpline.seed} chooses other records and faults.
 */
@EnabledIfEnvironmentVariable(named = Postgres.ENABLED, matches = "true")
class StreamFaultIT {
    private static final boolean IS_FULL = "full".equals(System.getProperty("warpline.faults"));
    private static final long SEED = Long.getLong("warpline.seed", 1);
    private static final int RECORDS = IS_FULL ? 200_000 : 20_000;
    private static final int KEYS = RECORDS / 20;
    private static final int ROUNDS = IS_FULL ? 3 : 1;
    private static final int RECORDS_PER_SECOND = IS_FULL ? 250 : 100;
    private static final int BURST = 20;
    private static final int PARTITIONS = 4;
    private static final Set<TopicPartition> SOURCE = IntStream.range(0, PARTITIONS)
            .mapToObj(index -> new TopicPartition(SensorRecords.TOPIC, index))
            .collect(toSet());

    /** The full form has the defaults. Here a transaction outlasts its session, so the next owner finds it open. */
    private static final String TIMEOUTS =
            IS_FULL ? "" : " KAFKA_SESSION_TIMEOUT_MS=4000 KAFKA_TRANSACTION_TIMEOUT_MS=6000";

    private static final String LOG_REBALANCES = "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.coordinator=info";
    private static final List<String> BROKER_SETTINGS = IS_FULL
            ? List.of(LOG_REBALANCES)
            : List.of(
                    LOG_REBALANCES,
                    "group.min.session.timeout.ms=1000",
                    "transaction.abort.timed.out.transaction.cleanup.interval.ms=500");

    /** For requests that a replica sent before it was stopped to take effect. */
    private static final Duration SETTLING = Duration.ofMillis(150);

    private enum Fault {
        KILL,
        /** It wakes as soon as it has lost its partitions, and tries to commit what it had written. */
        FREEZE_IN_TRANSACTION,
        /** It wakes when the other replica has gone further, and tries to write from state that is stale. */
        FREEZE_UNTIL_OVERTAKEN,
        STOP_AND_START,
        BROKER_RESTART
    }

    private record Replica(RunningService service, String client) {
        void wake() throws Exception {
            Server.signal(service.process(), "CONT");
        }
    }

    @AutoClose
    private final Broker broker = new Broker("", BROKER_SETTINGS);

    @AutoClose
    private final Postgres postgres = new Postgres();

    @TempDir
    private Path payloads;

    private final String database = postgres.newDatabase();
    private final Random random = new Random(SEED);
    private final SensorRecords sensors = new SensorRecords(SEED, RECORDS, KEYS);
    private final List<Replica> replicas = new ArrayList<>();
    private final List<String> history = new ArrayList<>();
    private int starts;

    StreamFaultIT() throws Exception {}

    @AfterEach
    void stopReplicas() throws IOException {
        while (!replicas.isEmpty()) {
            replicas.removeLast().service.close();
        }
    }

    @Test
    void eachKeysResultsAreThoseOfAnUndisturbedRun() throws Exception {
        broker.create(SensorRecords.TOPIC, PARTITIONS, Map.of());
        try {
            runWithFaults();
            stopReplicas();
            runUndisturbed();
            audit();
        } catch (Exception | AssertionError failure) {
            printLogs();
            throw new AssertionError("With -Dwarpline.seed=" + SEED + ", after " + history, failure);
        }
    }

    /** A replica that is stuck says nothing, so it is first made to list its threads. */
    private void printLogs() throws Exception {
        for (Replica replica : replicas) {
            if (replica.service.process().isAlive()) {
                replica.wake();
                Server.signal(replica.service.process(), "QUIT");
                var _ = Backoff.await(
                        Duration.ofSeconds(10), () -> replica.service.log().contains("JNI global refs"));
            }
            System.out.println(replica.client + ":\n" + replica.service.log());
        }
        System.out.println("The broker:\n" + broker.log());
    }

    private void runWithFaults() throws Exception {
        makeTopics("faults");
        replicas.add(startReplica());
        replicas.add(startReplica());
        StreamGroup group = saveStream(replicas.getFirst().service, "faults");
        List<Fault> faults = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            faults.addAll(List.of(Fault.values()));
        }
        Collections.shuffle(faults, random);
        try (Feeder feeder = new Feeder(broker.producer, sensors.records, RECORDS_PER_SECOND)) {
            awaitSharing(group);
            for (int index = 0; index < faults.size(); index++) {
                // Each fault meets a backlog and a steady flow. Records are kept for after the last, to show what it
                // did to the state.
                int share = feeder.left() / (faults.size() - index + 1);
                feeder.burst(share / 2);
                feeder.allow(share / 2);
                int victim = random.nextInt(2);
                history.add(faults.get(index) + " of " + replicas.get(victim).client);
                strike(faults.get(index), victim, group, feeder);
                awaitSharing(group);
            }
            feeder.finish();
        }
        eventually(() -> group.committed(SOURCE) == RECORDS);
        int committed = broker.readCommitted(group.changelog()).size();
        assertThat(broker.read(group.changelog()).size())
                .as("states, with those of aborted transactions")
                .isGreaterThan(committed);
    }

    private void runUndisturbed() throws Exception {
        makeTopics("calm");
        try (var service = RunningService.start("512m", broker.settings("calm") + " WARPLINE_DEVICES=cpu")) {
            StreamGroup group = saveStream(service, "calm");
            eventually(() -> group.committed(SOURCE) == RECORDS);
        }
    }

    private void strike(Fault fault, int victim, StreamGroup group, Feeder feeder) throws Exception {
        Replica replica = replicas.get(victim);
        Replica other = replicas.get(1 - victim);
        Set<TopicPartition> owned = freezeAtWork(replica, fault != Fault.FREEZE_UNTIL_OVERTAKEN, group, feeder);
        switch (fault) {
            case KILL -> replace(victim);
            case FREEZE_IN_TRANSACTION -> {
                eventually(() -> group.partitionsOf(other.client).equals(SOURCE));
                replica.wake();
            }
            case FREEZE_UNTIL_OVERTAKEN -> {
                long end = group.end(owned);
                eventually(() -> group.committed(owned) >= end);
                replica.wake();
            }
            case STOP_AND_START -> {
                replica.service.terminate();
                replica.wake();
                assertThat(replica.service.exitCode()).isZero();
                replace(victim);
            }
            case BROKER_RESTART -> {
                broker.crash();
                replica.wake();
                broker.start();
            }
        }
    }

    /**
     * Stops a replica again and again, until the broker shows that it was stopped with work in flight: in a transaction that
     * has written state, or else outside one, with records that it has not committed. Returns its partitions, and leaves it stopped.
     */
    private Set<TopicPartition> freezeAtWork(Replica replica, boolean isInTransaction, StreamGroup group, Feeder feeder)
            throws Exception {
        for (int tries = 1; ; tries++) {
            Set<TopicPartition> owned =
                    await().until(() -> group.partitionsOf(replica.client), partitions -> !partitions.isEmpty());
            // A transaction can be over in less time than a shell takes to start, so this one waits for a line.
            Process stopper = new ProcessBuilder(
                            "bash",
                            "-c",
                            "read && kill -STOP " + replica.service.process().pid())
                    .start();
            feeder.burst(BURST);
            broker.producer.flush();
            long end = group.end(owned);
            if (isInTransaction) {
                await().pollInSameThread()
                        .pollInterval(Duration.ofMillis(1))
                        .until(() -> !group.openTransactions(owned).isEmpty() || group.committed(owned) >= end);
            }
            try (var trigger = stopper.getOutputStream()) {
                trigger.write('\n');
            }
            assertThat(stopper.waitFor()).isZero();
            Thread.sleep(SETTLING);
            boolean isOpen = !group.openTransactions(owned).isEmpty();
            if ((isInTransaction ? isOpen : !isOpen && group.committed(owned) < end)
                    && group.partitionsOf(replica.client).equals(owned)) {
                System.out.printf("%s, at try %d, with %d records left%n", history.getLast(), tries, feeder.left());
                return owned;
            }
            replica.wake();
        }
    }

    /** Until each replica serves half of the partitions, and what had been sent is committed. */
    private void awaitSharing(StreamGroup group) throws Exception {
        for (Replica replica : replicas) {
            eventually(() -> {
                JsonNode status =
                        replica.service.get("/v1/streams/digests").json().get("status");
                return status.get("partitions").asInt() == PARTITIONS / 2
                        && status.get("restoring").asInt() == 0
                        && group.partitionsOf(replica.client).size() == PARTITIONS / 2;
            });
        }
        long end = await().ignoreExceptions().until(() -> group.end(SOURCE), Objects::nonNull);
        eventually(() -> group.committed(SOURCE) >= end);
    }

    private void audit() {
        List<Message> levels = auditTopic("levels");
        assertSame("digests", byKey(levels, StreamFaultIT::digestOf), sensors.digests);
        assertSame("alarms", byKey(auditTopic("alarms"), StreamFaultIT::digestOf), sensors.alarms);
        List<Message> letters = auditTopic("dead");
        assertThat(letters.stream()
                        .map(letter -> Integer.parseInt(letter.header("x-number")))
                        .sorted())
                .containsExactlyElementsOf(sensors.refused);
        int aborted = broker.read("faults.levels").size() - levels.size();
        System.out.printf(
                "Seed %d: %d records of %d keys under %d faults gave the same %d results and %d dead letters. %d results were aborted.%n",
                SEED, RECORDS, KEYS, history.size(), levels.size(), letters.size(), aborted);
    }

    /** Compares the two runs' topics of this kind, and returns the records of the disturbed one. */
    private List<Message> auditTopic(String kind) {
        List<Message> disturbed = broker.readCommitted("faults." + kind);
        List<Message> calm = broker.readCommitted("calm." + kind);
        assertSame(kind, byKey(disturbed, StreamFaultIT::describe), byKey(calm, StreamFaultIT::describe));
        return disturbed;
    }

    private static <T> void assertSame(String what, Map<String, List<T>> got, Map<String, List<T>> wanted) {
        wanted.forEach((key, values) ->
                assertThat(got.get(key)).as(what + " of " + key).isEqualTo(values));
        assertThat(got.size()).as("keys with " + what).isEqualTo(wanted.size());
    }

    /** Records without a key have an order only within their source's partition. */
    private static <T> Map<String, List<T>> byKey(List<Message> messages, Function<Message, T> view) {
        return messages.stream()
                .collect(groupingBy(
                        message -> Objects.requireNonNullElse(message.key(), message.header("source-partition")),
                        mapping(view, toList())));
    }

    /** Every byte of it. A dead letter's own timestamp is when it was written, so only a result's counts. */
    private static String describe(Message message) {
        var record = message.record();
        return (record.topic().endsWith(".dead") ? "" : record.timestamp() + " ")
                + Arrays.stream(record.headers().toArray())
                        .map(header -> header.key() + "=" + new String(header.value(), ISO_8859_1))
                        .toList()
                + new String(record.value(), ISO_8859_1);
    }

    private static long digestOf(Message result) {
        return result.json().get("digest").asLong();
    }

    /** The sinks have other numbers of partitions than the source, so both replicas write to each. */
    private void makeTopics(String name) throws Exception {
        broker.prepare(name, 1);
        broker.create(name + ".levels", 3, Map.of());
        broker.create(name + ".alarms", 1, Map.of());
    }

    private StreamGroup saveStream(RunningService service, String name) {
        service.put("/v1/pipelines/digest", json(SensorRecords.PIPELINE)).has(201);
        service.put("/v1/streams/digests", SensorRecords.stream(name)).has(201);
        return await().ignoreExceptions().until(() -> StreamGroup.find(broker.admin, name), Objects::nonNull);
    }

    private void replace(int index) throws IOException {
        replicas.get(index).service.close();
        replicas.set(index, startReplica());
    }

    private Replica startReplica() throws IOException {
        String client = "replica-%02d".formatted(++starts);
        String settings = broker.settings("faults") + TIMEOUTS + " WARPLINE_DEVICES=cpu KAFKA_CLIENT_ID=" + client
                + " WARPLINE_DATABASE_URL=" + database + " WARPLINE_PAYLOADS=" + payloads;
        return new Replica(RunningService.start("512m", settings), client);
    }

    /** It outlasts a broker that is away. */
    private static void eventually(Callable<Boolean> condition) {
        await().pollDelay(Duration.ZERO).ignoreExceptions().until(condition);
    }
}
