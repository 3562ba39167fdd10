package io.warpline.service;

import static io.warpline.service.registry.Precondition.NONE;
import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.service.accounting.JobListener;
import io.warpline.service.accounting.JobReport;
import io.warpline.service.accounting.JobSource;
import io.warpline.service.admission.Answer;
import io.warpline.tensor.DType;
import io.warpline.testing.Tensors;
import io.warpline.wire.JobHeaders;
import io.warpline.wire.Query;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The test's thread is every job's event loop, so a job keeps its outputs only when the test finishes it. */
class StoringJobTest extends OnService {
    StoringJobTest() {
        super(AMPLE_BYTES);
    }

    @BeforeEach
    void storeOne() {
        set("c", 1).finish();
    }

    @AfterEach
    void noLockIsHeld() {
        awaitNoJobs();
        assertThat(service.registries().tensorsOf(TENANT).table().locks().isWantedExclusively("c"))
                .isFalse();
    }

    @Test
    void updatesAndPlainStoresTakeEffectInTheirOrder() {
        List<Call> calls = List.of(add("c", 1), add("c", 10), set("c", 100), add("c", 1000));
        assertThat(calls.stream().map(call -> {
                    call.finish();
                    return valueOf("c");
                }))
                .containsExactly(2.0, 12.0, 100.0, 1100.0);
    }

    @Test
    void readersOtherNamesAndPlainStoresDoNotWaitForEachOther() {
        Call update = add("c", 1);
        Call slow = set("d", 1);
        new Call("add", "store=d", "{'a': {'tensor': 'c'}, 'b': 10}").finish();
        assertThat(valueOf("d")).isEqualTo(11);
        new Call("abs", "", "{'x': {'tensor': 'c'}}").finish();
        slow.finish();
        update.finish();
    }

    @Test
    void aPipelineOfSeveralOutputsTakesTurnsWithUpdatesOfEach() {
        set("s.a", 1).finish();
        set("s.b", 2).finish();
        service.registries().pipelinesOf(TENANT).save("swap", json("""
            {'inputs': ['x'], 'outputs': {'a': 'p', 'b': 'q'}, 'steps': [
              {'id': 'p', 'op': 'add', 'inputs': {'a': 'x', 'b': {'tensor': 's.b'}}},
              {'id': 'q', 'op': 'add', 'inputs': {'a': 'x', 'b': {'tensor': 's.a'}}}]}"""), NONE);
        List.of(add("s.b", 10), new Call("swap", "store=s", "{'x': [100]}"), add("s.a", 1000), add("s.b", 10_000))
                .forEach(Call::finish);
        assertThat(List.of(valueOf("s.a"), valueOf("s.b"))).containsExactly(1112.0, 10_101.0);
    }

    @Test
    void aJobThatKeepsSomeOutputsTakesTurnsOnThoseAlone() {
        Call first = add("c", 1);
        Call partial = new Call(null, "", """
                {'steps': [{'id': 'next', 'op': 'multiply', 'inputs': {'a': {'tensor': 'c'}, 'b': 10}},
                           {'id': 'd', 'op': 'negative', 'inputs': {'x': 'next'}}],
                 'outputs': {'next': 'next', 'd': 'd'}, 'store': {'next': 'c'}}""");
        Call last = add("c", 100);
        set("d", 7).finish();
        List.of(first, partial, last).forEach(Call::finish);
        assertThat(List.of(valueOf("c"), valueOf("d"))).containsExactly(120.0, 7.0);
        assertThat(partial.returned).containsExactly(entry("d", -20.0));
    }

    @Test
    void onlyAJobThatIsInEveryCacheStartsOnTheEventLoop() {
        assertThat(Stream.of("", "", "store=d", "store=d").map(query -> {
                    Call call = new Call("negative", query, "{'x': [1]}");
                    call.finish();
                    return call.wasAcceptedAtOnce;
                }))
                .containsExactly(false, true, false, true);
    }

    @Test
    void aWaiterIsPlannedForWhatItFindsAtItsTurn() {
        List.of(
                        new Call("add", "store=c", "{'a': {'tensor': 'c'}, 'b': [1, 2, 3]}"),
                        new Call("sum", "store=c", "{'x': {'tensor': 'c'}}"))
                .forEach(Call::finish);
        assertThat(valueOf("c")).isEqualTo(9);
    }

