package io.warpline.cuda.linalg;

import io.warpline.plan.Matrices;

/**
 * Decides whether matrices go to cuSOLVER one at a time, which spreads each over the whole card. It depends on one job's
 * shape, not on the launch.
 */
final class LoopPolicy {
    /** From this order up, one matrix fills the card. */
    private static final int MIN_ORDER = 512;

    /** From this order up, so few matrices would leave most of the card idle with a block each. */
    private static final int MIN_ORDER_OF_FEW = 128;

    private static final int ORDER_PER_FEW_ITEM = 16;

    /** So many rows keep a block as busy as one more of order does. */
    private static final int ROWS_PER_ORDER = 32;

    private LoopPolicy() {}

    /** In place of a kernel that gives each matrix a {@link Team}, and writes results of {@code resultColumns} columns. */
    static boolean beatsTeam(Matrices matrices, int resultColumns) {
        long order = Math.round(Math.cbrt(
                (double) matrices.rows() * Math.max(matrices.columns(), resultColumns) * matrices.shorterSide()));
        long size = Math.max(order, matrices.rows() / ROWS_PER_ORDER);
        return order >= MIN_ORDER || (size >= MIN_ORDER_OF_FEW && matrices.count() <= size / ORDER_PER_FEW_ITEM);
    }
}
