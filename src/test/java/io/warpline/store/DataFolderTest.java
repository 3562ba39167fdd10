package io.warpline.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.tensor.DType;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Bodies;
import io.warpline.testing.Databases;
import io.warpline.testing.Tensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

class DataFolderTest {
    private static final Tensor TENSOR = Tensors.of(DType.INT16, "2 2", 1, 2, 3, 4);

    @TempDir
    Path folder;

    @ParameterizedTest
    @FieldSource("io.warpline.store.ReleasedStore#FORMATS")
    void aNewStoreHasTheSchemaOfAReleasedOne(ReleasedStore released) throws Exception {
        released.unpackEmbedded(folder.resolve("released"));
        assertThat(schemaOf(folder.resolve("new"))).isNotEmpty().isEqualTo(schemaOf(folder.resolve("released")));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void refusesAFormatFromBeforeTheFirstRelease(int format) throws SQLException {
        execute("PRAGMA user_version = " + format);
        assertThatThrownBy(() -> open(folder))
                .hasMessageContaining("format " + format + ", from before the first release");
    }

    @Test
    void refusesALaterFormat() throws SQLException {
        execute("PRAGMA user_version = 1000");
        assertThatThrownBy(() -> open(folder)).hasMessageContaining("later release");
    }

    @ParameterizedTest
    @CsvSource({
        "tensors/a.npy, no",
        "tensors/a.npy, an empty",
        "jobs/a, no",
        "warpline.db-wal, an empty",
        "reserve, an empty"
    })
    void keepsTheFilesOfALostDatabase(String name, String loss) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        Files.write(file, Bodies.npy(TENSOR));
        if (!loss.equals("no")) {
            Files.createFile(folder.resolve("warpline.db"));
        }
        assertThatThrownBy(() -> open(folder)).hasMessageContaining(loss + " warpline.db");
        assertThat(file).hasBinaryContent(Bodies.npy(TENSOR));
    }

    @Test
    void aFirstStartThatWasCutShortIsNoLoss() throws IOException {
        Files.createFile(folder.resolve("warpline.db"));
        open(folder).close();
        assertThat(folder.resolve("warpline.db")).isNotEmptyFile();
    }

    @Test
    void theFolderMayHaveAnyName() throws IOException {
        Path odd = folder.resolve("my data?mode=ro#%20");
        open(odd).close();
        assertThat(odd.resolve("warpline.db")).isNotEmptyFile();
    }

    private static List<String> schemaOf(Path folder) throws IOException, SQLException {
        open(folder).close();
        return Databases.column(Databases.urlOf(folder), "SELECT sql FROM sqlite_schema ORDER BY name");
    }

    private static Store open(Path folder) throws IOException {
        return Store.embedded(folder, StoreRig.LIMITS, InstantSource.system());
    }

    private void execute(String sql) throws SQLException {
        Databases.execute(Databases.urlOf(folder), sql);
    }
}
