package io.warpline.app;

import static java.util.stream.Collectors.joining;

import io.warpline.testing.Bodies;
import io.warpline.testing.RunningService;
import java.io.IOException;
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

    private static byte[] pseudoInverses(int count) {
        String steps = IntStream.range(0, count)
                .mapToObj(step -> "{'id': 's%d', 'op': 'pinv', 'inputs': {'a': 's%d'}}".formatted(step + 1, step))
                .collect(joining(", "));
        return Bodies.json("{'inputs': {'s0': [[1, 0], [0, 2]]}, 'steps': [" + steps + "]}");
    }
}
