package io.warpline.cuda.compile;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.tensor.DType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelStoreTest {
    private static final KernelName NAME = KernelName.of("products/product.cu", "product", DType.INT8);
    private static final Nvrtc.Binary BINARY = new Nvrtc.Binary("symbol", ByteBuffer.wrap(new byte[] {1, 2, 3}));

    @TempDir
    Path folder;

    private int compiles;

    @Test
    void compilesOnceForEachVersionAndSetOfOptions() {
        get(folder, "13.0", "sm_90");
        get(folder, "13.0", "sm_90");
        assertThat(compiles).isEqualTo(1);
        get(folder, "13.0", "sm_80");
        get(folder, "13.1", "sm_90");
        get(folder, "13.0", "sm_90", "--use_fast_math");
        assertThat(compiles).isEqualTo(4);
    }

    @Test
    void replacesADamagedFile() throws IOException {
        get(folder, "");
        try (Stream<Path> files = Files.list(folder)) {
            Path file = files.findFirst().orElseThrow();
            Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 5));
        }
        get(folder, "");
        get(folder, "");
        assertThat(compiles).isEqualTo(2);
    }

    @Test
    void kernelsThatDifferOnlyInTheirGeneratedCodeAreKeptApart() {
        KernelStore store = new KernelStore(folder, "", List.of());
        var _ = store.get(NAME.with("struct Formula {};"), () -> BINARY);

        assertThat(store.find(NAME.with("struct Formula {};"))).contains(BINARY);
        assertThat(store.find(NAME.with("struct Formula { int other; };"))).isEmpty();
    }

    @Test
    void worksWithoutAFolder() throws IOException {
        get(Files.createFile(folder.resolve("file")), "");
        assertThat(compiles).isEqualTo(1);
    }

    private void get(Path cache, String version, String... options) {
        Nvrtc.Binary binary = new KernelStore(cache, version, List.of(options)).get(NAME, () -> {
            compiles++;
            return BINARY;
        });
        assertThat(binary).isEqualTo(BINARY);
    }
}
