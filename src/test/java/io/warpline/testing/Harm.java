package io.warpline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/** What a failing disk does to files. */
public final class Harm {
    private static final int PAGE_BYTES = 4096;

    private Harm() {}

    public static void zeroSecondPage(Path file) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            assertThat(bytes.length()).isGreaterThan(2L * PAGE_BYTES);
            bytes.seek(PAGE_BYTES);
            bytes.write(new byte[PAGE_BYTES]);
        }
    }

    public static void cutShort(Path file) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.setLength(PAGE_BYTES);
        }
    }
}
