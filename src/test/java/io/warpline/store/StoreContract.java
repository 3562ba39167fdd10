package io.warpline.store;

import static io.warpline.testing.Problems.assertProblem;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.warpline.job.JobStatus.State;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors;
import io.warpline.wire.json.ProblemDocument;
import io.warpline.wire.npy.NpyFiles;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What both stores must do. */
abstract class StoreContract extends StoreRig {
    @Test
    void aDeletedStreamsNameGetsANewGeneration() throws Exception {
        StreamRows.Editor editor = (_, _) -> new StreamRows.Change(new byte[] {7}, "in", "p", null, true);
        assertThat(store.streams().save("t", "s", editor)).isFalse();
        assertThat(store.streams().settleStart(store.streams().current().getFirst(), () -> "first"))
                .contains("first");
        assertThat(store.streams().save("t", "s", (present, view) -> {
                    assertThat(present.state()).isEqualTo("in");
                    assertThat(List.of(view.count(), view.countOfTenant(false), view.countOfTenant(true)))
                            .containsExactly(1, 1, 0);
                    return editor.edit(present, view);
                }))
                .isTrue();
        restart();
        StreamRows.Row row = store.streams().current().getFirst();
        assertThat(store.streams().read(row)).contains(new byte[] {7});
        assertThat(store.streams().settleStart(row, () -> "second")).contains("first");
        store.versions()
                .deletePipeline(
                        "t",
                        "p",
                        (_, others) -> assertThat(others.streamsOf("p")).containsExactly("s"));

        store.streams().delete("t", "s", version -> assertThat(version).isEqualTo(row.version()));
        store.versions()
                .deletePipeline(
                        "t",
                        "p",
                        (_, others) -> assertThat(others.streamsOf("p")).isEmpty());
        assertThat(store.streams().uncleared(Duration.ofSeconds(1))).isEmpty();
        assertThat(store.streams().uncleared(Duration.ZERO)).containsExactly(row.key());
        store.streams().markCleared(row.key());
        assertThat(store.streams().uncleared(Duration.ZERO)).isEmpty();
        assertThat(store.streams().save("t", "s", editor)).isFalse();
        assertThat(store.streams().current())
                .extracting(StreamRows.Row::key)
                .containsExactly(new StreamRows.Key("t", "s", 1));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, Payloads.MAX_INLINE_BYTES, LARGE})
    void aJobAndItsResultSurviveRestarts(int size) throws Exception {
        byte[] body = new byte[size];
        new Random(size).nextBytes(body);
        assertThat(store.intake()
                        .add(new JobIntake.NewJob("a", "t", "sum", 5, ORDER, 0, null), MemorySegment.ofArray(body)))
                .isPresent();
        restart();
        Claim claim = claimOne();
        byte[] read = new byte[size];
        store.queue().readBody(claim, MemorySegment.ofArray(read));
        assertThat(read).isEqualTo(body);
        assertThat(claim.order()).isEqualTo(ORDER);
        Tensor output = Tensors.zeros(DType.UINT8, Shape.of(size));
        output.data().copyFrom(MemorySegment.ofArray(body));
        assertThat(store.queue().finish(claim, SUCCESS, List.of(output))).isTrue();
        restart();
        JobRecords.JobRecord job = store.records().findWithOutputs("t", "a").orElseThrow();
        assertThat(job.outcome()).isEqualTo(SUCCESS);
        MemorySegment files = MemorySegment.ofArray(new byte[(int) job.payload().sizeBytes()]);
        assertThat(store.records().readOutputs("t", job, files)).isTrue();
        assertThat(NpyFiles.read(files, Arena.ofAuto()::allocate)
                        .getFirst()
                        .data()
                        .toArray(JAVA_BYTE))
                .isEqualTo(body);
        store.records().remove("t", "a");
        assertEmpty();
    }

    @Test
    void aFailureKeepsItsWholeProblem() {
        add("a", 5, 1);
        Problem problem = new Problem(Code.SINGULAR, "Bad.", List.of(1L, 7L), "step");
        store.queue().finish(claimOne(), Outcome.of(problem), List.of());
        assertThat(ProblemDocument.of(status("a").error())).isEqualTo(ProblemDocument.of(problem));
    }

    @Test
    void aFreePlaceGoesToTheTenantThatHoldsTheFewest() {
        IntStream.range(0, 6).forEach(number -> add("t" + number, 9, 1));
        now = now.plusSeconds(1);
        for (String id : List.of("u0", "u1", "u2", "v0")) {
            assertThat(store.intake()
                            .add(
                                    new JobIntake.NewJob(id, id.substring(0, 1), "sum", 0, ORDER, 0, null),
                                    MemorySegment.ofArray(new byte[1])))
                    .isPresent();
        }
        assertThat(store.queue().claim(1, 1000, Map.of("t", 2, "u", 0, "v", 1)::get))
                .extracting(Claim::id)
                .containsExactly("u0");
        assertThat(store.queue().claim(4, 1000, _ -> 0))
                .extracting(Claim::id)
                .containsExactlyInAnyOrder("t0", "t1", "u1", "v0");
        assertThat(store.records().totals().waitingJobs()).isEqualTo(5);
        assertThat(store.queue().claimForNewcomers(9, 1000, _ -> 1)).isEmpty();
        assertThat(store.queue().claimForNewcomers(9, 1000, Map.of("t", 0, "u", 1)::get))
                .extracting(Claim::id)
                .containsExactly("t2");
        assertThat(store.queue().claimForNewcomers(1, 1000, _ -> 0))
                .extracting(Claim::id)
                .containsExactly("t3");
        assertThat(store.queue().claimForNewcomers(9, 1000, _ -> 0))
                .extracting(Claim::id)
                .containsExactly("t4", "u2");
    }

    @Test
    void jobsAreClaimedByPriorityAndAgeWithinTheBounds() {
        add("ancient", 0, 10);
        now = now.plus(Duration.ofHours(2));
        add("low", 1, 10);
        add("high", 9, 10);
        add("later", 9, 10);
        add("usual", 5, 10);
        assertThat(store.queue().claim(2, 1000, _ -> 0)).extracting(Claim::id).containsExactly("ancient", "high");
        assertThat(store.queue().claim(9, 11, _ -> 0)).extracting(Claim::id).containsExactly("later", "usual");
        assertThat(status("low").state()).isEqualTo(State.QUEUED);
    }

    @Test
    void ofConcurrentJobsWithOneKeyOneIsAdded() throws Exception {
        try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
            IntStream.range(0, 8)
                    .forEach(number -> clients.execute(() -> store.intake()
                            .add(
                                    new JobIntake.NewJob(
                                            "j" + number, "t", "sum", 5, ORDER, 0, new JobIntake.Key("k", "f")),
                                    MemorySegment.ofArray(new byte[LARGE]))));
        }
        assertThat(store.records().findByKey("t", "k").orElseThrow().status().id())
                .isEqualTo(claimOne().id());
        assertThat(store.records().findByKey("other", "k")).isEmpty();
        store.tidy();
        assertThat(count("jobs")).isEqualTo(1);
    }

    @Test
    void aFullQueueRefusesUntilAJobEnds() {
        add("a", 5, 600_000);
        assertProblem(() -> add("b", 5, 600_000), Code.OVERLOADED, "WARPLINE_MAX_QUEUED_SIZE");
        assertProblem(() -> add("b", 5, 1 << 20), Code.TOO_LARGE, "WARPLINE_MAX_QUEUED_SIZE");
        store.queue().finish(claimOne(), SUCCESS, List.of(TENSOR));
        add("b", 5, 600_000);
        store.tidy();
        assertThat(count("jobs")).isEqualTo(1);
    }

    @Test
    void aCancelledJobCannotBeFinished() {
        add("a", 5, LARGE);
        Claim claim = claimOne();
        assertThat(store.records().remove("other", "a")).isEmpty();
        assertThat(store.records().remove("t", "a").orElseThrow().status().state())
                .isEqualTo(State.RUNNING);
        assertThat(store.queue().finish(claim, SUCCESS, List.of(Tensors.zeros(DType.UINT8, Shape.of(LARGE)))))
                .isFalse();
        assertThat(status("a").state()).isEqualTo(State.CANCELLED);
        store.records().remove("t", "a");
        assertEmpty();
    }

    @Test
    void onlyDeathsWhileAloneCount() throws Exception {
        add("poison", 5, 1);
        add("innocent", 5, 1);
        Claim stale = store.queue().claim(9, 1000, _ -> 0).getFirst();
        for (int crashes = 0; crashes <= 2; crashes++) {
            restart();
            assertThat(store.replicas().takeOver()).isEqualTo(crashes == 0 ? 2 : 1);
            assertThat(store.queue().claim(9, 1000, _ -> 0)).isEmpty();
            assertThat(store.queue().claimSuspect())
                    .extracting(Claim::id, Claim::crashes)
                    .containsExactly(tuple("poison", crashes));
        }
        assertThat(store.queue().finish(stale, SUCCESS, List.of(TENSOR))).isFalse();
        assertThat(store.queue().claimSuspect())
                .extracting(Claim::id, Claim::crashes)
                .containsExactly(tuple("innocent", 0));
        store.queue().giveBack(store.queue().claimed());
        restart();
        assertThat(store.replicas().takeOver()).isZero();
        assertThat(store.queue().claimSuspect()).extracting(Claim::crashes).containsExactly(2);
        assertThat(store.queue().claimSuspect()).extracting(Claim::crashes).containsExactly(0);
        assertThat(store.records().totals().queuedBytes()).isEqualTo(2 * (1 + Ledger.OVERHEAD_BYTES));
    }

    @Test
    void fetchedJobsExpireByBytesAndAllByAge() {
        for (String id : List.of("a", "b", "c")) {
            now = now.plusSeconds(1);
            store.records().addEnded(id, "t", "sum", SUCCESS, List.of(Tensors.zeros(DType.UINT8, Shape.of(400_000))));
        }
        store.records().addEnded("c", "t", "sum", SUCCESS, List.of(Tensors.zeros(DType.UINT8, Shape.of(400_000))));
        store.tidy();
        assertProblem(() -> add("waiting", 5, 1), Code.OVERLOADED, "WARPLINE_MAX_RETAINED_SIZE");
        assertProblem(
                () -> store.records().addEnded("d", "t", "sum", SUCCESS, List.of(TENSOR)),
                Code.OVERLOADED,
                "not been fetched");
        assertThat(store.outages().getLast().cause()).contains("Kafka", "WARPLINE_MAX_RETAINED_SIZE");
        assertThat(ids(EnumSet.allOf(State.class), Long.MAX_VALUE)).containsExactly("c", "b", "a");
        store.records().markFetched("b");
        store.records().markFetched("a");
        add("waiting", 5, 1);
        store.tidy();
        assertThat(ids(EnumSet.allOf(State.class), Long.MAX_VALUE)).containsExactly("waiting", "c", "b");
        assertThat(count("jobs")).isEqualTo(2);
        now = now.plus(LIMITS.retention()).minusSeconds(1);
        store.tidy();
        assertThat(ids(EnumSet.allOf(State.class), Long.MAX_VALUE)).containsExactly("waiting", "c");
        assertThat(ids(Set.of(State.QUEUED), Long.MAX_VALUE)).containsExactly("waiting");
        assertThat(ids(
                        EnumSet.allOf(State.class),
                        store.records().find("t", "waiting").orElseThrow().seq()))
                .containsExactly("c");
        assertThat(store.records().unfinishedAmong(List.of("a", "c", "waiting")))
                .containsExactly("waiting");
    }

    @Test
    void resultsCountFromAcceptanceUntilTheirJobsEnd() {
        for (String id : List.of("a", "b")) {
            assertThat(store.intake()
                            .add(
                                    new JobIntake.NewJob(id, "t", "sum", 5, ORDER, 600_000, null),
                                    MemorySegment.ofArray(new byte[1])))
                    .isPresent();
        }
        assertProblem(() -> add("c", 5, 1), Code.OVERLOADED, "WARPLINE_MAX_RETAINED_SIZE");
        store.records().remove("t", "b");
        store.queue().finish(claimOne(), Outcome.of(Problem.invalid("Bad.")), List.of());
        assertThat(store.intake()
                        .add(
                                new JobIntake.NewJob("large", "t", "sum", 5, ORDER, 1_000_000, null),
                                MemorySegment.ofArray(new byte[1])))
                .isPresent();
        add("c", 5, 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        UPDATE jobs SET details = substr(details, 1, 9) WHERE id = 'a'                   | record
        UPDATE jobs SET order_checksum = order_checksum + 1 WHERE id = 'a'               | record
        UPDATE jobs SET details = substr(details, 1, 9), order_checksum = NULL WHERE id = 'a' | record
        UPDATE jobs SET body_checksum = body_checksum + 1 WHERE id = 'a'                 | body
        UPDATE bodies SET bytes = substr(bytes, 1, 9) WHERE job = 1                      | body
        DELETE FROM bodies WHERE job = 1                                                 | body
        """)
    void aDamagedRowCostsOnlyItsOwnJob(String harm, String part) throws SQLException {
        add("a", 5, 100);
        add("b", 5, 100);
        execute(harm);
        List<Claim> claims = store.queue().claim(9, 1000, _ -> 0);
        Consumer<Claim> read = claim -> {
            assertThat(claim.order()).isEqualTo(ORDER);
            store.queue().readBody(claim, MemorySegment.ofArray(new byte[100]));
        };
        assertProblem(() -> read.accept(claims.getFirst()), Code.INTERNAL, "The " + part + " of job a is damaged");
        read.accept(claims.get(1));
    }

    @Test
    void aJobWithADamagedOutcomeIsListedAsFailedAndCanBeDeleted() throws SQLException {
        add("a", 5, 1);
        store.queue().finish(claimOne(), SUCCESS, List.of(TENSOR));
        execute("UPDATE jobs SET details = substr(details, 1, 9)");
        assertThat(ids(EnumSet.allOf(State.class), Long.MAX_VALUE)).containsExactly("a");
        assertThat(status("a").state()).isEqualTo(State.FAILED);
        assertThat(status("a").error().detail()).contains("record of job a is damaged");
        store.records().remove("t", "a");
        assertEmpty();
    }

    @Test
    void aTensorWithoutAChecksumGetsOneWhenItIsRead() throws SQLException {
        Versions.Key saved = saveTensor();
        execute("UPDATE versions SET checksum = NULL");
        try (TensorFile file =
                store.versions().openTensor(store.versions().tensorsOf("t").getFirst())) {
            assertThat(Tensors.reals(new Tensor(file.type(), file.elements()))).containsExactly(1, 2, 3, 4);
        }
        await().untilAsserted(() -> assertThat(store.versions().tensorsOf("t")).containsExactly(saved));
    }

    @Test
    void retiredVersionsStayWhileAJobHoldsThem() throws Exception {
        Versions.Key tensor = saveTensor();
        Versions.Key pipeline = savePipeline("p");
        Versions.Key other = savePipeline("other");
        JobOrder order =
                new JobOrder(ORDER.headers(), Map.of("p", pipeline.version()), Map.of("x", tensor.version()), null);
        assertThat(store.intake()
                        .add(
                                new JobIntake.NewJob("a", "t", "sum", 5, order, 0, null),
                                MemorySegment.ofArray(new byte[1])))
                .isPresent();
        long revision = store.versions().revision();
        store.versions().deleteTensor("t", "x", _ -> {});
        Versions.Key replacement = savePipeline("p");
        assertThat(store.versions().revision()).isEqualTo(revision + 2);
        now = now.plus(Versions.SHARED_GRACE);
        restart();
        store.tidy();
        assertThat(store.versions().tensorsOf("t")).isEmpty();
        assertThat(store.versions().pipelinesOf("t")).containsExactly(replacement, other);
        assertThat(store.versions().readPipeline(pipeline)).containsExactly(1);
        try (TensorFile file = store.versions().openTensor(store.versions().keyOf("t", "x", tensor.version()))) {
            assertThat(Tensors.reals(new Tensor(file.type(), file.elements()))).containsExactly(1, 2, 3, 4);
        }
        store.queue().finish(claimOne(), SUCCESS, List.of(TENSOR));
        store.tidy();
        assertProblem(() -> store.versions().readPipeline(pipeline), Code.INTERNAL, "missing");
        assertProblem(() -> store.versions().openTensor(tensor), Code.INTERNAL, "missing");
        assertThat(store.intake()
                        .add(
                                new JobIntake.NewJob("late", "t", "sum", 5, order, 0, null),
                                MemorySegment.ofArray(new byte[1])))
                .isEmpty();
    }

    @Test
    void aCrashBeforeOrAfterTheCommitLeavesOneWholeVersion() throws Exception {
        saveTensor();
        Versions.Key committed = saveTensor();
        store.versions().writeTensor("t", "x", TENSOR);
        now = now.plus(Duration.ofDays(1));
        restart();
        store.tidy();
        assertThat(store.versions().tensorsOf("t")).containsExactly(committed);
        assertThat(blobs().resolve("tensors").toFile().list()).containsExactly(committed.version() + ".npy");
    }

    @Test
    void aWriteThatFailsTakesNoOtherOfItsGroupWithIt() {
        List<CompletableFuture<?>> faulty = new ArrayList<>();
        try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int number = 0; number < 200; number++) {
                String id = "j" + number;
                clients.execute(() -> add(id, 5, 1));
                if (number % 40 == 0) {
                    faulty.add(CompletableFuture.runAsync(
                            () -> store.versions().commitTensor(new Versions.Key("t", id, id, null), _ -> {}),
                            clients));
                }
            }
        }
        assertThat(faulty).allMatch(CompletableFuture::isCompletedExceptionally);
        assertThat(store.queue().claim(1000, 1000, _ -> 0)).hasSize(200);
        assertThat(store.versions().tensorsOf("t")).isEmpty();
    }

    @Test
    void whatTheDatabaseWillAlwaysRefuseFailsWithItsCauseAndIsNoOutage() throws Exception {
        add("a", 5, 1);
        Claim claim = claimOne();
        refuseJobs("NEW.state = 'succeeded'");
        Problem refusal = assertProblem(
                () -> store.queue().finish(claim, SUCCESS, List.of(Tensors.zeros(DType.UINT8, Shape.of(LARGE)))),
                Code.INTERNAL,
                "not this");
        assertThat(refusal.detail()).doesNotContain("UPDATE");
        assertThat(store.outages()).allMatch(outage -> outage.cause() == null);
        store.tidy();
        assertThat(count("jobs")).isZero();
        assertThat(store.queue().finish(claim, Outcome.of(refusal), List.of())).isTrue();
        assertThat(status("a").error().detail()).contains("not this");
    }

    @Test
    void aJobThatCannotEvenBeFailedWaitsForAnOperator() throws Exception {
        add("a", 5, 1);
        Claim claim = claimOne();
        refuseJobs("NEW.ended_ms IS NOT NULL");
        assertProblem(
                () -> store.queue().finish(claim, Outcome.of(Problem.invalid("Bad.")), List.of()),
                Code.UNAVAILABLE,
                "not this");
        assertThat(store.queue().claimed()).containsExactly("a");
    }
}
