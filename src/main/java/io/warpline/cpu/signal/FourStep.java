package io.warpline.cpu.signal;

import java.util.Arrays;

/**
 * The forward transform of rows whose length has small factors. A row is read as a matrix: its columns are transformed, turned by the
 * roots, and then its rows are. So even one long row fills the lanes of {@link Columns}. A short row is one column.
 */
final class FourStep {
    /** Longer rows leave the cache, and are quicker by a recursive method. */
    private static final int MAX_LENGTH = 1 << 16;

    /** The columns of a shorter row would be too few to pay for turning them. */
    private static final int MAX_ONE_COLUMN = 64;

    private final int length;
    private final Columns.Tables down;
    private final Columns.Tables across;
    private final double[] roots;

    FourStep(int length) {
        int width = length <= MAX_ONE_COLUMN ? 1 : (int) Math.sqrt(length);
        while (length % width != 0) {
            width--;
        }
        this.length = length;
        this.down = new Columns.Tables(length / width);
        this.across = new Columns.Tables(width);
        this.roots = Roots.of(length, length);
    }

    static boolean takes(int length) {
        return length <= MAX_LENGTH && Columns.takes(length);
    }

    /** For one thread, and up to so many rows at a time. */
    RowTransform.Forward open(int maxRows) {
        Columns first = new Columns(down, maxRows * across.length);
        int[] sources = startsOf(maxRows, across.length);
        if (across.length == 1) {
            return (points, rows) -> {
                first.read(points, sources, rows, 2);
                first.transform();
                first.write(points, sources, 2);
            };
        }
        Columns second = new Columns(across, maxRows * down.length);
        int[] targets = startsOf(maxRows, down.length);
        return (points, rows) -> {
            first.read(points, sources, rows * across.length, 2 * across.length);
            first.transform();
            second.readTurned(first, rows, roots);
            second.transform();
            second.write(points, targets, 2 * down.length);
        };
    }

    /** Where the first {@code columns} points of each row lie. */
    private int[] startsOf(int rows, int columns) {
        int[] starts = new int[rows * columns];
        Arrays.setAll(starts, lane -> 2 * (lane / columns * length + lane % columns));
        return starts;
    }
}
