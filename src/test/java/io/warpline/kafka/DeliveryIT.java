package io.warpline.kafka;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.testing.Bodies;
import io.warpline.testing.Broker;
import io.warpline.testing.Message;
import io.warpline.testing.RunningService;
import io.warpline.testing.Server;
import io.warpline.testing.SlowJobs;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** When offsets are committed, and what crashes and outages do. Each test has topics of its own, and each service a new data folder. */
class DeliveryIT {
    private static final byte[] ONES = json("{'x': [1, 1]}");

    @AutoClose
    static Broker broker;

    @BeforeAll
    static void startBroker() throws IOException {
        broker = new Broker();
    }

    @Test
    void aSlowJobHoldsBackOnlyTheCommitAndOutlastsEveryTimeOut() throws Exception {
        String settings = broker.prepare("slow", 1)
                + " KAFKA_MAX_POLL_INTERVAL_MS=10000 KAFKA_THROTTLED_UNPROCESSED_RECORD_MAX_AGE_MS=500 WARPLINE_SHUTDOWN_GRACE=1s";
        broker.send("slow.jobs", "before", ONES, "op", "sum");
        broker.send(
                "slow.jobs",
                "slow",
                Bodies.join(json("{'timeout': 15,"), Arrays.copyOfRange(SlowJobs.ENDLESS, 1, SlowJobs.ENDLESS.length)));
        broker.send("slow.jobs", "after", ONES, "op", "sum");
        try (RunningService service = start(settings)) {
            broker.await("slow.results", "after");
            long committed = await().ignoreExceptions()
                    .until(() -> broker.committed("slow").offset(), offset -> offset > 0);
            if (committed != 1) {
                // Only a machine so busy that the slow job has timed out by now may be further on.
                assertThat(broker.read("slow.results")).extracting(Message::key).contains("slow");
            }
            broker.await("slow.results", "slow").reply().assertProblem(504, "deadline-exceeded", "");
            broker.awaitCommit("slow", 3);
            assertThat(broker.read("slow.results")).hasSize(3);
            service.get("/q/health/live").ok();
            broker.send("slow.jobs", "interrupted", SlowJobs.ENDLESS);
            await().until(() -> service.metric("warpline_jobs_accepted_total") == 4);
            service.terminate();
            assertThat(service.exitCode()).isZero();
        }
        assertThat(broker.read("slow.results")).hasSize(3);
        assertThat(broker.committed("slow").offset()).isEqualTo(3);
        assertThat(broker.committed("slow").metadata()).as("no suspects").contains("\"until\":0");
    }

    @Test
    void nothingIsCommittedBeforeItsResultIsAcknowledgedAndTheConsumerPauses() throws Exception {
        broker.create("held.jobs", 1, Map.of());
        int jobs = 400;
        for (int number = 0; number < jobs; number++) {
            var _ = broker.producer.send(Broker.record(
                    "held.jobs",
                    "k" + number,
                    Bodies.npy(Tensors.zeros(DType.FLOAT32, Shape.of(25_000))),
                    "op",
                    "sum"));
        }
        broker.send("held.jobs", "bad", ONES);
        try (RunningService service = start(broker.settings("held") + " WARPLINE_KAFKA_BUFFER_SIZE=1M")) {
            awaitUp(service, "kafka-results", 0);
            assertThat(service.get("/q/health/ready").ok().text()).contains("cannot be sent to held.results");
            assertThat(broker.committed("held").offset()).isZero();
            assertThat(await().until(() -> service.metric("warpline_kafka_buffered_bytes"), bytes -> bytes >= 1e6))
                    .isLessThanOrEqualTo(2e7);
            service.post("/v1/ops/sum", ONES).ok();
            broker.create("held.results", 1, Map.of());
            broker.awaitCommit("held", jobs + 1);
            assertThat(broker.read("held.results")).hasSize(jobs + 1);
            assertThat(service.metric("warpline_kafka_dead_letters_refused_total"))
                    .isEqualTo(1);
            awaitUp(service, "kafka-results", 1);
        }
    }

    @Test
    void aRecordFailsAfterTwoDeathsAloneAndTakesNoOtherWithIt() throws Exception {
        String settings = broker.prepare("poison", 1) + Broker.SHORT_SESSION;
        broker.send("poison.jobs", "poison", SlowJobs.ENDLESS);
        broker.send("poison.jobs", "innocent", ONES, "op", "sum");
        try (RunningService _ = start(settings)) {
            broker.await("poison.results", "innocent");
        }
        for (int crashes = 0; crashes < 2; crashes++) {
            try (RunningService service = start(settings)) {
                service.awaitJobsInFlight(1);
                assertThat(broker.committed("poison").metadata()).contains("\"alone\":", "\"deaths\":" + crashes);
                assertThat(broker.read("poison.results")).hasSize(1);
            }
        }
        try (RunningService service = start(settings)) {
            broker.await("poison.results", "poison").reply().assertProblem(500, "internal", "died 2 times");
            broker.await("poison.dead", "poison");
            broker.send("poison.jobs", "next", ONES, "op", "sum");
            broker.awaitCommit("poison", 3);
            List<Message> twice = broker.read("poison.results").stream()
                    .filter(result -> result.key().equals("innocent"))
                    .toList();
            assertThat(twice)
                    .hasSize(2)
                    .allMatch(result -> result.reply().data().equals("2.0")
                            && result.header("job-id").equals(twice.getFirst().header("job-id")));
            service.assertIdle();
        }
    }

    @Test
    void httpServesWhileTheBrokerIsDownAndConsumptionResumes() throws Exception {
        String settings = broker.prepare("outage", 1);
        broker.crash();
        try (RunningService service = start(settings)) {
            for (int round = 0; round < 2; round++) {
                if (round > 0) {
                    broker.crash();
                }
                awaitUp(service, "kafka", 0);
                assertThat(service.get("/q/health/ready")
                                .ok()
                                .json()
                                .findValue("kafka")
                                .asText())
                        .startsWith("down: ");
                service.post("/v1/ops/sum", ONES).ok();
                service.resultOf(service.submit("/v1/ops/sum", ONES)).ok();
                broker.start();
                broker.send("outage.jobs", "round" + round, ONES, "op", "sum");
                broker.await("outage.results", "round" + round).reply().ok();
                awaitUp(service, "kafka", 1);
            }
        }
    }

    private static RunningService start(String settings) throws IOException {
        return RunningService.start("256m", "WARPLINE_DEVICES=cpu " + settings);
    }

    private static void awaitUp(RunningService service, String dependency, int value) {
        await().atMost(Server.PATIENCE)
                .until(() -> service.metric("warpline_dependency_up", '"' + dependency + '"') == value);
    }
}
