package io.warpline.store;

import io.warpline.tensor.ByteSizes;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;

/**
 * The room on the disk that new data may not take.
 *
 * <p>SQLite reuses its log only after copying it into the database. If that copy does not fit, no commit does, not even a delete.
 */
record Headroom(long sizeBytes, Gauge free) {
    /** The log reaches 32 MiB, and its copy as much again. The rest is for the outcomes of jobs that were accepted. */
    private static final long SIZE_BYTES = 128 << 20;

    private static final int MAX_PART_OF_DISK = 4;

    /** Where the disk is not ours. */
    static final Headroom NONE = new Headroom(0, () -> Long.MAX_VALUE);

    /** Rows were refused for want of room. */
    static final class Exhausted extends SQLException {
        private static final long serialVersionUID = 1;

        private Exhausted(String reason) {
            super(reason);
        }
    }

    interface Gauge {
        long bytes() throws IOException;
    }

    static Headroom of(Path folder) throws IOException {
        FileStore disk = Files.getFileStore(folder);
        long totalBytes = disk.getTotalSpace();
        // Some file systems report no size.
        return totalBytes == 0
                ? NONE
                : new Headroom(Math.min(SIZE_BYTES, totalBytes / MAX_PART_OF_DISK), disk::getUsableSpace);
    }

    void requireForFile(long fileBytes) throws IOException {
        if (free.bytes() - fileBytes < sizeBytes) {
            throw new IOException(refusal());
        }
    }

    /** The database does not shrink, so the pages that it can reuse count as free. */
    void requireForRows(Sql sql) throws SQLException {
        long lackingBytes;
        try {
            lackingBytes = sizeBytes - free.bytes();
        } catch (IOException e) {
            throw new SQLException(e.getMessage(), e);
        }
        if (lackingBytes > 0
                && sql.number("SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size")
                        < lackingBytes) {
            throw new Exhausted(refusal());
        }
    }

    private String refusal() {
        return "less than %s would be free".formatted(ByteSizes.describe(sizeBytes));
    }
}
