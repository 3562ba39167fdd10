package io.warpline.service;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.device.Futures;
import io.warpline.problem.Code;
import io.warpline.tensor.Shape;
import io.warpline.wire.JobHeaders;
import io.warpline.wire.Query;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The limits on results and on stored tensors count a result's true size, and not its padding. */
class TrueLengthsTest extends OnService {
    private static final int LENGTH = 1000;
    private static final int MOST_FOUND = 10;

    TrueLengthsTest() {
        super((long) MOST_FOUND * Long.BYTES);
    }

    @Test
    void aResultMayReachTheLimitAndNotPassIt() {
        assertThat(nonzero("", MOST_FOUND)).containsExactly(Shape.of(1, MOST_FOUND));
        assertProblem(() -> nonzero("", MOST_FOUND + 1), Code.TOO_LARGE, "WARPLINE_MAX_RESULT_SIZE");
    }

    @Test
    void soMayOneThatIsKept() {
        assertThat(nonzero("store=found", MOST_FOUND)).isEmpty();
        assertProblem(() -> nonzero("store=found", MOST_FOUND + 1), Code.TOO_LARGE, "WARPLINE_MAX_STORED_SIZE");

        assertThat(service.registries()
                        .tensorsOf(TENANT)
                        .table()
                        .typeOf("found")
                        .shape())
                .isEqualTo(Shape.of(1, MOST_FOUND));
    }

    /** The shapes of what comes back for a vector with so many ones. */
    private List<Shape> nonzero(String query, int ones) {
        byte[] bytes = json("{'x': %s}"
                .formatted(IntStream.range(0, LENGTH)
                        .mapToObj(index -> index < ones ? 1 : 0)
                        .toList()));
        CompletableFuture<List<Shape>> shapes = new CompletableFuture<>();
        try (Submission submission = service.open(TENANT, null)) {
            MemorySegment body = submission.reserveBody(bytes.length).segment().copyFrom(MemorySegment.ofArray(bytes));
            JobHeaders headers = new JobHeaders("nonzero", Query.parse(query), "", "", false);
            submission.run(
                    submission.readerOf(headers.resolveIn(submission::name), body),
                    true,
                    Runnable::run,
                    answer -> shapes.complete(answer.result().outputs().stream()
                            .map(output -> output.type().shape())
                            .toList()),
                    failure -> shapes.completeExceptionally(submission.fail(failure)));
            return Futures.join(shapes);
        }
    }
}
