package io.warpline.app;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.testing.Broker;
import io.warpline.testing.Databases;
import io.warpline.testing.Message;
import io.warpline.testing.Postgres;
import io.warpline.testing.RunningService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** The last release and this build share a store and a topic while jobs keep coming. {@code bin/test} builds the release. */
@EnabledIfEnvironmentVariable(named = Postgres.ENABLED, matches = "true")
class RollingUpgradeIT {
    private static final Path RELEASE = Path.of(System.getProperty("warpline.release", ""), "quarkus-run.jar");

    @TempDir
    Path payloads;

    private final List<RunningService> serving = new CopyOnWriteArrayList<>();
    private final List<String> jobs = new CopyOnWriteArrayList<>();

    @Test
    void noJobIsLostAndNoRequestIsRefused() throws Exception {
        assumeTrue(Files.exists(RELEASE), "the last release has not been built");
        try (Postgres postgres = new Postgres();
                Broker broker = new Broker()) {
            String url = postgres.newDatabase();
            String settings = broker.prepare("upgrade", 4) + " WARPLINE_DEVICES=cpu WARPLINE_DATABASE_URL=" + url
                    + " WARPLINE_PAYLOADS=" + payloads;
            try (RunningService old = startRelease(settings)) {
                old.put("/v1/tensors/gain", json("2")).has(201);
                serving.add(old);
                AtomicBoolean isOver = new AtomicBoolean();
                FutureTask<Void> traffic = new FutureTask<>(() -> send(broker, isOver));
                Thread.ofPlatform().daemon().start(traffic);
                awaitMoreJobs(traffic);
                try (RunningService upgraded = RunningService.start("256m", settings)) {
                    upgraded.port();
                    serving.add(upgraded);
                    assertThat(Databases.column(url, "SELECT format FROM store_format"))
                            .doesNotContain("3");
                    upgraded.put("/v1/tensors/gain", json("2")).ok();
                    awaitMoreJobs(traffic);
                    old.put("/v1/tensors/gain", json("2")).ok();
                    await().until(() -> upgraded.metric("warpline_kafka_partitions") == 2);
                    awaitMoreJobs(traffic);
                    isOver.set(true);
                    traffic.get();
                    assertResults(old);
                    old.terminate();
                    assertThat(old.exitCode()).isZero();
                    assertResults(upgraded);
                    assertRecords(broker);
                    // One of the release can still start, as after a crash or a change of mind.
                    try (RunningService restarted = startRelease(settings)) {
                        assertThat(restarted
                                        .resultOf(restarted.submit("/v1/jobs", jobOf(7)))
                                        .data())
                                .isEqualTo("14.0");
                    }
                    await().untilAsserted(() -> assertThat(Databases.column(
                                    url, "SELECT abs(sum(queued_bytes)) + abs(sum(reserved_bytes)) FROM ledger"))
                            .containsExactly("0"));
                    assertThat(upgraded.log()).doesNotContain("ERROR");
                }
            }
        }
    }

    private Void send(Broker broker, AtomicBoolean isOver) throws Exception {
        for (int number = 0; !isOver.get(); number++) {
            broker.send("upgrade.jobs", Integer.toString(number), jobOf(number));
            jobs.add(serving.get(number % serving.size()).submit("/v1/jobs", jobOf(number)));
            // A steady trickle leaves the machine to the replica that is starting.
            Thread.sleep(20);
        }
        return null;
    }

    private void awaitMoreJobs(Future<?> traffic) {
        int before = jobs.size();
        await().until(() -> traffic.isDone() || jobs.size() > before + 40);
    }

    private void assertResults(RunningService replica) {
        for (int number = 0; number < jobs.size(); number++) {
            assertThat(replica.resultOf(jobs.get(number)).data()).isEqualTo(2 * number + ".0");
        }
    }

    private void assertRecords(Broker broker) {
        await().untilAsserted(() -> {
            List<Message> results = broker.read("upgrade.results");
            assertThat(results.stream().map(Message::key).distinct()).hasSameSizeAs(jobs);
            results.forEach(
                    result -> assertThat(result.reply().data()).isEqualTo(2 * Integer.parseInt(result.key()) + ".0"));
        });
    }

    /** Every third has a body that is too large for the database. */
    private static byte[] jobOf(int number) {
        return json("{'op': 'multiply', 'inputs': {'a': {'tensor': 'gain'}, 'b': " + number + "}}"
                + " ".repeat(number % 3 == 0 ? 40_000 : 0));
    }

    private static RunningService startRelease(String settings) throws IOException {
        return new RunningService(
                new ProcessBuilder(
                        RunningService.JAVA, "@src/test/jvm.options", "-Xmx256m", "-jar", RELEASE.toString()),
                settings);
    }
}
