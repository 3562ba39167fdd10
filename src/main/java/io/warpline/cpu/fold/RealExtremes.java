package io.warpline.cpu.fold;

import java.util.Arrays;

/** The greatest or the least of real numbers. {@link Math#max} keeps a NaN, and vectorises. */
final class RealExtremes extends Fold {
    private final boolean largest;
    private final double[] extremes;
    private final double[] row;

    RealExtremes(boolean largest, int capacity) {
        this.largest = largest;
        this.extremes = new double[capacity];
        this.row = new double[capacity];
    }

    @Override
    void clear() {
        Arrays.fill(extremes, 0, outputs, largest ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY);
    }

    @Override
    public void addRow(Object[] parts, int output, int first, int count) {
        double[] elements = (double[]) parts[0];
        extremes[output] = largest
                ? greatest(extremes[output], elements, first, count)
                : least(extremes[output], elements, first, count);
    }

    @Override
    public void addColumns(Object[] parts, int length) {
        for (int next = 0; next < length; next++) {
            System.arraycopy(parts[0], next * outputs, row, 0, outputs);
            if (largest) {
                raise(extremes, row, outputs);
            } else {
                lower(extremes, row, outputs);
            }
        }
    }

    @Override
    public void combine(Fold later) {
        addColumns(later.results(), 1);
    }

    @Override
    public Object[] results() {
        return new Object[] {extremes};
    }

    private static double greatest(double start, double[] elements, int first, int count) {
        double found = start;
        for (int place = first; place < first + count; place++) {
            found = Math.max(found, elements[place]);
        }
        return found;
    }

    private static double least(double start, double[] elements, int first, int count) {
        double found = start;
        for (int place = first; place < first + count; place++) {
            found = Math.min(found, elements[place]);
        }
        return found;
    }

    private static void raise(double[] extremes, double[] elements, int count) {
        for (int index = 0; index < count; index++) {
            extremes[index] = Math.max(extremes[index], elements[index]);
        }
    }

    private static void lower(double[] extremes, double[] elements, int count) {
        for (int index = 0; index < count; index++) {
            extremes[index] = Math.min(extremes[index], elements[index]);
        }
    }
}
