package io.warpline.ops;

/**
 * Where a back end replaces a lowering by something of its own.
 *
 * @param maxDirectSolveOrder the largest order of a {@link Primitive.DirectSolve}; 0 for none
 * @param multipliesFloat16 whether {@link Primitive.Gemm} takes float16, and accumulates it in float32
 * @param hasBlockDct whether it takes {@link Primitive.BlockDct}
 */
public record Capabilities(int maxDirectSolveOrder, boolean multipliesFloat16, boolean hasBlockDct) {
    public static final Capabilities NONE = new Capabilities(0, false, false);
}
