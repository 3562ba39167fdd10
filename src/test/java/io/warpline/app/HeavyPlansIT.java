package io.warpline.app;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.testing.Bodies;
import io.warpline.testing.Reply;
import io.warpline.testing.RunningService;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Jobs whose plans are a large share of the Java heap. */
class HeavyPlansIT {
    @Test
    void longGraphsAreRefusedOrForgottenBeforeTheyFillIt() throws IOException {
        try (RunningService service = RunningService.start("192m", "WARPLINE_DEVICES=cpu")) {
            service.post("/v1/jobs", pseudoInverses(10_000)).assertProblem(413, "too-large", "-Xmx");

            // Their plans take 11 MB each.
            for (int count = 250; count < 270; count++) {
                service.post("/v1/jobs", pseudoInverses(count)).ok();
            }
        }
    }

    /** Their plan is tiny, but the names of each take a quarter of a megabyte. */
    @Test
    void soAreJobsWithManyUnreadInputs() throws IOException {
        try (RunningService service = RunningService.start("96m", "WARPLINE_DEVICES=cpu")) {
            for (int job = 0; job < 400; job++) {
                String prefix = "%056d".formatted(job);
                String inputs = IntStream.range(0, 1000)
                        .mapToObj(input -> "'" + prefix + "-" + input + "': 0")
                        .collect(joining(", "));
                service.post(
                                "/v1/jobs",
                                Bodies.json("{'inputs': {" + inputs
                                        + "}, 'steps': [{'id': 'y', 'op': 'abs', 'inputs': {'x': 1}}]}"))
                        .ok();
            }
        }
    }

    /** With 16 cores there are 32 workers, and each of these graphs takes 8 MB while it is planned. */
    @Test
    void manyThatArriveTogetherTakeTurns() throws IOException {
        ProcessBuilder command = RunningService.command("128m");
        command.command().add(1, "-XX:ActiveProcessorCount=16");
        try (RunningService service = new RunningService(command, "WARPLINE_DEVICES=cpu")) {
            List<Integer> statuses = together(32, job -> service.post("/v1/plans", pseudoInverses(140 + job)));

            assertThat(statuses).containsOnly(200);
        }
    }

    /** Each has 72 billion square roots to take, so they queue. */
    @Test
    void thoseThatTheQueueHasNoRoomForAreToldToTryAgain() throws IOException {
        try (RunningService service = RunningService.start("128m", "WARPLINE_DEVICES=cpu")) {
            List<Integer> statuses = together(30, job -> service.post("/v1/jobs?timeout=5", chain(8000 + job, 3000)));

            assertThat(statuses).contains(429).isSubsetOf(200, 429, 504);
            service.awaitJobsInFlight(0);
            service.post("/v1/jobs", chain(10_000, 1)).ok();
        }
    }

    private static List<Integer> together(int count, IntFunction<Reply> request) {
        return IntStream.range(0, count)
                .boxed()
                .gather(Gatherers.mapConcurrent(count, job -> request.apply(job).status))
                .toList();
    }

    /** Element-wise steps on a square matrix, and their sum. */
    private static byte[] chain(int count, int order) {
        String steps = IntStream.range(0, count - 2)
                .mapToObj(step -> "{'id': 's%d', 'op': 'sqrt', 'inputs': {'x': 's%d'}}".formatted(step + 1, step))
                .collect(joining(", "));
        return Bodies.json("""
                {'inputs': {'row': %s, 'column': %s},
                 'steps': [{'id': 's0', 'op': 'add', 'inputs': {'a': 'row', 'b': 'column'}}, %s,
                           {'id': 'total', 'op': 'sum', 'inputs': {'x': 's%d'}}]}
                """.formatted(
                        Collections.nCopies(order, 0.5), Collections.nCopies(order, List.of(0.5)), steps, count - 2));
    }

    private static byte[] pseudoInverses(int count) {
        String steps = IntStream.range(0, count)
                .mapToObj(step -> "{'id': 's%d', 'op': 'pinv', 'inputs': {'a': 's%d'}}".formatted(step + 1, step))
                .collect(joining(", "));
        return Bodies.json("{'inputs': {'s0': [[1, 0], [0, 2]]}, 'steps': [" + steps + "]}");
    }
}
