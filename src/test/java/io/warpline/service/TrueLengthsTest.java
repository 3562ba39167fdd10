package io.warpline.service;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.cpu.CpuBackend;
import io.warpline.device.Futures;
import io.warpline.engine.Engine;
import io.warpline.engine.FakeDevice;
import io.warpline.engine.memory.HostMemory;
import io.warpline.problem.Code;
import io.warpline.service.admission.JobLimits;
import io.warpline.store.Store;
import io.warpline.tensor.Shape;
import io.warpline.wire.JobHeaders;
import io.warpline.wire.Query;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The limits on results and on stored tensors count a result's true size, and not its padding. */
class TrueLengthsTest {
    private static final String TENANT = "tenant";
    private static final long AMPLE_BYTES = 1 << 28;
    private static final int LENGTH = 1000;
    private static final int MOST_FOUND = 10;
    private static final long LIMIT_BYTES = MOST_FOUND * Long.BYTES;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final CpuBackend backend = new CpuBackend(1, 1L << 30, AMPLE_BYTES);
    private final Engine engine = new Engine(
            backend.devices(),
            new HostMemory(backend.hostMemory(), AMPLE_BYTES, 100),
            new Engine.Lanes(1, 1),
            FakeDevice.MAX_JOB_TIME,
            FakeDevice.DEAF);
    private JobService service;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        service = new JobService(
                engine,
                new Planner(backend.capabilities()),
                Store.embedded(folder, new Store.Limits(1, 1, PATIENCE), InstantSource.system()),
                new JobLimits(AMPLE_BYTES, LIMIT_BYTES, LIMIT_BYTES, 100),
                PATIENCE,
                List.of());
    }

    @AfterEach
    void nothingIsHeld() {
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .atMost(PATIENCE)
                .until(() -> engine.hostMemory().jobsInFlight() == 0);
        service.close();
        engine.close();
        backend.close();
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