    @Test
    void jobsThatAreCancelledTimeOutOrFailChangeNothingAndLetTheNextOneIn() {
        Call running = add("c", 1);
        Call cancelled = add("c", 10);
        Call late = new Call("add", "store=c&timeout=0.001", "{'a': {'tensor': 'c'}, 'b': 100}");
        Call failing = new Call("solve", "store=c", "{'a': [[0]], 'b': {'tensor': 'c'}}");
        Call last = add("c", 1000);
        cancelled.submission.close();
        assertProblem(late::finish, Code.DEADLINE_EXCEEDED, "earlier jobs", "'c'");
        running.submission.close();
        assertProblem(failing::finish, Code.SINGULAR);
        last.finish();
        assertThat(valueOf("c")).isEqualTo(1001);
    }

    @Test
    void aJobThatIsRefusedAtOnceLeavesNoLock() {
        assertProblem(
                () -> new Call("add", "store=c", "{'a': {'tensor': 'c'}, 'b': {'dtype': 'int8', 'data': [999]}}"),
                Code.INVALID_ARGUMENT);
        add("c", 1).finish();
        assertThat(valueOf("c")).isEqualTo(2);
    }

    @Test
    void anUpdateDoesNotUndoADeletion() {
        Call running = add("c", 1);
        Call waiting = add("c", 1);
        service.registries().deleteTensor(TENANT, "c", NONE);
        assertProblem(running::finish, Code.CONFLICT, "'c' was deleted");
        assertProblem(waiting::finish, Code.NOT_FOUND, "'c'");
        assertThat(service.registries().tensorsOf(TENANT).table().list()).isEmpty();
    }

    @Test
    void anUpdateDoesNotUndoAPut() {
        Call running = add("c", 1);
        Call waiting = add("c", 1);
        service.registries().tensorsOf(TENANT).save("c", Tensors.of(DType.FLOAT64, "1", 7), NONE);
        assertProblem(running::finish, Code.CONFLICT, "PUT");
        assertProblem(waiting::finish, Code.CONFLICT, "PUT");
        assertThat(valueOf("c")).isEqualTo(7);
    }

    private Call set(String name, int value) {
        return new Call("abs", "store=" + name, "{'x': [" + value + "]}");
    }

    private Call add(String name, int value) {
        return new Call("add", "store=" + name, "{'a': {'tensor': '" + name + "'}, 'b': " + value + "}");
    }

    private double valueOf(String name) {
        try (RegistryRequest visit = service.openRegistryRequest(TENANT)) {
            return Tensors.reals(visit.readTensor(name).tensor())[0];
        }
    }

    private final class Call implements JobListener {
        final Submission submission = service.open(TENANT, null);
        private final BlockingQueue<Runnable> eventLoop = new LinkedBlockingQueue<>();
        private boolean isAccepted;
        final boolean wasAcceptedAtOnce;
        final Map<String, Double> returned = new HashMap<>();
        private Problem problem;

        Call(String op, String query, String text) {
            byte[] bytes = json(text);
            MemorySegment body = submission.reserveBody(bytes.length).segment().copyFrom(MemorySegment.ofArray(bytes));
            submission.addListener(this);
            JobHeaders headers = new JobHeaders(op, Query.parse(query), "", "", false);
            try {
                submission.run(
                        submission.readerOf(headers.resolveIn(submission::name), body),
                        true,
                        eventLoop::add,
                        this::receive,
                        failure -> problem = submission.fail(failure));
            } catch (Problem refusal) {
                throw submission.fail(refusal);
            }
            wasAcceptedAtOnce = isAccepted;
            runUntil(() -> isAccepted || submission.isClosed());
        }

        @Override
        public void jobAccepted(JobSource source, String tenant) {
            isAccepted = true;
        }

        @Override
        public void jobEnded(JobReport report) {}

        void finish() {
            runUntil(submission::isClosed);
        }

        private void receive(Answer answer) {
            answer.result()
                    .outputs()
                    .forEach(output ->
                            returned.put(answer.result().names().get(returned.size()), Tensors.reals(output)[0]));
            submission.close();
        }

        private void runUntil(BooleanSupplier isDone) {
            while (!isDone.getAsBoolean()) {
                Awaitility.await()
                        .pollDelay(Duration.ZERO)
                        .pollInterval(Duration.ofMillis(1))
                        .until(eventLoop::poll, Objects::nonNull)
                        .run();
            }
            if (problem != null) {
                throw problem;
            }
        }
    }
}
