package io.warpline.ops;

import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;
import java.util.Set;

/** Where a back end wants another lowering than the plain one. */
public record Capabilities(Offer offer, Set<Trait> traits) {
    /** Which {@link Primitive.Direct} steps it takes. */
    public interface Offer {
        /** The sides are those of the last input, and the matrices are not empty. */
        boolean includes(Primitive.Direct.Task task, DType dtype, long rows, long columns);
    }

    public enum Trait {
        /** {@link Primitive.Gemm} takes float16, and accumulates it in float32. */
        MULTIPLIES_FLOAT16,
        /** It takes {@link Primitive.BlockDct}. */
        BLOCK_DCT,
        /** It takes {@link Primitive.FusedFft}. */
        FUSED_FFT,
        /** QR, eigenvalues and the SVD are to work in double precision for every dtype, as NumPy's do. */
        FACTORISES_IN_DOUBLE,
        /** {@link Primitive.Eigh} needs double precision, and no tiny or repeated entries. */
        FRAGILE_EIGH,
        /** Each new length of a {@link Primitive.Fft} stalls the whole device while it is planned. */
        COSTLY_FFT_PLANS
    }

    public static final Capabilities NONE = of();

    /** With no offer. */
    public static Capabilities of(Trait... traits) {
        return new Capabilities((_, _, _, _) -> false, Set.of(traits));
    }

    boolean has(Trait trait) {
        return traits.contains(trait);
    }
}
