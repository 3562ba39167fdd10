package io.warpline.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Bodies;
import io.warpline.testing.Tensors;
import io.warpline.wire.Heading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
    private static final Tensor TENSOR = Tensors.of(DType.INT16, "2 2", 1, 2, 3, 4);

    @TempDir
    Path folder;

    /** Later releases must open this very layout, so it is written here without the code under test. */
    @Test
    void opensFormatOne() throws Exception {
        String version = "0123456789abcdef0123456789abcdef";
        Files.write(Files.createDirectory(folder.resolve("tensors")).resolve(version + ".npy"), Bodies.npy(TENSOR));
        execute("""
        CREATE TABLE tensors (tenant TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL UNIQUE,
            PRIMARY KEY (tenant, name)) STRICT;
        CREATE TABLE pipelines (tenant TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL UNIQUE,
            document BLOB NOT NULL, PRIMARY KEY (tenant, name)) STRICT;
        INSERT INTO tensors VALUES ('default', 'weights', '0123456789abcdef0123456789abcdef');
        INSERT INTO pipelines VALUES ('default', 'filter', 'abc', x'7b7d');
        PRAGMA user_version = 1;
        """);
        try (Store store = open(folder);
                MappedFile file = store.versions().openTensor(version).orElseThrow()) {
            assertThat(store.versions().tensorsOf("default"))
                    .containsExactly(new Versions.Key("default", "weights", version));
            assertThat(Tensors.reals(file.tensor())).containsExactly(1, 2, 3, 4);
            assertThat(store.versions()
                            .readPipeline(store.versions()
                                    .pipelinesOf("default")
                                    .getFirst()
                                    .version())
                            .orElseThrow())
                    .asString()
                    .isEqualTo("{}");
        }
    }

    /** The JSON in a job's row is part of format 2, so it too is written here by hand. */
    @Test
    void readsTheJobsOfFormatTwo() throws Exception {
        for (String script : List.of("/store/sqlite/1.sql", "/store/sqlite/2.sql")) {
            execute(IOUtils.resourceToString(script, UTF_8));
        }
        execute("""
        INSERT INTO jobs (seq, id, tenant, operation, state, accepted_ms, due_ms, ended_ms, size_bytes, details) VALUES
        (1, 'a', 't', 'sum', 'queued', 1, 1, NULL, 1, CAST('{"heading": {"operation": "sum", "arguments": {"axis": "0"},
            "contentType": "c", "accept": "a"}, "pipelines": {"p": "1"}, "tensors": {"x": "2"}}' AS BLOB)),
        (2, 'b', 't', 'sum', 'succeeded', 1, 1, 2, 0, CAST('{"success": {"outputs": ["result"], "format": "JSON", "device": "cpu",
            "batchJobs": 3, "revision": "r", "queueNanos": 1, "uploadNanos": 2, "computeNanos": 3, "downloadNanos": 4}}' AS BLOB)),
        (3, 'c', 't', 'sum', 'failed', 1, 1, 2, 0, CAST('{"failure": {"code": "SINGULAR", "detail": "d", "items": [1], "step": "s"}}' AS BLOB));
        """);
        try (Store store = open(folder)) {
            assertThat(store.queue().claim(1, 1, _ -> 0).getFirst().order())
                    .isEqualTo(new JobOrder(
                            new Heading("sum", Map.of("axis", "0"), "c", "a"),
                            Map.of("p", "1"),
                            Map.of("x", "2"),
                            null));
            assertThat(store.records().find("t", "b").orElseThrow().outcome()).isEqualTo(StoreContract.SUCCESS);
            assertThat(store.records().find("t", "c").orElseThrow().outcome())
                    .isEqualTo(Outcome.of(new Problem(Code.SINGULAR, "d", List.of(1L), "s")));
        }
    }

    @Test
    void refusesALaterFormat() throws SQLException {
        execute("PRAGMA user_version = " + (Migrations.FORMAT + 1));
        assertThatThrownBy(() -> open(folder)).hasMessageContaining("later release");
    }

    @Test
    void keepsTheFilesOfALostDatabase() throws IOException {
        Path file = Files.write(
                Files.createDirectory(folder.resolve("tensors")).resolve("a".repeat(32) + ".npy"), Bodies.npy(TENSOR));
        assertThatThrownBy(() -> open(folder)).hasMessageContaining("no warpline.db");
        assertThat(file).exists();
    }

    @Test
    void theFolderMayHaveAnyName() throws IOException {
        Path odd = folder.resolve("my data?mode=ro#%20");
        open(odd).close();
        assertThat(odd.resolve("warpline.db")).isNotEmptyFile();
    }

    private static Store open(Path folder) throws IOException {
        return Store.embedded(folder, StoreContract.LIMITS, InstantSource.system());
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("warpline.db"));
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        }
    }
}
