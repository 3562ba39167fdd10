package io.warpline.cpu.fold;

import io.warpline.cpu.function.ComplexFunctions;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.Arrays;
import org.apache.commons.numbers.complex.Complex;

/** The first greatest or least element of any dtype, or the first NaN, and where it is. */
final class Best extends Fold {
    private final DType dtype;
    private final boolean largest;
    private final boolean findsPosition;
    private final Object[] best;
    private final long[] positions;
    private final long[] seen;

    Best(Reducer reducer, DType dtype, int capacity) {
        this.dtype = dtype;
        this.largest = reducer == Reducer.MAX || reducer == Reducer.ARGMAX;
        this.findsPosition = reducer.findsPosition();
        this.best = RunningFold.newParts(dtype, capacity);
        this.positions = new long[capacity];
        this.seen = new long[capacity];
    }

    @Override
    void clear() {
        Arrays.fill(seen, 0, outputs, 0);
    }

    @Override
    public void addRow(Object[] parts, int output, int first, int count) {
        add(parts, output, first, 1, count);
    }

    @Override
    public void addColumns(Object[] parts, int length) {
        for (int output = 0; output < outputs; output++) {
            add(parts, output, output, outputs, length);
        }
    }

    private void add(Object[] parts, int output, int first, int step, int count) {
        if (seen[output] == 0) {
            take(parts, first, output, 0);
        }
        int winner = search(parts, output, first, step, count);
        if (winner >= 0) {
            take(parts, first + winner * step, output, seen[output] + winner);
        }
        seen[output] += count;
    }

    @Override
    public void combine(Fold later) {
        Best other = (Best) later;
        for (int output = 0; output < outputs; output++) {
            if (search(other.best, output, output, 1, 1) == 0) {
                take(other.best, output, output, seen[output] + other.positions[output]);
            }
            seen[output] += other.seen[output];
        }
    }

    @Override
    public Object[] results() {
        return findsPosition ? new Object[] {positions} : best;
    }

    private void take(Object[] parts, int place, int output, long position) {
        positions[output] = position;
        if (!dtype.isInexact()) {
            ((long[]) best[0])[output] = ((long[]) parts[0])[place];
            return;
        }
        for (int part = 0; part < best.length; part++) {
            ((double[]) best[part])[output] = ((double[]) parts[part])[place];
        }
    }

    /** Which of these elements is the best, or -1 if none beats the output's. */
    private int search(Object[] parts, int output, int first, int step, int count) {
        if (dtype.isComplex()) {
            return searchComplex(parts, complexAt(best, output), first, step, count);
        }
        return dtype.isInexact()
                ? searchReals((double[]) parts[0], ((double[]) best[0])[output], first, step, count)
                : searchIntegers((long[]) parts[0], ((long[]) best[0])[output], first, step, count);
    }

    private int searchIntegers(long[] elements, long start, int first, int step, int count) {
        long flip = (dtype == DType.UINT64 ? Long.MIN_VALUE : 0) ^ (largest ? 0 : -1);
        long leader = start ^ flip;
        int winner = -1;
        for (int index = 0; index < count; index++) {
            long key = elements[first + index * step] ^ flip;
            if (key > leader) {
                leader = key;
                winner = index;
            }
        }
        return winner;
    }

    private int searchReals(double[] elements, double start, int first, int step, int count) {
        double sign = largest ? 1 : -1;
        double leader = sign * start;
        int winner = -1;
        for (int index = 0; index < count; index++) {
            double key = sign * elements[first + index * step];
            if (!(key <= leader)) {
                if (Double.isNaN(leader)) {
                    break;
                }
                leader = key;
                winner = index;
            }
        }
        return winner;
    }

    private int searchComplex(Object[] parts, Complex start, int first, int step, int count) {
        Complex leader = start;
        int winner = -1;
        for (int index = 0; index < count && !ComplexFunctions.hasNaN(leader); index++) {
            Complex next = complexAt(parts, first + index * step);
            if (ComplexFunctions.hasNaN(next)
                    || (largest ? ComplexFunctions.greater(next, leader) : ComplexFunctions.greater(leader, next))) {
                leader = next;
                winner = index;
            }
        }
        return winner;
    }

    private static Complex complexAt(Object[] parts, int place) {
        return Complex.ofCartesian(((double[]) parts[0])[place], ((double[]) parts[1])[place]);
    }
}
