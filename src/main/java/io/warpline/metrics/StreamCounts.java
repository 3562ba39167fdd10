package io.warpline.metrics;

import io.warpline.problem.Code;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** What streams have done so far. It is not safe for threads. */
final class StreamCounts {
    /** A stream that catches up commits records that are hours old. */
    private static final long[] BOUND_MILLIS = {
        5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 10_000, 60_000, 600_000, 3_600_000
    };

    static final double[] BOUND_SECONDS =
            Arrays.stream(BOUND_MILLIS).mapToDouble(millis -> millis / 1e3).toArray();

    long records;
    long missedRecords;
    double totalDelayMillis;

    /** Records by their delay. The last is for what lies beyond the bounds. */
    final long[] buckets = new long[BOUND_MILLIS.length + 1];

    private final Map<Code, Long> deadLetters = new EnumMap<>(Code.class);

    static StreamCounts ofCommit(long[] timestampsMillis, long nowMillis) {
        StreamCounts counts = new StreamCounts();
        counts.records = timestampsMillis.length;
        for (long timestamp : timestampsMillis) {
            if (timestamp >= 0) {
                // A producer's clock may be ahead.
                long delayMillis = Math.max(0, nowMillis - timestamp);
                int place = Arrays.binarySearch(BOUND_MILLIS, delayMillis);
                counts.buckets[place < 0 ? ~place : place]++;
                counts.totalDelayMillis += (double) delayMillis;
            }
        }
        return counts;
    }

    void addDeadLetter(Code code) {
        deadLetters.merge(code, 1L, Long::sum);
    }

    /** By the label of every code, since a series that appears at 1 has no rate, and its first letter would go unseen. */
    Map<String, Long> deadLetters() {
        Map<String, Long> byLabel = new LinkedHashMap<>();
        for (Code code : Code.values()) {
            byLabel.merge(code.label(), deadLetters.getOrDefault(code, 0L), Long::sum);
        }
        return byLabel;
    }

    void add(StreamCounts other) {
        records += other.records;
        missedRecords += other.missedRecords;
        totalDelayMillis += other.totalDelayMillis;
        Arrays.setAll(buckets, place -> buckets[place] + other.buckets[place]);
        other.deadLetters.forEach((code, count) -> deadLetters.merge(code, count, Long::sum));
    }

    StreamCounts copy() {
        StreamCounts copy = new StreamCounts();
        copy.add(this);
        return copy;
    }
}
