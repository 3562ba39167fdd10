package io.warpline.cuda.rewrites;

import io.warpline.cuda.driver.Hardware;
import io.warpline.cuda.linalg.HermitianValues;
import io.warpline.expand.Cosines;
import io.warpline.expand.Decompositions;
import io.warpline.expand.Pads;
import io.warpline.expand.Transforms;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Rewrite;
import java.util.List;

/** The order of a GPU's rewrites. Each shared expansion comes after the rewrites that take some of its nodes. */
public final class CudaRewrites {
    private CudaRewrites() {}

    /** {@code offer} has the decompositions that one kernel of ours does whole. */
    public static List<Rewrite<?>> of(Decompositions.Offer offer, Hardware hardware) {
        return List.of(
                ManySides.REWRITE,
                SingularByEigenvalues.REWRITE,
                Decompositions.widen((node, op) -> op instanceof Decomposition.Eigh eigh
                        && !offer.takes(node, op)
                        && !HermitianValues.takes(
                                node.input(0).dtype(), node.input(0).length(-1), eigh.withVectors())),
                Decompositions.expandUnless(offer),
                TallMatrices.REWRITE,
                Pads.CROP,
                ShortAxes.FEW_ELEMENTS,
                ShortAxes.NARROW_PIECES,
                SortedTopK.REWRITE,
                Roughening.REWRITE,
                ScatteredProducts.REWRITE,
                DeepProducts.REWRITE,
                BlockDcts.REWRITE,
                LargeSignals.CONVOLUTIONS,
                LargeSignals.COSINES,
                LongTransforms.rewrite(hardware),
                OwnTransforms.rewrite(hardware),
                Cosines.EXPAND,
                CommonLengths.CONVOLUTIONS,
                CommonLengths.BLUESTEIN,
                Transforms.EXPAND);
    }
}
