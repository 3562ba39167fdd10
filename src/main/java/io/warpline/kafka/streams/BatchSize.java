package io.warpline.kafka.streams;

import java.time.Duration;

/**
 * How many records a stream's next batch may have. It doubles while batches are full and commit quickly, and shrinks whenever one is slow
 * or fails. So whatever is too much for a timeout, a limit or a broker is tried again in smaller parts, down to the one record at fault.
 */
final class BatchSize {
    private static final int FIRST = 64;
    private static final int MAX = 8192;

    /** Batches that wait for the writer together can share a transaction. */
    private static final int BATCHES_IN_FLIGHT = 8;

    /** Between two batches a stream polls, and takes up a new version. */
    private static final Duration SLOW_BATCH = Duration.ofSeconds(1);

    private int limit = FIRST;

    int limit() {
        return limit;
    }

    /** Small batches are committed one by one, so that a refusal can be traced to its record. */
    boolean hasRoomBeside(int uncommittedBatches, long uncommittedRecords) {
        return uncommittedBatches == 0 || (limit >= FIRST && uncommittedRecords < (long) BATCHES_IN_FLIGHT * limit);
    }

    void grow(int records) {
        if (records >= limit) {
            limit = Math.min(MAX, 2 * limit);
        }
    }

    /** Says whether a batch was slow, and if so makes the next ones as much smaller. */
    boolean fitTime(int records, Duration took) {
        boolean isSlow = records > 0 && took.compareTo(SLOW_BATCH) > 0;
        if (isSlow) {
            limit = Math.clamp(records * SLOW_BATCH.toNanos() / took.toNanos(), 1, limit);
        }
        return isSlow;
    }

    void shrink(int records) {
        if (records > 0) {
            limit = Math.max(1, Math.min(limit, records) / 2);
        }
    }
}
