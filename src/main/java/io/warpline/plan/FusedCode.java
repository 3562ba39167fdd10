package io.warpline.plan;

/**
 * The generated kernel of a {@link Primitive.Fused}.
 *
 * @param threads for each item
 * @param items in each block
 * @param sharedBytes of a block
 * @param operations for each item
 */
public record FusedCode(Kind kind, String source, int threads, int items, int sharedBytes, double operations) {
    /** What it is that one kernel holds. */
    public enum Kind {
        /** Element-wise steps, with several results or over shifted views. */
        LOOP,
        /** A row, through reductions, scans and broadcasts back. */
        ROW,
        /** A reduction over a broadcast. */
        PAIRS,
        /** Products, solves and factorisations of an item's small matrices. */
        ITEM,
        /** Fourier transforms, and what comes before and after. */
        SPECTRUM
    }

    @Override
    public String toString() {
        return "{" + items + " items of " + threads + " threads, " + sharedBytes + " shared bytes}";
    }
}
