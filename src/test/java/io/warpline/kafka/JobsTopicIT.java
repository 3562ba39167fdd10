package io.warpline.kafka;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.testing.Broker;
import io.warpline.testing.Message;
import io.warpline.testing.RunningService;
import io.warpline.testing.Server;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** No record is passed over, whatever happens to the jobs topic and whatever it holds. */
class JobsTopicIT {
    private static final byte[] ONES = json("{'x': [1, 1]}");
    private static final int MEBIBYTE = 1 << 20;

    @AutoClose
    static Broker broker;

    @BeforeAll
    static void startBroker() throws IOException {
        broker = new Broker();
    }

    @Test
    void twoReplicasAnswerAllOfATopicThatIsMadeAgain() throws Exception {
        String settings = broker.prepare("twice", 2) + " KAFKA_AUTO_OFFSET_RESET=latest";
        try (RunningService first = start(settings);
                RunningService second = start(settings)) {
            List<RunningService> replicas = List.of(first, second);
            await().until(() -> replicas.stream().allMatch(one -> one.metric("warpline_kafka_partitions") == 1));
            send("twice", "old", 2, 20);
            awaitResults("twice", "old", 20);
            broker.awaitCommit("twice", 10);
            // They find the new topic longer than their offsets, and never see it missing.
            for (RunningService replica : replicas) {
                Server.signal(replica.process(), "STOP");
            }
            broker.remake("twice.jobs", 2);
            send("twice", "new", 2, 60);
            for (RunningService replica : replicas) {
                Server.signal(replica.process(), "CONT");
            }
            String topicId = broker.idOf("twice.jobs");
            assertThat(awaitResults("twice", "new", 60))
                    .allMatch(result -> result.header("job-id").startsWith(topicId));
            await().until(() -> first.metric("warpline_kafka_lag_records") == 0);
        }
    }

    @Test
    void offsetsThatAreNotInTheLogLoseNothingThatItHolds() throws Exception {
        String settings = broker.prepare("gone", 1) + " KAFKA_AUTO_OFFSET_RESET=latest";
        commit("gone", 0, new OffsetAndMetadata(0));
        send("gone", "old", 1, 10);
        try (RunningService service = start(settings)) {
            broker.awaitCommit("gone", 10);
            service.terminate();
            assertThat(service.exitCode()).isZero();
        }
        OffsetAndMetadata late = broker.committed("gone");
        broker.remake("gone.jobs", 3);
        send("gone", "new", 3, 60);
        // A commit that arrives after the deletion, one past the end, and a sound one from the first release.
        commit("gone", 0, late);
        commit("gone", 1, new OffsetAndMetadata(1000));
        commit("gone", 2, new OffsetAndMetadata(19, ""));
        try (RunningService service = start(settings)) {
            assertThat(awaitResults("gone", "new", 41))
                    .filteredOn(result -> result.header("source-partition").equals("2"))
                    .extracting(result -> result.header("source-offset"))
                    .containsExactly("19");

            // Retention passes the consumer. A fetch that is under way may still bring the first of these.
            Server.signal(service.process(), "STOP");
            send("gone", "early", 1, 1);
            send("gone", "deleted", 1, 5);
            send("gone", "kept", 1, 4);
            broker.admin
                    .deleteRecords(Map.of(new TopicPartition("gone.jobs", 0), RecordsToDelete.beforeOffset(26)))
                    .all()
                    .get();
            Server.signal(service.process(), "CONT");
            awaitResults("gone", "kept", 4);
            broker.awaitCommit("gone", 30);
            assertThat(service.metric("warpline_kafka_records_deleted_total"))
                    .isEqualTo(6
                            - awaitResults("gone", "early", 0).size()
                            - awaitResults("gone", "deleted", 0).size());
        }
    }

    @Test
    void recordsThatInflatePastTheHeapGetTheirResultOrTheirProblem() throws Exception {
        String settings = broker.prepare("zeros", 1);
        byte[] padded = new byte[8 * MEBIBYTE];
        Arrays.fill(padded, (byte) ' ');
        System.arraycopy(ONES, 0, padded, 0, ONES.length);
        byte[] overLimit = new byte[24 * MEBIBYTE];
        try (var producer = broker.producer(
                Map.of("compression.type", "zstd", "max.request.size", "200000000", "buffer.memory", "200000000"))) {
            for (int number = 0; number < 20; number++) {
                producer.send(Broker.record("zeros.jobs", "fits" + number, padded, "op", "sum"))
                        .get();
            }
            for (int number = 0; number < 6; number++) {
                producer.send(Broker.record("zeros.jobs", "over" + number, overLimit, "x-kept", "yes"))
                        .get();
            }
            producer.send(Broker.record("zeros.jobs", "header", ONES, "op", "sum", "x-bulk", overLimit))
                    .get();
            try (RunningService service = RunningService.start("160m", "WARPLINE_DEVICES=cpu " + settings)) {
                assertThat(awaitResults("zeros", "fits", 20))
                        .allMatch(result -> result.reply().data().equals("2.0"));
                for (Message result : awaitResults("zeros", "over", 6)) {
                    result.reply().assertProblem(413, "too-large", "24.00 MiB");
                    assertThat(result.header("x-kept")).isEqualTo("yes");
                }
                broker.awaitCommit("zeros", 27);
                producer.send(Broker.record("zeros.jobs", "unreadable", new byte[170 * MEBIBYTE]))
                        .get();
                send("zeros", "after", 1, 3);
                awaitResults("zeros", "after", 3);
                broker.awaitCommit("zeros", 31);
                assertThat(broker.read("zeros.results"))
                        .filteredOn(result -> result.key() == null)
                        .allSatisfy(result -> result.reply().assertProblem(413, "too-large", "-Xmx"))
                        .extracting(result -> result.header("source-offset"))
                        .containsExactlyInAnyOrder("26", "27");
                assertThat(broker.await("zeros.dead", "over0").header("omitted"))
                        .isEqualTo("value");
                service.assertIdle();
            }
        }
    }

    private static RunningService start(String settings) throws IOException {
        return RunningService.start("256m", "WARPLINE_DEVICES=cpu " + settings);
    }

    /** Spreads the jobs evenly. */
    private static void send(String name, String prefix, int partitions, int count) {
        for (int number = 0; number < count; number++) {
            var job = Broker.record(name + ".jobs", prefix + number, ONES, "op", "sum");
            var _ = broker.producer.send(
                    new ProducerRecord<>(job.topic(), number % partitions, job.key(), job.value(), job.headers()));
        }
        broker.producer.flush();
    }

    private static List<Message> awaitResults(String name, String prefix, int count) {
        return await().until(
                        () -> broker.read(name + ".results").stream()
                                .filter(result ->
                                        result.key() != null && result.key().startsWith(prefix))
                                .toList(),
                        results -> results.stream().map(Message::key).distinct().count() >= count);
    }

    private static void commit(String name, int partition, OffsetAndMetadata commit) {
        await().ignoreExceptions()
                .untilAsserted(() -> broker.admin
                        .alterConsumerGroupOffsets(name, Map.of(new TopicPartition(name + ".jobs", partition), commit))
                        .all()
                        .get());
    }
}
