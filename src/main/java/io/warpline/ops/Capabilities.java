package io.warpline.ops;

/**
 * Where a back end wants another lowering than the plain one.
 *
 * @param maxDirectSolveOrder the largest order of a {@link Primitive.DirectSolve}; 0 for none
 * @param multipliesFloat16 whether {@link Primitive.Gemm} takes float16, and accumulates it in float32
 * @param hasBlockDct whether it takes {@link Primitive.BlockDct}
 * @param factorisesInDouble whether QR, eigenvalues and the SVD work in double precision for every dtype, as NumPy's do
 */
public record Capabilities(
        int maxDirectSolveOrder, boolean multipliesFloat16, boolean hasBlockDct, boolean factorisesInDouble) {
    public static final Capabilities NONE = new Capabilities(0, false, false, false);
}
