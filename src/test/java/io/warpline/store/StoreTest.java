package io.warpline.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.tensor.DType;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Bodies;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreTest {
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
        try (Store store = new Store(folder);
                MappedFile file = store.openTensor(store.tensors().getFirst())) {
            assertThat(store.tensors()).containsExactly(new Store.Key("default", "weights", version));
            assertThat(Tensors.reals(file.tensor())).containsExactly(1, 2, 3, 4);
            assertThat(store.readPipeline(store.pipelines().getFirst()))
                    .asString()
                    .isEqualTo("{}");
        }
    }

    @Test
    void aCrashBeforeOrAfterTheCommitLeavesOneWholeVersion() throws IOException {
        Store.Key committed = Store.Key.ofNewVersion("default", "x");
        try (Store store = new Store(folder)) {
            for (Store.Key key : List.of(Store.Key.ofNewVersion("default", "x"), committed)) {
                store.writeTensor(key, TENSOR).close();
                store.commitTensor(key);
            }
            store.writeTensor(Store.Key.ofNewVersion("default", "x"), TENSOR).close();
        }
        try (Store store = new Store(folder)) {
            assertThat(store.tensors()).containsExactly(committed);
            assertThat(folder.resolve("tensors").toFile().list()).containsExactly(committed.version() + ".npy");
        }
    }

    @Test
    void refusesALaterFormat() throws SQLException {
        execute("PRAGMA user_version = " + (Database.FORMAT + 1));
        assertThatThrownBy(() -> new Store(folder)).hasMessageContaining("later release");
    }

    @Test
    void keepsTheFilesOfALostDatabase() throws IOException {
        Path file = Files.write(
                Files.createDirectory(folder.resolve("tensors")).resolve("a".repeat(32) + ".npy"), Bodies.npy(TENSOR));
        assertThatThrownBy(() -> new Store(folder)).hasMessageContaining("no warpline.db");
        assertThat(file).exists();
    }

    @Test
    void theFolderMayHaveAnyName() throws IOException {
        Path odd = folder.resolve("my data?mode=ro#%20");
        new Store(odd).close();
        assertThat(odd.resolve("warpline.db")).isNotEmptyFile();
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("warpline.db"));
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        }
    }
}
