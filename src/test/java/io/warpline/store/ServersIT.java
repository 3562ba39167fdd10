package io.warpline.store;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.testing.Databases;
import io.warpline.testing.PgBouncer;
import io.warpline.testing.Postgres;
import io.warpline.testing.Proxy;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import io.warpline.testing.S3;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicas on PostgreSQL and S3 as those are really run, and as they really fail. */
@EnabledIfEnvironmentVariable(named = Postgres.ENABLED, matches = "true")
class ServersIT {
    private static final byte[] SMALL = json("{'x': [1, 2]}");
    private static final byte[] GAIN = json("{'x': {'tensor': 'gain'}}");

    @AutoClose
    static Postgres postgres;

    @AutoClose
    static S3 s3;

    @BeforeAll
    static void startServers() throws IOException {
        postgres = new Postgres();
        s3 = new S3();
    }

    @Test
    void aReplicaThatCannotFetchATensorRefusesItAndFollowsTheRest() throws Exception {
        String url = postgres.newDatabase();
        try (Proxy proxy = new Proxy(s3.port);
                RunningService one = start(url, s3.settings());
                RunningService two = start(url, S3.settingsAt(proxy.endpoint()))) {
            two.port();
            one.put("/v1/tensors/gain", json("[1]")).has(201);
            one.put("/v1/tensors/other", json("[1]")).has(201);
            proxy.isDown = true;
            one.put("/v1/tensors/gain", json("[2]")).ok();
            two.post("/v1/ops/sum", GAIN).assertProblem(503, "unavailable", "'gain'");
            two.get("/v1/tensors/gain").assertProblem(503, "unavailable", "'gain'");
            assertThat(two.metric("warpline_dependency_up", "payloads")).isZero();
            two.get("/v1/tensors/other").ok();
            one.delete("/v1/tensors/other").has(204);
            two.get("/v1/tensors/other").has(404);
            proxy.isDown = false;
            await().untilAsserted(() ->
                    assertThat(two.post("/v1/ops/sum", GAIN).data()).isEqualTo("2.0"));
        }
    }

    @Test
    void aSlowBucketIsSweptInBatches() throws Exception {
        String url = postgres.newDatabase();
        try (Proxy proxy = new Proxy(s3.port);
                RunningService service = start(url, S3.settingsAt(proxy.endpoint()))) {
            service.port();
            proxy.latency = Duration.ofMillis(25);
            Databases.execute(url, "INSERT INTO litter SELECT 'jobs/' || generate_series(1, 1200), 0");
            service.put("/v1/tensors/gain", json("[1]")).has(201);
            await().until(() ->
                    Databases.column(url, "SELECT payload FROM litter").isEmpty());
            assertThat(proxy.requests).hasValueLessThan(30);
        }
    }

    @Test
    void aHungBucketHoldsUpNeitherATakeOverNorAnAnswer() throws Exception {
        String url = postgres.newDatabase();
        try (Proxy proxy = new Proxy(s3.port);
                RunningService service = start(url, "WARPLINE_LEASE=2s " + S3.settingsAt(proxy.endpoint()))) {
            service.port();
            proxy.isHung = true;
            Databases.execute(url, "INSERT INTO litter SELECT 'jobs/' || generate_series(1, 500), 0");
            // The job of a replica that has died.
            Databases.execute(url, """
                CREATE FUNCTION orphan() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.state = ''running''; NEW.owner = ''dead''; RETURN NEW; END';
                CREATE TRIGGER orphan BEFORE INSERT ON jobs FOR EACH ROW EXECUTE FUNCTION orphan()""");
            CompletableFuture<Reply> saving =
                    CompletableFuture.supplyAsync(() -> service.put("/v1/tensors/gain", json("[1]")));
            assertThat(service.stateOf(service.submit("/v1/ops/sum", SMALL) + "?wait=60"))
                    .isEqualTo("succeeded");
            saving.join().assertProblem(503, "unavailable", "payloads");
            assertThat(service.metric("warpline_dependency_up", "payloads")).isZero();
        }
    }

    @Test
    void itWorksBehindPgBouncerAndLeavesNothingInItsConnections() throws Exception {
        assumeTrue(Files.isExecutable(PgBouncer.PROGRAM), "PgBouncer is not installed");
        try (PgBouncer pooler = new PgBouncer(postgres)) {
            String url = pooler.urlOf(postgres.newDatabase());
            try (RunningService service = start(url, s3.settings())) {
                assertManyJobsRun(service);
                assertThat(service.log()).doesNotContain("Down:");
            }
            assertThat(Databases.column(url, """
                SELECT name FROM pg_settings WHERE source = 'session' AND name LIKE '%timeout'
                UNION ALL SELECT name FROM pg_prepared_statements""")).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"reWriteBatchedInserts=true", "reWriteBatchedInserts=false&prepareThreshold=5"})
    void theDriversOptionsChangeNothing(String options) throws Exception {
        String url = postgres.newDatabase();
        try (RunningService service = start(url + "&" + options, s3.settings())) {
            assertManyJobsRun(service);
        }
        assertThat(Databases.column(url, "SELECT sum(queued_bytes) FROM ledger"))
                .containsExactly("0");
    }

    @Test
    void aDemotedPrimaryIsDownUntilTheNewOneIsFound() throws Exception {
        try (Postgres old = new Postgres();
                Postgres standby = new Postgres(old)) {
            String url = old.newDatabase();
            String both = url.replace(":" + old.port, ":" + old.port + ",127.0.0.1:" + standby.port);
            try (RunningService service = start(both, s3.settings())) {
                String job = service.submit("/v1/ops/sum", SMALL);
                service.resultOf(job).ok();
                old.setReadOnly(true);
                await().until(() -> service.metric("warpline_dependency_up", "database") == 0);
                for (int tries = 0; tries < 2; tries++) {
                    service.post("/v1/ops/sum", SMALL, "Prefer", "respond-async")
                            .assertProblem(503, "unavailable", "database");
                    var _ = service.get(job);
                    assertThat(service.metric("warpline_dependency_up", "database"))
                            .isZero();
                }
                standby.promote();
                await().until(() -> service.metric("warpline_dependency_up", "database") == 1);
                assertThat(service.resultOf(job).data()).isEqualTo("3.0");
                assertThat(service.resultOf(service.submit("/v1/ops/sum", SMALL))
                                .data())
                        .isEqualTo("3.0");
            }
        }
    }

    /** They come together, so that they share commits. */
    private static void assertManyJobsRun(RunningService service) throws Exception {
        service.put("/v1/tensors/gain", json("2")).has(201);
        try (ExecutorService clients = Executors.newFixedThreadPool(32)) {
            List<Future<String>> answers = clients.invokeAll(IntStream.range(0, 200)
                    .<Callable<String>>mapToObj(number -> () -> service.resultOf(service.submit(
                                    "/v1/ops/add", json("{'a': {'tensor': 'gain'}, 'b': " + number + "}")))
                            .data())
                    .toList());
            for (int number = 0; number < answers.size(); number++) {
                assertThat(answers.get(number).get()).isEqualTo((number + 2) + ".0");
            }
        }
    }

    private static RunningService start(String url, String settings) throws IOException {
        return RunningService.start("256m", "WARPLINE_DEVICES=cpu WARPLINE_DATABASE_URL=" + url + " " + settings);
    }
}
