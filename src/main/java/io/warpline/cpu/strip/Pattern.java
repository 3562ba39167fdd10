package io.warpline.cpu.strip;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a strip's positions lie in one operand. Its elements there are staged in the order of their addresses, a run of neighbours at a
 * time, and a table then gives each position's place among them. That serves any rank and any strides, and broadcasts and transposes too.
 */
final class Pattern {
    /** A shorter run is not worth a call, and is moved by single elements. */
    static final int MIN_RUN = 8;

    private static final double NANOS_PER_CALL = 25;
    private static final double NANOS_IN_RUN = 0.1;
    private static final double NANOS_BY_TABLE = 0.45;
    private static final double NANOS_ALONE = 1;

    /** Both are by axis, in the order of the layout. */
    private final int[] extents;

    private final long[] strides;

    /** The axes along which the operand moves, densest last, and how many of them lie outside a run. */
    private final int[] moving;

    private final int movingCount;
    private final int outerCount;

    /** How many axes lie outside those along which it only repeats. */
    private final int distinctRank;

    private final int runLength;
    private final int stagedCount;
    private final int repeats;
    private final boolean isInOrder;

    /** The tables are made when they are first used. */
    private long @Nullable [] starts;

    private int @Nullable [] places;
    private long @Nullable [] offsets;

    Pattern(List<Dimension> layout, int[] stripExtents, int operand) {
        int rank = stripExtents.length;
        this.extents = stripExtents.clone();
        this.strides = new long[rank];
        this.moving = new int[rank];
        int count = 0;
        boolean inOrder = true;
        for (int axis = 0; axis < rank; axis++) {
            strides[axis] = extents[axis] == 1 ? 0 : layout.get(axis).strides()[operand];
            inOrder &= extents[axis] == 1 || strides[axis] > 0;
            if (strides[axis] != 0) {
                inOrder &= insertByStride(axis, count++);
            }
        }
        int outer = count;
        int length = 1;
        while (outer > 0 && Math.abs(strides[moving[outer - 1]]) == length) {
            length *= extents[moving[--outer]];
        }
        int distinct = rank;
        int times = 1;
        while (distinct > 0 && strides[distinct - 1] == 0) {
            times *= extents[--distinct];
        }
        this.movingCount = count;
        this.isInOrder = inOrder;
        this.runLength = length < MIN_RUN ? 1 : length;
        this.outerCount = length < MIN_RUN ? count : outer;
        this.repeats = times < 2 * MIN_RUN ? 1 : times;
        this.distinctRank = times < 2 * MIN_RUN ? rank : distinct;
        this.stagedCount = runLength * runCount();
    }

    /** Whether the staged elements are already the strip's, in its order. */
    boolean isInOrder() {
        return isInOrder;
    }

    /** How many different elements the strip has. */
    int stagedCount() {
        return stagedCount;
    }

    int runLength() {
        return runLength;
    }

    /** How many neighbouring positions share each of the {@link #places}. */
    int repeats() {
        return repeats;
    }

    /** Where each run starts, counted from the strip's first position. */
    long[] starts() {
        if (starts == null) {
            starts = new long[runCount()];
            for (int axis = 0; axis < extents.length; axis++) {
                starts[0] += Math.min(0, strides[axis] * (extents[axis] - 1));
            }
            for (int index = outerCount - 1, filled = 1; index >= 0; index--) {
                filled = extend(starts, filled, extents[moving[index]], Math.abs(strides[moving[index]]));
            }
        }
        return starts;
    }

    /** Each position's place among the staged elements. */
    int[] places() {
        if (places == null) {
            long[] steps = new long[extents.length];
            long origin = 0;
            for (int index = movingCount - 1, step = 1; index >= 0; step *= extents[moving[index--]]) {
                int axis = moving[index];
                steps[axis] = strides[axis] > 0 ? step : -step;
                origin -= Math.min(0, steps[axis] * (extents[axis] - 1));
            }
            long[] table = tabulate(origin, steps, distinctRank);
            places = new int[table.length];
            for (int index = 0; index < table.length; index++) {
                places[index] = (int) table[index];
            }
        }
        return places;
    }

    /** Writes each position's offset. */
    void listOffsets(long base, long[] target) {
        if (offsets == null) {
            offsets = tabulate(0, strides, extents.length);
        }
        long[] relative = offsets;
        for (int index = 0; index < relative.length; index++) {
            target[index] = base + relative[index];
        }
    }

    /** About what it takes to move a strip. */
    double nanos() {
        double staging = runLength == 1 ? NANOS_ALONE : NANOS_IN_RUN + NANOS_PER_CALL / runLength;
        double arranging = repeats == 1 ? NANOS_BY_TABLE : NANOS_PER_CALL + NANOS_IN_RUN * repeats;
        return stagedCount * staging + (isInOrder ? 0 : positionsWithin(distinctRank) * arranging);
    }

    /** Returns whether it goes last. */
    private boolean insertByStride(int axis, int count) {
        int index = count;
        for (; index > 0 && Math.abs(strides[moving[index - 1]]) < Math.abs(strides[axis]); index--) {
            moving[index] = moving[index - 1];
        }
        moving[index] = axis;
        return index == count;
    }

    private int runCount() {
        int runs = 1;
        for (int index = 0; index < outerCount; index++) {
            runs *= extents[moving[index]];
        }
        return runs;
    }

    private int positionsWithin(int rank) {
        int positions = 1;
        for (int axis = 0; axis < rank; axis++) {
            positions *= extents[axis];
        }
        return positions;
    }

    private long[] tabulate(long origin, long[] steps, int rank) {
        long[] table = new long[positionsWithin(rank)];
        table[0] = origin;
        for (int axis = rank - 1, filled = 1; axis >= 0; axis--) {
            filled = extend(table, filled, extents[axis], steps[axis]);
        }
        return table;
    }

    /** Repeats the filled part of a table along one more axis, and returns its new length. */
    private static int extend(long[] table, int filled, int times, long step) {
        for (int index = filled; index < filled * times; index++) {
            table[index] = table[index - filled] + step;
        }
        return filled * times;
    }
}
