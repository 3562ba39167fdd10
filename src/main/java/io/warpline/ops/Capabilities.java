package io.warpline.ops;

import java.util.Set;

/**
 * Where a back end wants another lowering than the plain one.
 *
 * @param maxDirectSolveOrder the largest order of a {@link Primitive.DirectSolve}; 0 for none
 * @param maxRobustEighOrder above it, {@link Primitive.Eigh} needs double precision, and no tiny or repeated entries
 */
public record Capabilities(int maxDirectSolveOrder, int maxRobustEighOrder, Set<Trait> traits) {
    public enum Trait {
        /** {@link Primitive.Gemm} takes float16, and accumulates it in float32. */
        MULTIPLIES_FLOAT16,
        /** It takes {@link Primitive.BlockDct}. */
        BLOCK_DCT,
        /** QR, eigenvalues and the SVD are to work in double precision for every dtype, as NumPy's do. */
        FACTORISES_IN_DOUBLE,
        /** Each new length of a {@link Primitive.Fft} stalls the whole device while it is planned. */
        COSTLY_FFT_PLANS
    }

    public static final Capabilities NONE = new Capabilities(0, Integer.MAX_VALUE, Set.of());

    boolean has(Trait trait) {
        return traits.contains(trait);
    }
}
