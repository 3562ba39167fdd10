package io.warpline.cpu.fold;

import java.util.Arrays;

/**
 * Floating-point sums. A few dozen elements are added plainly, and their sum joins the total with its rounding error carried along.
 * So the error does not grow with the length.
 */
final class Sums extends RunningFold {
    /** Four partial sums share these. */
    private static final int MAX_PLAIN_IN_ROW = 256;

    private static final int MAX_PLAIN_IN_COLUMN = 32;

    /** Both are indexed by part and then by output. */
    private final double[][] totals;

    private final double[][] errors;
    private final double[] partial;
    private final double[] row;

    /** Whether nothing has been added, and whether no error has been. They spare short sums the compensation. */
    private boolean isEmpty;

    private boolean isPlain;

    Sums(int parts, int capacity) {
        this.totals = new double[parts][capacity];
        this.errors = new double[parts][capacity];
        this.partial = new double[capacity];
        this.row = new double[capacity];
    }

    @Override
    void clear() {
        for (int part = 0; part < totals.length; part++) {
            Arrays.fill(totals[part], 0, outputs, 0);
            Arrays.fill(errors[part], 0, outputs, 0);
        }
        isEmpty = true;
        isPlain = true;
    }

    @Override
    public void addRow(Object[] parts, int output, int first, int count) {
        isEmpty = false;
        isPlain = false;
        for (int part = 0; part < totals.length; part++) {
            for (int done = 0; done < count; done += MAX_PLAIN_IN_ROW) {
                double sum = sumOf((double[]) parts[part], first + done, Math.min(MAX_PLAIN_IN_ROW, count - done));
                accumulate(totals[part], errors[part], output, sum);
            }
        }
    }

    /** Rows are copied first, since the JVM vectorises a loop only if all its arrays of one type have the same index. */
    @Override
    public void addColumns(Object[] parts, int length) {
        for (int done = 0; done < length; done += MAX_PLAIN_IN_COLUMN) {
            for (int part = 0; part < totals.length; part++) {
                double[] sums = isEmpty ? totals[part] : partial;
                if (!isEmpty) {
                    System.arraycopy(parts[part], done * outputs, partial, 0, outputs);
                }
                for (int next = isEmpty ? 0 : done + 1; next < Math.min(length, done + MAX_PLAIN_IN_COLUMN); next++) {
                    System.arraycopy(parts[part], next * outputs, row, 0, outputs);
                    addEach(sums, row, outputs);
                }
                if (!isEmpty) {
                    accumulateEach(totals[part], errors[part], partial, outputs);
                }
            }
            isPlain &= isEmpty;
            isEmpty = false;
        }
    }

    @Override
    void scan(Object[] parts, int output, int first, int step, int count, Object[] running) {
        for (int part = 0; part < totals.length; part++) {
            double[] elements = (double[]) parts[part];
            double[] results = (double[]) running[part];
            double total = totals[part][output];
            double error = errors[part][output];
            for (int index = 0, place = first; index < count; index++, place += step) {
                double sum = total + elements[place];
                error += errorOf(total, elements[place], sum);
                total = sum;
                results[place] = corrected(total, error);
            }
            totals[part][output] = total;
            errors[part][output] = error;
        }
    }

    @Override
    public void scanColumns(Object[] parts, int length, Object[] running) {
        for (int part = 0; part < totals.length; part++) {
            for (int next = 0; next < length; next++) {
                System.arraycopy(parts[part], next * outputs, row, 0, outputs);
                accumulateEach(totals[part], errors[part], row, outputs);
                correctEach(totals[part], errors[part], (double[]) running[part], next * outputs, outputs);
            }
        }
    }

    @Override
    public void combine(Fold later) {
        Sums other = (Sums) later;
        isPlain = false;
        for (int part = 0; part < totals.length; part++) {
            accumulateEach(totals[part], errors[part], other.totals[part], outputs);
            addEach(errors[part], other.errors[part], outputs);
        }
    }

    @Override
    public Object[] results() {
        for (int part = 0; part < totals.length && !isPlain; part++) {
            correctEach(totals[part], errors[part], totals[part], 0, outputs);
        }
        return totals;
    }

    private static double sumOf(double[] elements, int first, int count) {
        double a = 0;
        double b = 0;
        double c = 0;
        double d = 0;
        int place = first;
        for (; place < first + count - 7; place += 8) {
            a += elements[place] + elements[place + 4];
            b += elements[place + 1] + elements[place + 5];
            c += elements[place + 2] + elements[place + 6];
            d += elements[place + 3] + elements[place + 7];
        }
        for (; place < first + count; place++) {
            a += elements[place];
        }
        return (a + b) + (c + d);
    }

    private static void addEach(double[] sums, double[] terms, int count) {
        for (int index = 0; index < count; index++) {
            sums[index] += terms[index];
        }
    }

    private static void accumulateEach(double[] total, double[] error, double[] terms, int count) {
        for (int index = 0; index < count; index++) {
            accumulate(total, error, index, terms[index]);
        }
    }

    private static void correctEach(double[] total, double[] error, double[] results, int first, int count) {
        for (int index = 0; index < count; index++) {
            results[first + index] = corrected(total[index], error[index]);
        }
    }

    private static void accumulate(double[] total, double[] error, int index, double term) {
        double before = total[index];
        double sum = before + term;
        double carried = error[index] + errorOf(before, term, sum);
        total[index] = sum;
        error[index] = carried;
    }

    /** Knuth's exact error of a rounded sum. */
    private static double errorOf(double a, double b, double sum) {
        double ofB = sum - a;
        return (a - (sum - ofB)) + (b - ofB);
    }

    /** An infinite total has NaN for its error. */
    private static double corrected(double total, double error) {
        return Double.isNaN(error) ? total : total + error;
    }
}
