package io.warpline.service.registry;

import static io.warpline.service.registry.Precondition.NONE;
import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Problems.assertProblem;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.engine.memory.Reservation;
import io.warpline.engine.memory.SharedTensor;
import io.warpline.problem.Code;
import io.warpline.service.accounting.PerTenant;
import io.warpline.store.Versions;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Bodies;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RegistriesTest extends RegistryRig {
    @Test
    void aJobKeepsItsVersionThroughAReplacementAndADeletion() {
        tensors.save("x", bytes(3, 1), NONE);
        try (Reservation job = memory.share(100).admit()) {
            StoredTensor held = tensors.table().use("x", job);
            assertThat(tensors.save("x", bytes(3, 2), NONE).replaced()).isTrue();
            tensors.delete("x", NONE);
            assertThat(held.tensor().data().toArray(JAVA_BYTE)).containsExactly(1, 1, 1);
        }
        assertThat(folder.resolve("data/tensors")).isEmptyDirectory();
    }

    @Test
    void onlyEmptyRegistriesAreForgotten() {
        try (Registries registries = new Registries(store, engine, QUOTA_BYTES, planning)) {
            registries.tensorsOf("north").save("x", bytes(3, 1), NONE);
            registries
                    .pipelinesOf("north")
                    .save(
                            "p",
                            json("{'inputs': ['x'], 'steps': [{'id': 'y', 'op': 'abs', 'inputs': {'x': 'x'}}]}"),
                            NONE);
            var idle = List.of(
                    new WeakReference<>(registries.tensorsOf("idle")),
                    new WeakReference<>(registries.pipelinesOf("idle")));
            for (int stranger = 0; stranger < 3 * PerTenant.GENERATION; stranger++) {
                var _ = new NameScope.Present(registries, "stranger" + stranger);
            }
            await().until(() -> {
                System.gc();
                return idle.stream().allMatch(registry -> registry.refersTo(null));
            });
            assertThat(registries.tensorsOf("north").table().list()).hasSize(1);
            assertThat(registries.pipelinesOf("north").list()).hasSize(1);
        }
    }

    @Test
    void savedAndKeptTensorsShareTheQuotaAndAReplacementCountsOnce() {
        tensors.save("x", bytes(60, 1), NONE);
        tensors.save("x", bytes(70, 1), NONE);
        keep("y", 30);
        keep("y", 30);
        assertProblem(() -> tensors.save("z", bytes(1, 1), NONE), Code.TOO_LARGE, "WARPLINE_MAX_STORED_SIZE");
        assertProblem(() -> keep("z", 1), Code.TOO_LARGE, "WARPLINE_MAX_STORED_SIZE");
        tensors.delete("x", NONE);
        tensors.save("z", bytes(70, 1), NONE);
    }

    @Test
    void anOutputLivesUntilItsTtlAfterItsLastUse() {
        keep("y", 1);
        nowNanos += TTL.toNanos();
        try (Reservation job = memory.share(100).admit()) {
            tensors.table().use("y", job);
        }
        nowNanos += TTL.toNanos();
        tensors.table().dropExpired();
        assertThat(tensors.table().list()).hasSize(1);
        nowNanos++;
        assertProblem(() -> tensors.delete("y", NONE), Code.NOT_FOUND);
        tensors.table().dropExpired();
        assertThat(heldOutputs).hasValue(0);
    }

    @Test
    void anExpiredOutputIsExplainedUntilItsNameIsUsedAgain() {
        keep("swept", 1);
        nowNanos += TTL.toNanos() + 1;
        tensors.table().dropExpired();
        keep("unswept", 1);
        nowNanos += TTL.toNanos() + 1;
        for (String name : List.of("swept", "unswept")) {
            assertProblem(
                    () -> tensors.table().touch(name), Code.NOT_FOUND, "'" + name + "' has expired", "ttl of 10 s");
        }
        keep("swept", 1);
        tensors.delete("swept", NONE);
        assertProblem(() -> tensors.table().touch("swept"), Code.NOT_FOUND, "Unknown");
    }

    @Test
    void renewingBeginsATtlAgainButRevivesNothing() {
        keep("renewed", 1);
        keep("left", 1);
        nowNanos += TTL.toNanos();
        assertThat(renew("renewed")).isEmpty();
        nowNanos += TTL.toNanos();
        assertThat(renew("left", "renewed")).containsExactly("left");
        assertThat(assertProblem(() -> tensors.table().touch("left"), Code.NOT_FOUND, "expired")
                        .missing())
                .isEqualTo("left");
    }

    @Test
    void aReleasedOutputIsFreedWhenItsLastJobEnds() {
        keep("y", 1);
        try (Reservation job = memory.share(100).admit()) {
            tensors.table().use("y", job);
            tensors.table().dropIfKept("y");
            assertThat(tensors.table().usedBytes()).isZero();
            assertThat(heldOutputs).hasValue(1);
        }
        assertThat(heldOutputs).hasValue(0);
    }

    @Test
    void keptOutputsAreCountedApartFromSavedTensors() {
        tensors.save("before", bytes(1, 1), NONE);
        IntStream.range(0, TensorQuota.MAX_KEPT).forEach(number -> keep("y" + number, 0));
        assertProblem(() -> keep("more", 0), Code.TOO_LARGE, "20000", "POST /v1/kept", "ttl");
        keep("y0", 0);
        tensors.save("after", bytes(1, 1), NONE);
        tensors.save("y1", bytes(1, 1), NONE);
        tensors.table().dropIfKept("y2");
        keep("more", 0);
        keep("yet-more", 0);
        assertProblem(() -> keep("too-many", 0), Code.TOO_LARGE);
    }

    @Test
    void savedTensorsAreCountedWhileTheyAreWritten() {
        TensorType empty = bytes(0, 0).type();
        tensors.save("x", bytes(1, 1), NONE);
        IntStream.range(1, TensorQuota.MAX_SAVED)
                .forEach(number -> tensors.table().beginWrite("x" + number, empty));
        assertProblem(() -> tensors.save("more", bytes(1, 1), NONE), Code.TOO_LARGE, "10000", "Delete some");
        tensors.save("x", bytes(1, 2), NONE);
        tensors.table().endWrite(empty);
        tensors.save("more", bytes(1, 1), NONE);
    }

    @Test
    void onlyTheLatestExpiriesAreRemembered() {
        ExpiredTensors expired = new ExpiredTensors();
        IntStream.rangeClosed(0, ExpiredTensors.MAX_NAMES).forEach(number -> expired.add("t" + number, TTL));
        assertThat(expired.explain("t0")).isEmpty();
        assertThat(expired.explain("t1")).isPresent();
    }

    @Test
    void anOutputDoesNotExpireWhileAJobUpdatesIt() {
        keep("y", 1);
        try (var _ = tensors.table().locks().request(Set.of("y"), true)) {
            nowNanos += 2 * TTL.toNanos();
            tensors.table().dropExpired();
            assertThat(tensors.table().list()).hasSize(1);
        }
        assertThat(tensors.table().list()).isEmpty();
    }

    @Test
    void theConditionOfAWriteIsCheckedAgainAtItsCommit() {
        Precondition isNew = Precondition.parse(List.of(), List.of("*"));
        keep("kept", 1);
        tensors.save("saved", bytes(1, 1), isNew);
        pipelines.save("p", calling("abs"), isNew);
        assertProblem(() -> tensors.save("kept", bytes(2, 1), isNew), Code.PRECONDITION_FAILED, "\"job\"");
        assertProblem(() -> tensors.save("saved", bytes(2, 1), isNew), Code.PRECONDITION_FAILED);
        assertProblem(() -> pipelines.save("p", calling("sqrt"), isNew), Code.PRECONDITION_FAILED);
        assertThat(tensors.table().usedBytes()).isEqualTo(2);
        assertThat(folder.resolve("data/tensors").toFile().list()).hasSize(1);
        assertThat(pipelines.get("p").json()).contains("abs");
        nowNanos += TTL.toNanos() + 1;
        assertThat(tensors.save("kept", bytes(2, 1), isNew).replaced()).isFalse();
    }

    @Test
    void aConditionIsAboutTheStoreAndNotAReplicaThatLagsBehind() {
        String first = tensors.save("x", bytes(1, 1), NONE).entry().tag();
        Versions.Key elsewhere = store.versions().writeTensor("tenant", "x", bytes(1, 2));
        store.versions().commitTensor(elsewhere, _ -> {});
        assertProblem(() -> tensors.delete("x", ifMatch(first)), Code.PRECONDITION_FAILED, elsewhere.version());
        tensors.require("x", ifMatch(elsewhere.version()));
        assertThat(tensors.save("x", bytes(1, 3), ifMatch(elsewhere.version())).replaced())
                .isTrue();
    }

    @Test
    void aFileThatClosesLateLeavesItsSuccessorOpen() {
        String version = tensors.save("x", bytes(1, 1), NONE).entry().version();
        List<Runnable> closings = new ArrayList<>();
        TensorFiles files = new TensorFiles(store.versions(), engine, closings::add);
        files.open("tenant", "x", version).close();
        try (SharedTensor reopened = files.open("tenant", "x", version)) {
            closings.removeFirst().run();
            try (SharedTensor again = files.open("tenant", "x", version)) {
                assertThat(again).isSameAs(reopened);
            }
        }
        closings.forEach(Runnable::run);
    }

    @Test
    void anOutputCannotReplaceASavedTensor() {
        keep("x", 1);
        tensors.save("x", bytes(1, 1), NONE);
        assertProblem(() -> keep("x", 1), Code.CONFLICT, "'x'");
    }

    @Test
    void aDamagedFileCostsOnlyItsOwnTensor() throws IOException {
        tensors.save("whole", bytes(9, 1), NONE);
        Files.write(
                folder.resolve("data/tensors/"
                        + tensors.save("cut", bytes(9, 1), NONE).entry().version() + ".npy"),
                new byte[3]);
        try (Registries registries = new Registries(store, engine, QUOTA_BYTES, planning)) {
            assertThat(registries.tensorsOf("tenant").table().list())
                    .extracting(StoredTensor::name)
                    .containsExactly("whole");
            assertThat(registries.tensorsOf("another").table().list()).isEmpty();
            assertProblem(() -> registries.tensorsOf("tenant").table().touch("cut"), Code.INTERNAL, "'cut'", "damaged");
            registries.deleteTensor("tenant", "cut", NONE);
            assertProblem(() -> registries.tensorsOf("tenant").table().touch("cut"), Code.NOT_FOUND);
        }
    }

    @Test
    void aTensorIsServedWhileItsNextVersionIsAwaitedAndThenRefused() {
        String first = tensors.save("x", bytes(1, 1), NONE).entry().version();
        Versions.Key next = store.versions().writeTensor("tenant", "x", bytes(1, 2));
        store.versions().commitTensor(next, _ -> {});
        tensors.refresh();
        assertThat(tensors.table().touch("x").version()).isEqualTo(first);
        tensors.table().pending.refuseAll();
        tensors.refresh();
        assertProblem(() -> tensors.table().touch("x"), Code.UNAVAILABLE, "'x'");
        assertProblem(tensors.table()::list, Code.UNAVAILABLE, "'x'");
        tensors.fetch();
        assertThat(tensors.table().touch("x").version()).isEqualTo(next.version());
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
        Preload.run(preload, tensors, pipelines, (_, _) -> {});
        List<Object> first = List.of(tensors.table().list(), pipelines.list());
        Preload.run(preload, tensors, pipelines, (_, _) -> {});
        assertThat(List.<Object>of(tensors.table().list(), pipelines.list())).isEqualTo(first);
        assertThat(pipelines.get("b").json()).isEqualTo(new String(calling("abs"), UTF_8));
        assertThat(tensors.holds("big.v1", Tensors.of(DType.INT16, "1", 7))).isTrue();
    }

    private static Precondition ifMatch(String tag) {
        return Precondition.parse(List.of('"' + tag + '"'), List.of());
    }

    private List<String> renew(String... names) {
        return new KeptRequest(List.of(), List.of(names), List.of())
                .applyTo(tensors.table())
                .missing();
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
            tensors.table().keep("job", List.of(name), List.of(shared), TTL, List.of());
        }
    }
}
