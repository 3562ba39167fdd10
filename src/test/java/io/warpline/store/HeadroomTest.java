package io.warpline.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors;
import io.warpline.wire.npy.NpyFiles;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeadroomTest {
    private static final long HEADROOM = 1 << 20;

    @TempDir
    Path folder;

    private Store store;
    private volatile long freeBytes = Long.MAX_VALUE;

    @BeforeEach
    void open() throws IOException {
        store = Store.embedded(
                folder, new Headroom(HEADROOM, () -> freeBytes, true), StoreRig.LIMITS, InstantSource.system());
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void newDataIsRefusedWhileAcceptedJobsEnd() {
        add("accepted", 1);
        freeBytes = 0;
        Versions.Key key = new Versions.Key("t", "name", Store.newId(), null);
        assertRefused(() -> add("small", 1));
        assertRefused(() -> store.versions().savePipeline(key, new byte[1], (_, _) -> {}));
        assertRefused(() -> store.versions().writeTensor("t", "name", StoreRig.TENSOR));
        List<Claim> claims = store.queue().claim(9, 9, _ -> 0);
        assertThat(claims).extracting(Claim::id).containsExactly("accepted");
        assertThat(store.queue().finish(claims.getFirst(), StoreRig.SUCCESS, List.of(StoreRig.TENSOR)))
                .isTrue();
    }

    @Test
    void aFileMustFitBesideTheHeadroom() {
        freeBytes = HEADROOM + StoreRig.LARGE + Ledger.OVERHEAD_BYTES;
        assertRefused(() -> add("over", StoreRig.LARGE + 1025));
        assertThat(folder.resolve(Payloads.JOBS)).isEmptyDirectory();
        add("within", StoreRig.LARGE);
    }

    @Test
    void removingSmallJobsMakesRoomThoughTheDatabaseDoesNotShrink() {
        List<String> ids = List.of("a", "b", "c", "d", "e", "f", "g", "h");
        ids.forEach(id -> add(id, Payloads.MAX_INLINE_BYTES));
        freeBytes = HEADROOM - 2 * Payloads.MAX_INLINE_BYTES;
        assertRefused(() -> add("next", 1));
        ids.forEach(id -> store.records().remove("t", id));
        add("next", 1);
    }

    @Test
    void theRoomForAResultIsKeptFromOtherJobsAndTensors() {
        Tensor result = Tensors.zeros(DType.UINT8, Shape.of(StoreRig.LARGE));
        long resultBytes = NpyFiles.sizeOf(result.type());
        freeBytes = HEADROOM + resultBytes * 3 / 2;
        add("accepted", 1, resultBytes);
        assertRefused(() -> add("second", 1, resultBytes));
        assertRefused(() -> add("large", StoreRig.LARGE));
        assertRefused(() -> store.versions().writeTensor("t", "name", result));
        assertThat(store.queue()
                        .finish(store.queue().claim(9, 9, _ -> 0).getFirst(), StoreRig.SUCCESS, List.of(result)))
                .isTrue();
    }

    @Test
    void aResultWaitsIfAnotherProgramHasFilledTheDisk() {
        Tensor result = Tensors.zeros(DType.UINT8, Shape.of(StoreRig.LARGE));
        add("accepted", 1, NpyFiles.sizeOf(result.type()));
        Claim claim = store.queue().claim(9, 9, _ -> 0).getFirst();
        freeBytes = StoreRig.LARGE;
        assertRefused(() -> store.queue().finish(claim, StoreRig.SUCCESS, List.of(result)));
        assertThat(store.outages().getLast().cause()).contains("no room");
        freeBytes = HEADROOM;
        assertThat(store.queue().finish(claim, StoreRig.SUCCESS, List.of(result)))
                .isTrue();
    }

    @Test
    void freePagesOfTheDatabaseCannotHoldAFile() {
        List<String> ids = List.of("a", "b", "c", "d", "e", "f", "g", "h");
        ids.forEach(id -> add(id, Payloads.MAX_INLINE_BYTES));
        ids.forEach(id -> store.records().remove("t", id));
        freeBytes = HEADROOM;
        assertRefused(() -> add("file", 1, Payloads.MAX_INLINE_BYTES + 1));
        add("row", 1, Payloads.MAX_INLINE_BYTES);
    }

    private void add(String id, int bodyBytes) {
        add(id, bodyBytes, 0);
    }

    private void add(String id, int bodyBytes, long resultBytes) {
        JobIntake.NewJob job = new JobIntake.NewJob(id, "t", "sum", 5, StoreRig.ORDER, resultBytes, null);
        assertThat(store.intake().add(job, MemorySegment.ofArray(new byte[bodyBytes])))
                .isPresent();
    }

    private static void assertRefused(ThrowingCallable write) {
        assertThatThrownBy(write)
                .hasMessageContaining("less than 1.000 MiB would be free")
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo(Code.INSUFFICIENT_STORAGE));
    }
}
