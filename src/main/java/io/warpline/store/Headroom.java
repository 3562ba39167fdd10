package io.warpline.store;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.problem.Unwritable;
import io.warpline.tensor.ByteSizes;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jdbi.v3.core.Handle;

/**
 * The room on the disk that new data may not take. What is reserved for the results of accepted jobs comes on top.
 *
 * <p>SQLite reuses its log only after copying it into the database. If that copy does not fit, no commit does, not even a delete.
 *
 * @param holdsRows whether the database is on this disk, as well as the payloads
 */
record Headroom(long sizeBytes, Gauge free, boolean holdsRows) {
    /** The log reaches 32 MiB, and its copy as much again. The other half is for results that take more than was reserved. */
    private static final long SIZE_BYTES = 128 << 20;

    private static final int MAX_PART_OF_DISK = 4;

    /** Far from overflowing in a sum. */
    private static final long UNLIMITED = Long.MAX_VALUE / 2;

    /** Where no disk is ours. */
    static final Headroom NONE = new Headroom(0, () -> UNLIMITED, false);

    interface Gauge {
        long bytes() throws IOException;
    }

    static Headroom of(Path folder, boolean holdsRows) throws IOException {
        FileStore disk = Files.getFileStore(folder);
        long totalBytes = disk.getTotalSpace();
        // Some file systems report no size.
        return totalBytes == 0
                ? NONE
                : new Headroom(Math.min(SIZE_BYTES, totalBytes / MAX_PART_OF_DISK), disk::getUsableSpace, holdsRows);
    }

    /** What new files may take. It is negative when the disk is too full. */
    long roomForFiles(Handle sql) {
        return sizeBytes > 0 ? freeBytes() - sizeBytes - Ledger.reservedBytes(sql) : UNLIMITED;
    }

    /** What new rows may take, or at least {@code wantedBytes}. The database does not shrink, so the pages that it can reuse count as free. */
    long roomForRows(Handle sql, long wantedBytes) {
        long roomBytes = holdsRows ? roomForFiles(sql) : UNLIMITED;
        return roomBytes >= wantedBytes
                ? roomBytes
                : roomBytes
                        + sql.createQuery(
                                        "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size")
                                .mapTo(Long.class)
                                .one();
    }

    /** For a file whose room was reserved. Something else may have filled the disk since. */
    boolean fitsResult(long fileBytes) {
        return freeBytes() - fileBytes >= sizeBytes / 2;
    }

    Problem refusal() {
        String reason = "less than %s would be free, once the results of accepted jobs are stored"
                .formatted(ByteSizes.describe(sizeBytes));
        return holdsRows
                ? Unwritable.dataFolder(reason)
                : Problem.of(
                        Code.UNAVAILABLE,
                        "Nothing was changed, because the folder of payloads (WARPLINE_PAYLOADS) is full: %s. Delete tensors or jobs, or make room.",
                        reason);
    }

    /** A disk that cannot be measured cannot be written either, and the write will give the cause. */
    private long freeBytes() {
        try {
            return Math.min(UNLIMITED, free.bytes());
        } catch (IOException e) {
            return UNLIMITED;
        }
    }
}
