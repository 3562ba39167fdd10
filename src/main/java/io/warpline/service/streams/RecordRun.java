package io.warpline.service.streams;

import io.warpline.problem.Problem;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** One record on its way through a stream's pipeline. One thread at a time has it. */
public final class RecordRun {
    /** Null for a record that resets its key. */
    final byte @Nullable [] value;

    final long timestampMillis;

    /** Its partition's, once it has seen this record. */
    final long clockMillis;

    /** Its key's, as the record finds it and then as it leaves it. Null stands for the initial state. */
    byte @Nullable [] state;

    private @Nullable Problem problem;
    private byte @Nullable [] @Nullable [] results;

    RecordRun(byte @Nullable [] value, long timestampMillis, long clockMillis) {
        this.value = value;
        this.timestampMillis = timestampMillis;
        this.clockMillis = clockMillis;
    }

    /** Why it is a bad record, if it is. */
    public @Nullable Problem problem() {
        return problem;
    }

    /** Null if that sink gets nothing. */
    public byte @Nullable [] resultFor(int sink) {
        return results == null ? null : results[sink];
    }

    void refuse(Problem reason) {
        problem = reason;
    }

    void succeed(byte[] @Nullable [] values, byte @Nullable [] next) {
        results = values;
        state = next;
    }

    /** Of its results and its state. */
    long sizeBytes() {
        long sizeBytes = ArrayUtils.getLength(state);
        for (int sink = 0; results != null && sink < results.length; sink++) {
            sizeBytes += results[sink] == null ? 0 : results[sink].length;
        }
        return sizeBytes;
    }
}
