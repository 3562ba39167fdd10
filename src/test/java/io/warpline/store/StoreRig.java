package io.warpline.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.job.JobStatus;
import io.warpline.job.JobStatus.State;
import io.warpline.tensor.DType;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A store for each test, on a clock that the test sets. Opening it again is a new replica, or a restart. */
abstract class StoreRig {
    static final Tensor TENSOR = Tensors.of(DType.INT16, "2 2", 1, 2, 3, 4);
    static final Store.Limits LIMITS = new Store.Limits(1 << 20, 1 << 20, Duration.ofHours(24));
    static final Outcome SUCCESS =
            new Outcome(new Outcome.Success(List.of("result"), Outcome.Format.JSON, "cpu", 3, "r", 1, 2, 3, 4), null);
    static final int LARGE = 3 * Payloads.MAX_INLINE_BYTES;
    static final JobOrder ORDER = new JobOrder(
            new JobOrder.Headers("sum", Map.of("axis", "\0'\u00e9"), "", "", false), Map.of(), Map.of(), null);

    @TempDir
    Path folder;

    Store store;
    volatile Instant now = Instant.parse("2026-01-01T00:00:00Z");

    abstract Store open() throws Exception;

    /** Has the folders {@code jobs} and {@code tensors}. */
    abstract Path blobs();

    /** Makes the database refuse every change of a job for which the condition on its {@code NEW} row holds, with the words "not this". */
    abstract void refuseJobs(String condition) throws SQLException;

    /** Runs statements as an operator would. */
    abstract void execute(String statements) throws SQLException;

    @BeforeEach
    void openStore() throws Exception {
        store = open();
    }

    @AfterEach
    void closeStore() {
        store.close();
    }

    void restart() throws Exception {
        store.close();
        store = open();
    }

    void add(String id, int priority, int size) {
        assertThat(store.intake()
                        .add(
                                new JobIntake.NewJob(id, "t", "sum", priority, ORDER, 0, null),
                                MemorySegment.ofArray(new byte[size])))
                .isPresent();
    }

    Claim claimOne() {
        List<Claim> claims = store.queue().claim(9, 1 << 20, _ -> 0);
        assertThat(claims).hasSize(1);
        return claims.getFirst();
    }

    JobStatus status(String id) {
        return store.records().find("t", id).orElseThrow().status();
    }

    List<String> ids(Set<State> states, long before) {
        return store.records().list("t", states, before, 9).stream()
                .map(job -> job.status().id())
                .toList();
    }

    Versions.Key saveTensor() {
        Versions.Key key = store.versions().writeTensor("t", "x", TENSOR);
        store.versions().commitTensor(key, _ -> {});
        return key;
    }

    Versions.Key savePipeline(String name) {
        Versions.Key key = Versions.Key.ofNewPipeline("t", name, new byte[] {1});
        store.versions().savePipeline(key, new byte[] {1}, (_, _) -> {});
        return key;
    }

    int count(String kind) {
        String[] names = blobs().resolve(kind).toFile().list();
        return names == null ? 0 : names.length;
    }

    void assertEmpty() {
        store.tidy();
        assertThat(store.records().totals()).isEqualTo(new JobRecords.Totals(0, 0, 0));
        assertThat(count("jobs")).isZero();
    }
}
