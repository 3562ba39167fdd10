package io.warpline.cpu.fold;

import io.warpline.plan.Reducer;
import java.util.Arrays;

/** Sums and products that wrap around in 64 bits, and the extremes of signed integers. */
final class IntegerFold extends RunningFold {
    private final Reducer reducer;
    private final long[] totals;

    IntegerFold(Reducer reducer, int capacity) {
        this.reducer = reducer;
        this.totals = new long[capacity];
    }

    @Override
    void clear() {
        long identity = switch (reducer) {
            case SUM -> 0;
            case PRODUCT -> 1;
            case MAX, ARGMAX -> Long.MIN_VALUE;
            case MIN, ARGMIN -> Long.MAX_VALUE;
        };
        Arrays.fill(totals, 0, outputs, identity);
    }

    @Override
    public void addRow(Object[] parts, int output, int first, int count) {
        long[] elements = (long[]) parts[0];
        long total = totals[output];
        for (int place = first; place < first + count; place++) {
            total = join(reducer, total, elements[place]);
        }
        totals[output] = total;
    }

    @Override
    public void addColumns(Object[] parts, int length) {
        long[] elements = (long[]) parts[0];
        for (int next = 0; next < length; next++) {
            for (int output = 0; output < outputs; output++) {
                totals[output] = join(reducer, totals[output], elements[next * outputs + output]);
            }
        }
    }

    @Override
    void scan(Object[] parts, int output, int first, int step, int count, Object[] running) {
        long[] elements = (long[]) parts[0];
        long[] results = (long[]) running[0];
        long total = totals[output];
        for (int index = 0, place = first; index < count; index++, place += step) {
            total = join(reducer, total, elements[place]);
            results[place] = total;
        }
        totals[output] = total;
    }

    @Override
    public void combine(Fold later) {
        addColumns(later.results(), 1);
    }

    @Override
    public Object[] results() {
        return new Object[] {totals};
    }

    /** The JVM lifts these tests out of the loop, which it does not do for a switch. */
    private static long join(Reducer reducer, long a, long b) {
        if (reducer == Reducer.SUM) {
            return a + b;
        }
        return reducer == Reducer.MAX ? Math.max(a, b) : reducer == Reducer.MIN ? Math.min(a, b) : a * b;
    }
}
