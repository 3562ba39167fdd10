package io.warpline.store;

import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.problem.Code;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import io.warpline.testing.Postgres;
import io.warpline.testing.S3;
import io.warpline.testing.Server;
import io.warpline.wire.JobStatus.State;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = Postgres.ENABLED, matches = "true")
class SharedStoreTest extends StoreContract {
    @AutoClose
    static Postgres postgres;

    @AutoClose
    static S3 s3;

    private final String prefix = Store.newId();
    private final String url = postgres.newDatabase();

    SharedStoreTest() throws SQLException {}

    @BeforeAll
    static void startServers() throws IOException {
        postgres = new Postgres();
        s3 = new S3();
    }

    @Override
    Store open() throws IOException {
        return open(url, new Store.Bucket("warpline", prefix + "/", "us-east-1", s3.endpoint));
    }

    @Override
    Path blobs() {
        return s3.objects().resolve(prefix);
    }

    @Test
    void replicasNeverClaimTheSameJob() throws Exception {
        IntStream.range(0, 300).parallel().forEach(number -> add("j" + number, 5, 1));
        try (Store other = open()) {
            assertThat(Stream.of(store, other)
                            .parallel()
                            .flatMap(replica ->
                                    Stream.generate(() -> replica.queue().claim(3, 1000, _ -> 0))
                                            .takeWhile(claims -> !claims.isEmpty())
                                            .flatMap(List::stream)
                                            .toList()
                                            .stream())
                            .map(Claim::id)
                            .toList())
                    .hasSize(300)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void aPausedReplicaLosesItsJobAndCannotOverwriteTheOutcome() throws Exception {
        add("a", 5, 1);
        store.replicas().renew(Duration.ofHours(1), 0);
        Claim paused = claimOne();
        try (Store other = open()) {
            assertThat(other.replicas().takeOver()).isZero();
            assertThat(other.replicas().haveSeen(1)).isFalse();
            store.replicas().renew(Duration.ZERO, 0);
            assertThat(other.replicas().haveSeen(1)).isTrue();
            assertThat(other.replicas().takeOver()).isEqualTo(1);
            Claim taken = other.queue().claimSuspect().getFirst();
            store.replicas().renew(Duration.ofHours(1), 0);
            assertThat(store.queue().finish(paused, Outcome.of(Problem.invalid("Stale.")), List.of()))
                    .isFalse();
            assertThat(other.queue().finish(taken, SUCCESS, List.of(TENSOR))).isTrue();
            assertThat(store.queue().finish(paused, Outcome.of(Problem.invalid("Stale.")), List.of()))
                    .isFalse();
        }
        assertThat(status("a").state()).isEqualTo(State.SUCCEEDED);
    }

    @Test
    void outagesArePassingProblemsThatEndByThemselves() throws Exception {
        postgres.crash();
        assertProblem(() -> add("a", 5, 1), Code.UNAVAILABLE, "database");
        postgres.start();
        Awaitility.await().atMost(Server.PATIENCE).ignoreExceptions().untilAsserted(() -> add("a", 5, 1));
        s3.crash();
        Awaitility.await().untilAsserted(() -> assertProblem(() -> add("b", 5, LARGE), Code.UNAVAILABLE, "payloads"));
        assertThat(store.outages())
                .filteredOn(outage -> outage.cause() != null)
                .extracting(Outage::dependency)
                .containsExactly("payloads");
        s3.start();
        Awaitility.await().atMost(Server.PATIENCE).ignoreExceptions().untilAsserted(() -> {
            store.tidy();
            assertThat(store.outages()).allMatch(outage -> outage.cause() == null);
        });
        assertThat(claimOne().id()).isEqualTo("a");
    }

    @Test
    void formatTwoIsUpgradedAndStaysReadableToItsReplicas() throws Exception {
        add("a", 5, 1);
        Postgres.execute(url, "DROP INDEX jobs_queued_by_tenant; UPDATE store_format SET format = 2");
        restart();
        assertThat(claimOne().id()).isEqualTo("a");
        // Each of these fails unless it holds.
        Postgres.execute(
                url,
                "REINDEX INDEX jobs_queued; REINDEX INDEX jobs_queued_by_tenant; ALTER TABLE store_format ADD CHECK (format >= 3 AND readable_from = 2)");
    }

    @Test
    void aLaterFormatOpensOnlyIfItSaysSo() throws Exception {
        Postgres.execute(url, "ALTER TABLE jobs ADD later TEXT; UPDATE store_format SET format = format + 1");
        restart();
        add("a", 5, 1);
        assertThat(claimOne().id()).isEqualTo("a");
        Postgres.execute(url, "UPDATE store_format SET readable_from = format");
        assertThatThrownBy(this::open).hasMessageContaining("later release");
    }

    @Test
    void replicasThatStartTogetherShareAFolderAndRefuseAnother() throws Exception {
        String fresh = postgres.newDatabase();
        Callable<Store> start = () -> open(fresh, new Store.Folder(folder.resolve("shared")));
        try (ExecutorService starters = Executors.newCachedThreadPool()) {
            var started = starters.invokeAll(List.of(start, start));
            try (Store first = started.get(0).get();
                    Store second = started.get(1).get()) {
                first.intake()
                        .add(
                                new JobIntake.NewJob("a", "t", "sum", 5, ORDER, null),
                                MemorySegment.ofArray(new byte[LARGE]).fill((byte) 7));
                byte[] body = new byte[LARGE];
                second.queue().readBody(second.queue().claim(1, 1, _ -> 0).getFirst(), MemorySegment.ofArray(body));
                assertThat(body).containsOnly(7);
            }
        }
        assertThatThrownBy(() -> open(fresh, new Store.Folder(folder.resolve("own"))))
                .hasMessageContaining("the same WARPLINE_PAYLOADS");
    }

    private Store open(String database, Store.Location location) throws IOException {
        return Store.shared(new Store.Server(database, null, null), location, folder, LIMITS, () -> now);
    }
}
