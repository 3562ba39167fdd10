package io.warpline.store;

import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.job.JobStatus.State;
import io.warpline.problem.Code;
import io.warpline.problem.Outage;
import io.warpline.problem.Problem;
import io.warpline.testing.Databases;
import io.warpline.testing.Postgres;
import io.warpline.testing.S3;
import io.warpline.testing.Server;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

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
        return open(url, bucket());
    }

    @Override
    Path blobs() {
        return s3.objects().resolve(prefix);
    }

    @Override
    void refuseJobs(String condition) throws SQLException {
        Databases.execute(url, """
            CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''not this''; END';
            CREATE TRIGGER refusal BEFORE UPDATE ON jobs FOR EACH ROW WHEN (%s) EXECUTE FUNCTION refuse()""".formatted(condition));
    }

    @Override
    void execute(String statements) throws SQLException {
        Databases.execute(url, statements);
    }

    @Test
    void roomThatAnOlderReplicaLeftReservedIsFreed() throws SQLException {
        execute("INSERT INTO ledger VALUES ('older', 't', 0, 0, 2000000)");
        assertProblem(() -> add("a", 5, 1), Code.OVERLOADED);
        store.tidy();
        add("a", 5, 1);
    }

    @Test
    void aGuardThatThrowsChangesNothing() {
        Versions.Key present = saveTensor();
        long revision = store.versions().revision();
        Versions.Key next = store.versions().writeTensor("t", "x", TENSOR);
        Versions.Guard refusal = version -> {
            throw Problem.of(Code.PRECONDITION_FAILED, "It is %s.", version);
        };
        assertProblem(() -> store.versions().commitTensor(next, refusal), Code.PRECONDITION_FAILED, present.version());
        assertProblem(
                () -> store.versions().deleteTensor("t", "x", refusal), Code.PRECONDITION_FAILED, present.version());
        assertThat(store.versions().tensorVersion("t", "x")).contains(present.version());
        assertThat(store.versions().revision()).isEqualTo(revision);
        store.tidy();
        assertThat(count("tensors")).isEqualTo(1);
    }

    @Test
    void ofReplicasThatReplaceOneVersionOnlyOneDoes() throws Exception {
        try (Store other = open();
                ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int round = 0; round < 20; round++) {
                String seen = store.versions().pipelineVersion("t", "p").orElse(null);
                Versions.PipelineGuard isUnchanged = (version, _) -> {
                    if (!Objects.equals(version, seen)) {
                        throw Problem.of(Code.PRECONDITION_FAILED, "It has changed.");
                    }
                };
                assertThat(clients.invokeAll(Stream.of(store, other, store, other)
                                .<Callable<Boolean>>map(replica -> () -> replica.versions()
                                        .savePipeline(
                                                Versions.Key.ofNewPipeline("t", "p", new byte[1]),
                                                new byte[1],
                                                isUnchanged))
                                .toList()))
                        .filteredOn(write -> write.state() == Future.State.FAILED)
                        .extracting(write -> write.exceptionNow().getMessage())
                        .containsExactly("It has changed.", "It has changed.", "It has changed.");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        REVOKE UPDATE ON jobs FROM %s                       | GRANT UPDATE ON jobs TO %s
        REVOKE USAGE ON SCHEMA public FROM public           | GRANT USAGE ON SCHEMA public TO %s
        ALTER ROLE %s SET default_transaction_read_only = 1 | ALTER ROLE %s RESET ALL
        ALTER ROLE %s NOLOGIN                               | ALTER ROLE %s LOGIN
        """)
    void whatAnOperatorCanMendFailsNoJob(String harm, String mending) throws Exception {
        String role = "role" + prefix;
        String reconnect = "DO 'BEGIN PERFORM pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ''" + role
                + "''; END'";
        Databases.execute(url, "CREATE ROLE %s LOGIN; GRANT ALL ON ALL TABLES IN SCHEMA public TO %<s".formatted(role));
        store.close();
        store = open(url.replace("user=warpline", "user=" + role), bucket());
        add("a", 5, 1);
        Claim claim = claimOne();
        Runnable finish = () -> assertThat(store.queue().finish(claim, SUCCESS, List.of(TENSOR)))
                .isTrue();
        Databases.execute(url, harm.formatted(role));
        Databases.execute(url, reconnect);
        // The first tries may meet connections that were ended.
        Awaitility.await().pollDelay(Duration.ZERO).atMost(Server.PATIENCE).until(() -> {
            assertProblem(finish::run, Code.UNAVAILABLE);
            return store.outages()
                    .getFirst()
                    .cause()
                    .matches("(?s).*(permission denied|does not exist|read-only|primary|not permitted).*");
        });
        Databases.execute(url, mending.formatted(role));
        Databases.execute(url, reconnect);
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .atMost(Server.PATIENCE)
                .ignoreException(Problem.class)
                .untilAsserted(finish::run);
    }

    @Test
    void aSharedFolderThatIsNotMountedIsAnOutageAndNotALoss() throws Exception {
        Path mount = folder.resolve("mount");
        store.close();
        store = open(postgres.newDatabase(), new Store.Folder(mount));
        add("a", 5, LARGE);
        Claim claim = claimOne();
        MemorySegment body = MemorySegment.ofArray(new byte[LARGE]);
        Path away = Files.move(mount, folder.resolve("away"));
        assertProblem(() -> store.queue().readBody(claim, body), Code.UNAVAILABLE, "payloads");
        Files.move(away, mount);
        store.queue().readBody(claim, body);
        Files.delete(mount.resolve(claim.body().name()));
        assertProblem(() -> store.queue().readBody(claim, body), Code.INTERNAL, "missing");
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
        Awaitility.await().untilAsserted(() -> {
            assertThat(status("a").state()).isEqualTo(State.QUEUED);
            assertThat(store.outages())
                    .filteredOn(outage -> outage.cause() != null)
                    .extracting(Outage::dependency)
                    .containsExactly("payloads");
        });
        s3.start();
        Awaitility.await().atMost(Server.PATIENCE).ignoreExceptions().untilAsserted(() -> {
            store.tidy();
            assertThat(store.outages()).allMatch(outage -> outage.cause() == null);
        });
        assertThat(claimOne().id()).isEqualTo("a");
    }

    @ParameterizedTest
    @FieldSource("io.warpline.store.ReleasedStore#FORMATS")
    void aNewStoreHasTheSchemaOfAReleasedOne(ReleasedStore released) throws Exception {
        String old = postgres.newDatabase();
        released.unpackShared(old, folder.resolve("released"));
        open(old, new Store.Folder(folder.resolve("released"))).close();
        assertThat(schemaOf(url)).isNotEmpty().isEqualTo(schemaOf(old));
    }

    @Test
    void aFormatFromBeforeTheFirstReleaseIsRefused() throws Exception {
        Databases.execute(url, "UPDATE store_format SET format = 2, readable_from = 2");
        assertThatThrownBy(this::open).hasMessageContaining("format 2, from before the first release");
    }

    @Test
    void aLaterFormatOpensOnlyIfItSaysSo() throws Exception {
        Databases.execute(url, "ALTER TABLE jobs ADD later TEXT; UPDATE store_format SET format = format + 1");
        restart();
        add("a", 5, 1);
        assertThat(claimOne().id()).isEqualTo("a");
        Databases.execute(url, "UPDATE store_format SET readable_from = format");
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
                                new JobIntake.NewJob("a", "t", "sum", 5, ORDER, 0, null),
                                MemorySegment.ofArray(new byte[LARGE]).fill((byte) 7));
                byte[] body = new byte[LARGE];
                second.queue().readBody(second.queue().claim(1, 1, _ -> 0).getFirst(), MemorySegment.ofArray(body));
                assertThat(body).containsOnly(7);
            }
        }
        assertThatThrownBy(() -> open(fresh, new Store.Folder(folder.resolve("own"))))
                .hasMessageContaining("the same WARPLINE_PAYLOADS");
    }

    private Store.Bucket bucket() {
        return new Store.Bucket("warpline", prefix + "/", "us-east-1", s3.endpoint);
    }

    private static List<String> schemaOf(String database) throws SQLException {
        return Databases.column(database, """
            SELECT concat_ws(' ', table_name, ordinal_position, column_name, data_type, is_nullable, column_default, identity_generation)
                FROM information_schema.columns WHERE table_schema = 'public'
            UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
            UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
            ORDER BY 1""");
    }

    private Store open(String database, Store.Location location) throws IOException {
        return Store.shared(new Store.Server(database, null, null), location, folder, LIMITS, () -> now);
    }
}
