package io.warpline.cpu.strip;

import java.util.ArrayList;
import java.util.List;

/**
 * A loop nest cut into strips. A strip is a box of positions, few enough that a kernel's registers for it stay in the core's cache.
 * The strips are numbered in row-major order of the kept axes and then the folded ones. A map has no folded axes.
 *
 * @param isWide whether a register has the kept axes innermost, and so a column for each output in place of a row
 */
@SuppressWarnings("ArrayRecordComponent") // Grids are never compared.
record Grid(List<Dimension> kept, List<Dimension> folded, boolean isWide, long[] origins) {
    static final int MAX_STRIP = 2048;

    /** So many elements of 4 bytes fill a cache line. */
    static final int LINE = 16;

    /** A cache line that a strip reads only a part of must be fetched again for the next. */
    private static final double NANOS_PER_PARTIAL_LINE = 1.5;

    /**
     * Gives strips up to {@code room} positions along these axes. Each operand first gets a cache line along its densest axis, and
     * the rest goes to the innermost axes.
     *
     * @param tables the operands of the jobs' own numbers, which must not change within a strip
     */
    static List<Dimension> cut(List<Dimension> axes, int room, List<Integer> tables) {
        List<Dimension> cut = new ArrayList<>(axes);
        long positions = 1;
        for (Dimension axis : axes) {
            positions *= axis.length();
        }
        for (int operand = axes.getFirst().strides().length - 1; operand >= 0 && positions > room; operand--) {
            int densest = densestAxis(axes, operand);
            if (densest >= 0
                    && Math.abs(axes.get(densest).strides()[operand]) < LINE
                    && !repeatsWithin(axes, densest, operand)) {
                widen(cut, densest, LINE * 2, room, tables);
            }
        }
        for (int axis = axes.size() - 1; axis >= 0; axis--) {
            widen(cut, axis, room, room, tables);
        }
        return cut;
    }

    /** The same, but that each strip is a range of positions in row-major order. */
    static List<Dimension> cutInOrder(List<Dimension> axes, int room) {
        List<Dimension> cut = new ArrayList<>(axes);
        for (int axis = axes.size() - 1; axis >= 0; axis--) {
            widen(cut, axis, room, room, List.of());
            if (cut.get(axis).strips() > 1) {
                break;
            }
        }
        return cut;
    }

    /** In the order of the strips' numbers. */
    List<Dimension> axes() {
        return joined(kept, folded);
    }

    /** In the order of a register's elements. */
    List<Dimension> layout() {
        return isWide ? joined(folded, kept) : joined(kept, folded);
    }

    /** The kept axes alone. */
    Grid outputs() {
        return new Grid(kept, List.of(), false, origins);
    }

    long strips() {
        return Math.multiplyExact(Dimension.stripsOf(kept), Dimension.stripsOf(folded));
    }

    int capacity() {
        return Dimension.extentOf(kept) * Dimension.extentOf(folded);
    }

    /** About what it takes, for each position, to move the first {@code operands} between memory and registers. */
    double accessNanos(int operands) {
        List<Dimension> axes = axes();
        List<Dimension> layout = layout();
        int[] extents = layout.stream().mapToInt(Dimension::extent).toArray();
        Dimension advancing = axes.getLast();
        for (Dimension axis : axes) {
            advancing = axis.strips() > 1 ? axis : advancing;
        }
        double nanos = 0;
        for (int operand = 0; operand < operands; operand++) {
            if (advancing.strips() == 1 || advancing.strides()[operand] != 0) {
                int densest = densestAxis(axes, operand);
                boolean wastesLines = densest >= 0
                        && axes.get(densest).extent()
                                < Math.min(LINE / 2, axes.get(densest).length());
                Pattern pattern = new Pattern(layout, extents, operand);
                nanos += (pattern.nanos() + (wastesLines ? NANOS_PER_PARTIAL_LINE * pattern.stagedCount() : 0))
                        / capacity();
            }
        }
        return nanos;
    }

    private static List<Dimension> joined(List<Dimension> outer, List<Dimension> inner) {
        List<Dimension> all = new ArrayList<>(outer);
        all.addAll(inner);
        return all;
    }

    /** The axis along which an operand moves least, or -1 if it never moves. */
    private static int densestAxis(List<Dimension> axes, int operand) {
        int densest = -1;
        long least = Long.MAX_VALUE;
        for (int axis = 0; axis < axes.size(); axis++) {
            long stride = Math.abs(axes.get(axis).strides()[operand]);
            if (axes.get(axis).length() > 1 && stride != 0 && stride <= least) {
                densest = axis;
                least = stride;
            }
        }
        return densest;
    }

    /** Such an operand gives a strip few elements, and is not worth shortening the others' runs for. */
    private static boolean repeatsWithin(List<Dimension> axes, int outer, int operand) {
        long repeats = 1;
        for (Dimension axis : axes.subList(outer + 1, axes.size())) {
            repeats *= axis.strides()[operand] == 0 ? axis.length() : 1;
        }
        return repeats >= LINE;
    }

    private static void widen(List<Dimension> axes, int axis, int most, int room, List<Integer> tables) {
        Dimension dimension = axes.get(axis);
        for (int table : tables) {
            if (dimension.strides()[table] != 0) {
                return;
            }
        }
        int allowed = Math.min(most, room / (Dimension.extentOf(axes) / dimension.extent()));
        if (allowed > dimension.extent()) {
            axes.set(axis, dimension.cutTo(allowed));
        }
    }
}
