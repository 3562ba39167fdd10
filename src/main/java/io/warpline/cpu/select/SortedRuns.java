package io.warpline.cpu.select;

import io.warpline.plan.SortKeys;
import java.util.Arrays;

/** The {@code length} elements from {@code first} on, which are in order within each {@code runLength} of them. */
record SortedRuns(Words elements, SortKeys order, long first, long length, long runLength) {
    /**
     * Where each run ends once a stable merge has taken {@code rank} elements. It finds the key of the next one bit by bit, and then
     * takes those that have that key from the earliest runs.
     */
    long[] cutAt(long rank) {
        long[] least = new long[(int) Math.ceilDiv(length, runLength)];
        long[] most = new long[least.length];
        Arrays.setAll(least, run -> first + run * runLength);
        Arrays.setAll(most, run -> Math.min(least[run] + runLength, first + length));
        long missing = rank;
        long key = 0;
        long[] tried = new long[least.length];
        for (long bit = 1L << (order.bits() - 1); bit != 0 && missing > 0; bit >>>= 1) {
            long more = 0;
            for (int run = 0; run < least.length; run++) {
                tried[run] = firstFrom(key | bit, least[run], most[run]);
                more += tried[run] - least[run];
            }
            boolean isTaken = more <= missing;
            System.arraycopy(tried, 0, isTaken ? least : most, 0, tried.length);
            key |= isTaken ? bit : 0;
            missing -= isTaken ? more : 0;
        }
        for (int run = 0; run < least.length; run++) {
            long taken = Math.min(missing, most[run] - least[run]);
            least[run] += taken;
            missing -= taken;
        }
        return least;
    }

    private long firstFrom(long key, long start, long end) {
        while (start < end) {
            long middle = (start + end) / 2;
            if (Long.compareUnsigned(order.keyOf(elements.get(middle)), key) < 0) {
                start = middle + 1;
            } else {
                end = middle;
            }
        }
        return start;
    }
}
