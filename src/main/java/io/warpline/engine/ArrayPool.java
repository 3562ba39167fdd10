package io.warpline.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the arrays of small buffers for the next job. A new array is memory that no cache holds, and filling it costs more than all
 * the rest of a small job. The one that was freed last is still in the core's cache.
 */
final class ArrayPool {
    static final int MAX_IDLE_BYTES = 2 << 20;

    private static final int STEP_BYTES = 512;

    /** By length, in steps; the most recently used is last. */
    @GuardedBy("this")
    private final List<Deque<byte[]>> idle;

    @GuardedBy("this")
    private int idleBytes;

    ArrayPool(int maxSizeBytes) {
        this.idle = Stream.<Deque<byte[]>>generate(() -> new ArrayDeque<>(1))
                .limit(stepsFor(maxSizeBytes) + 1L)
                .toList();
    }

    /** An array of zeros, of at least this length. */
    byte[] take(int sizeBytes) {
        int steps = stepsFor(sizeBytes);
        byte[] array = poll(steps);
        return array != null ? array : new byte[steps * STEP_BYTES];
    }

    /** Nothing may use the array afterwards. */
    void giveBack(byte[] array) {
        Arrays.fill(array, (byte) 0);
        synchronized (this) {
            if (idleBytes + array.length <= MAX_IDLE_BYTES) {
                idleBytes += array.length;
                idle.get(stepsFor(array.length)).addLast(array);
            }
        }
    }

    /** Makes room for the lengths that jobs have from now on. */
    synchronized void clear() {
        idle.forEach(Deque::clear);
        idleBytes = 0;
    }

    private synchronized byte @Nullable [] poll(int steps) {
        byte[] array = idle.get(steps).pollLast();
        idleBytes -= array == null ? 0 : array.length;
        return array;
    }

    private static int stepsFor(int sizeBytes) {
        return Math.max(1, Math.ceilDiv(sizeBytes, STEP_BYTES));
    }
}
