package io.warpline.cpu.strip;

import java.util.List;

/**
 * How strips lie across the folded axes, which decides the order of a sum.
 *
 * @param isWide see {@link Grid}
 * @param room the most positions that a strip has along them
 */
record FoldOrder(boolean isWide, int room) {
    /** Starting on a row costs about this, whether it is one output's elements or one element of each output. */
    private static final double NANOS_PER_ROW = 10;

    /** A wide strip has at least this many rows, which share the work of carrying their sum's error. */
    private static final int MIN_WIDE_ROOM = 4;

    /** The order in which these axes are quickest to fold. The first {@code operands} are read or written at every position. */
    static FoldOrder quickest(List<Dimension> kept, List<Dimension> folded, int operands) {
        long outputs = Dimension.stripsOf(kept);
        int wideRoom = Math.clamp(Grid.MAX_STRIP / outputs, MIN_WIDE_ROOM, Grid.MAX_STRIP);
        FoldOrder best = new FoldOrder(false, Grid.MAX_STRIP);
        double least = Double.POSITIVE_INFINITY;
        for (FoldOrder order : List.of(
                best,
                new FoldOrder(false, Grid.MAX_STRIP / (int) Math.min(outputs, Grid.LINE)),
                new FoldOrder(true, wideRoom),
                new FoldOrder(true, Math.max(wideRoom, Grid.LINE)))) {
            Grid grid = order.grid(kept, folded, List.of(), new long[0]);
            double nanos = grid.accessNanos(operands)
                    + NANOS_PER_ROW / Dimension.extentOf(order.isWide ? grid.kept() : grid.folded());
            if (nanos < least) {
                best = order;
                least = nanos;
            }
        }
        return best;
    }

    Grid grid(List<Dimension> kept, List<Dimension> folded, List<Integer> tables, long[] origins) {
        List<Dimension> cut = Grid.cutInOrder(folded, room);
        return new Grid(Grid.cut(kept, Grid.MAX_STRIP / Dimension.extentOf(cut), tables), cut, isWide, origins);
    }
}
