package io.warpline.service;

import io.warpline.compiler.Capabilities;
import io.warpline.compiler.Planner;
import io.warpline.device.Futures;
import io.warpline.device.SystemMemory;
import io.warpline.engine.Engine;
import io.warpline.engine.memory.HostMemory;
import io.warpline.engine.memory.Reservation;
import io.warpline.engine.schedule.Job;
import io.warpline.job.JobResult;
import io.warpline.job.LinkedRoutine;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.problem.Problem;
import io.warpline.service.admission.Admission;
import io.warpline.service.admission.JobLimits;
import io.warpline.service.admission.PlannedJob;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.wire.Format;
import io.warpline.wire.JobReader;
import io.warpline.wire.ResolvedHeaders;
import io.warpline.wire.bytes.ResultBody;
import io.warpline.wire.bytes.Segments;
import io.warpline.wire.npy.NpyFiles;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs a few made-up jobs at start-up, so that no client's job waits for the JVM to load its classes or for a library to set itself
 * up. They have plans and host memory of their own, and no metric counts them as jobs.
 */
public final class WarmUp implements AutoCloseable {
    /** With an empty kernel cache they take longer, and go on beside the first clients' jobs. */
    private static final Duration MAX_DELAY = Duration.ofMillis(1500);

    private static final long MEMORY_BYTES = 64L << 20;

    private record Sample(String operation, Supplier<MemorySegment> body) {}

    /** One for each library and precision, and for the readers of both usual formats. The slowest come first. */
    private static final List<Sample> SAMPLES = List.of(
            npy("matmul", DType.FLOAT32, Shape.of(128, 128), Shape.of(128, 128)),
            npy("matmul", DType.FLOAT64, Shape.of(64, 64), Shape.of(64, 64)),
            npy("matmul", DType.COMPLEX64, Shape.of(64, 64), Shape.of(64, 64)),
            npy("fft", DType.COMPLEX64, Shape.of(1 << 15)),
            npy("rfft", DType.FLOAT64, Shape.of(1 << 15)),
            npy("fft", DType.COMPLEX64, Shape.of(64)),
            npy("solve", DType.FLOAT64, Shape.of(64, 64), Shape.of(64)),
            npy("sum", DType.FLOAT32, Shape.of(1024)),
            json("solve", "{\"a\": [[3, 1], [1, 2]], \"b\": [9, 8]}"));

    private final Admission admission;
    private final HostMemory hostMemory = new HostMemory(new SystemMemory(), MEMORY_BYTES, SAMPLES.size());
    private final CompletableFuture<?> patience;
    private final CompletableFuture<List<Problem>> problems;

    /** Starts the jobs, on other threads. */
    public WarmUp(Engine engine, Capabilities capabilities) {
        this.admission =
                new Admission(engine, new Planner(capabilities), new JobLimits(MEMORY_BYTES, MEMORY_BYTES, 0, 100));
        this.problems = CompletableFuture.supplyAsync(this::runAll, Thread::startVirtualThread);
        this.patience = problems.thenRun(() -> {}).completeOnTimeout(null, MAX_DELAY.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Waits until each has run once, or they have had their time. A start that fails waits too, so as not to exit inside a library. */
    @Override
    public void close() {
        var _ = problems.whenComplete((_, _) -> hostMemory.close());
        var _ = Futures.join(patience);
    }

    /** Waits until they have ended. */
    List<Problem> problems() {
        return Futures.join(problems);
    }

    private List<Problem> runAll() {
        List<CompletableFuture<Optional<Problem>>> running = SAMPLES.stream()
                .map(sample -> CompletableFuture.supplyAsync(() -> attempt(sample), Thread::startVirtualThread))
                .toList();
        return running.stream().flatMap(end -> Futures.join(end).stream()).toList();
    }

    /** Low limits can refuse a sample, and so can a stop. Any other failure is logged as a client's job's would be. */
    private Optional<Problem> attempt(Sample sample) {
        try (Reservation memory = hostMemory.share(100).admit()) {
            MemorySegment body = sample.body().get();
            run(sample.operation(), memory.allocate(body.byteSize()).copyFrom(body), memory);
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of(admission.problemOf(e));
        }
    }

    private void run(String operation, MemorySegment body, Reservation memory) {
        LinkedRoutine.Library library = name -> LinkedRoutine.of(Catalogue.find(name));
        ResolvedHeaders resolved = new ResolvedHeaders(library.find(operation), Map.of(), "", "");
        Format format = resolved.replyFormat(body);
        PlannedJob job = admission.plan(JobReader.read(resolved, body, library), Job.NO_TENANT, memory, name -> {
            throw new IllegalStateException("A sample names the tensor " + name);
        });
        JobResult result = job.answer("", Futures.join(job.submit(Duration.ZERO)), List.of())
                .result();
        try (ResultBody answer = format.bodyOf(result)) {
            while (answer.hasNext()) {
                var _ = answer.next();
            }
        }
    }

    private static Sample json(String operation, String inputs) {
        return new Sample(operation, () -> MemorySegment.ofArray(inputs.getBytes(StandardCharsets.UTF_8)));
    }

    private static Sample npy(String operation, DType dtype, Shape... shapes) {
        return new Sample(
                operation,
                () -> MemorySegment.ofArray(Segments.join(NpyFiles.piecesOf(Stream.of(shapes)
                        .map(shape -> noise(new TensorType(dtype, shape)))
                        .toList()))));
    }

    private static Tensor noise(TensorType type) {
        MemorySegment data = MemorySegment.ofArray(new byte[Math.toIntExact(type.sizeBytes())]);
        SplittableRandom random = new SplittableRandom(1);
        for (long index = 0; index < type.shape().elementCount(); index++) {
            Elements.put(data, type.dtype(), index, random.nextDouble(), 0);
        }
        return new Tensor(type, data);
    }
}
