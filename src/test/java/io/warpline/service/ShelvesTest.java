package io.warpline.service;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Problems.assertProblem;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.cpu.CpuBackend;
import io.warpline.engine.Engine;
import io.warpline.engine.FakeDevice;
import io.warpline.engine.HostMemory;
import io.warpline.engine.Lease;
import io.warpline.engine.SharedTensor;
import io.warpline.problem.Code;
import io.warpline.store.Store;
import io.warpline.store.Versions;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Bodies;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShelvesTest {
    private static final long QUOTA_BYTES = 100;
    private static final Duration TTL = Duration.ofSeconds(10);

    @TempDir
    Path folder;

    private final CpuBackend backend = new CpuBackend(1, 1L << 30, 1L << 28);
    private final HostMemory memory = new HostMemory(backend.hostMemory(), 1L << 28, 100);
    private final Engine engine = new Engine(backend.devices(), memory, new Engine.Lanes(1, 1), FakeDevice.DEAF);
    private final AtomicInteger heldOutputs = new AtomicInteger();
    private Store store;
    private TensorShelf tensors;
    private PipelineShelf pipelines;
    private long nowNanos;

    @BeforeEach
    void open() throws IOException {
        store = Store.embedded(folder.resolve("data"), new Store.Limits(1, 1, TTL), InstantSource.system());
        tensors = new TensorShelf("tenant", store, engine, QUOTA_BYTES, () -> nowNanos);
        pipelines = new PipelineShelf("tenant", store, new Labels());
    }

    @AfterEach
    void nothingIsHeld() {
        tensors.close();
        store.close();
        engine.close();
        backend.close();
        assertThat(heldOutputs).hasValue(0);
    }

    @Test
    void aJobKeepsItsVersionThroughAReplacementAndADeletion() {
        tensors.save("x", bytes(3, 1));
        try (Lease job = memory.share(100).admit()) {
            StoredTensor held = tensors.use("x", job);
            assertThat(tensors.save("x", bytes(3, 2)).replaced()).isTrue();
            tensors.delete("x");
            assertThat(held.tensor.data().toArray(JAVA_BYTE)).containsExactly(1, 1, 1);
        }
        assertThat(folder.resolve("data/tensors")).isEmptyDirectory();
    }

    @Test
    void savedAndKeptTensorsShareTheQuotaAndAReplacementCountsOnce() {
        tensors.save("x", bytes(60, 1));
        tensors.save("x", bytes(70, 1));
        keep("y", 30);
        keep("y", 30);
        assertProblem(() -> tensors.save("z", bytes(1, 1)), Code.TOO_LARGE, "WARPLINE_MAX_STORED_SIZE");
        assertProblem(() -> keep("z", 1), Code.TOO_LARGE, "WARPLINE_MAX_STORED_SIZE");
        tensors.delete("x");
        tensors.save("z", bytes(70, 1));
    }

    @Test
    void anOutputLivesUntilItsTtlAfterItsLastUse() {
        keep("y", 1);
        nowNanos += TTL.toNanos();
        try (Lease job = memory.share(100).admit()) {
            tensors.use("y", job);
        }
        nowNanos += TTL.toNanos();
        tensors.dropExpired();
        assertThat(tensors.list()).hasSize(1);
        nowNanos++;
        assertProblem(() -> tensors.delete("y"), Code.NOT_FOUND);
        tensors.dropExpired();
        assertThat(heldOutputs).hasValue(0);
    }

    @Test
    void anOutputCannotReplaceASavedTensor() {
        keep("x", 1);
        tensors.save("x", bytes(1, 1));
        assertProblem(() -> keep("x", 1), Code.CONFLICT, "'x'");
    }

    @Test
    void aDamagedFileCostsOnlyItsOwnTensor() throws IOException {
        tensors.save("whole", bytes(9, 1));
        Files.write(
                folder.resolve("data/tensors/"
                        + tensors.save("cut", bytes(9, 1)).entry().version() + ".npy"),
                new byte[3]);
        try (Shelves shelves = new Shelves(store, engine, QUOTA_BYTES)) {
            assertThat(shelves.tensorsOf("tenant").list())
                    .extracting(StoredTensor::name)
                    .containsExactly("whole");
            assertThat(shelves.tensorsOf("another").list()).isEmpty();
        }
    }

    @Test
    void aPipelineCannotCallItselfOrNestWithoutEnd() {
        pipelines.save("p1", calling("abs"));
        for (int depth = 2; depth <= PipelineShelf.MAX_NESTING; depth++) {
            pipelines.save("p" + depth, calling("p" + (depth - 1)));
        }
        assertProblem(
                () -> pipelines.save("deeper", calling("p" + PipelineShelf.MAX_NESTING)), Code.TOO_LARGE, "nested");
        assertProblem(() -> pipelines.save("p1", calling("p2")), Code.INVALID_ARGUMENT, "p1 calls p2 calls p1");
        pipelines.delete("p1");
        assertThat(assertProblem(() -> pipelines.find("p2"), Code.NOT_FOUND, "'p1'")
                        .step())
                .isEqualTo("s");
    }

    @Test
    void aPipelineKeepsItsNameWhenAnOperationTakesIt() {
        assertProblem(() -> pipelines.save("FFT", calling("abs")), Code.INVALID_ARGUMENT, "built-in");
        store.versions().savePipeline(Versions.Key.ofNewVersion("tenant", "fft"), calling("abs"));
        pipelines.refresh();
        assertThat(pipelines.save("fft", calling("sqrt")).entry().version())
                .isEqualTo(pipelines.find("fft").revision());
    }

    @Test
    void onlyTheFirstPipelinesGetLabels() {
        IntStream.rangeClosed(1, Labels.MAX_LABELS + 1).forEach(number -> pipelines.save("p" + number, calling("abs")));
        assertThat(Stream.of("p100", "p101").map(name -> pipelines.find(name).label()))
                .containsExactly("p100", "other");
    }

    @Test
    void preloadingTakesFilesAsTheyAreSavedAndKeepsUnchangedVersions() throws IOException {
        Path preload = Files.createDirectory(folder.resolve("preload"));
        Files.write(preload.resolve("a.json"), calling("b"));
        Files.write(
                preload.resolve("b.JSON"),
                ("\ufeff\r\n" + new String(calling("abs"), UTF_8)).getBytes(StandardCharsets.UTF_16LE));
        Files.write(
                preload.resolve("big.v1.npy"),
                Bodies.join(
                        Bodies.npyHeader(1, Bodies.npyDict(new TensorType(DType.INT16, Shape.of(1)), '>')),
                        new byte[] {0, 7}));
        Files.writeString(preload.resolve("._a.json"), "resource fork");
        Files.writeString(preload.resolve("README.md"), "notes");
        Preload.run(preload, tensors, pipelines);
        List<Object> first = List.of(tensors.list(), pipelines.list());
        Preload.run(preload, tensors, pipelines);
        assertThat(List.<Object>of(tensors.list(), pipelines.list())).isEqualTo(first);
        assertThat(pipelines.get("b").json()).isEqualTo(new String(calling("abs"), UTF_8));
        assertThat(tensors.holds("big.v1", Tensors.of(DType.INT16, "1", 7))).isTrue();
    }

    private static byte[] calling(String op) {
        return json("{'inputs':['x'],'steps':[{'id':'s','op':'" + op + "','inputs':{'x':'x'}}]}");
    }

    private static Tensor bytes(int count, int value) {
        Tensor tensor = Tensors.zeros(DType.UINT8, Shape.of(count));
        tensor.data().fill((byte) value);
        return tensor;
    }

    private void keep(String name, int count) {
        Tensor output = bytes(count, 0);
        heldOutputs.incrementAndGet();
        try (SharedTensor shared = engine.share(output.type(), new SharedTensor.Backing() {
            @Override
            public MemorySegment segment() {
                return output.data();
            }

            @Override
            public void release() {
                heldOutputs.decrementAndGet();
            }
        })) {
            tensors.keep(List.of(name), List.of(shared), TTL);
        }
    }
}
