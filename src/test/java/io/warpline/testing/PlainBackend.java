package io.warpline.testing;

import io.warpline.compiler.Capabilities;
import io.warpline.compiler.Joining;
import io.warpline.expand.Convolutions;
import io.warpline.expand.Cosines;
import io.warpline.expand.Decompositions;
import io.warpline.expand.Transforms;
import io.warpline.work.CostModel;
import java.util.List;

/** A made-up back end, which takes only what every one must. */
public final class PlainBackend {
    public static final Capabilities CAPABILITIES = new Capabilities(
            List.of(
                    Decompositions.expandUnless(Decompositions.Offer.NONE),
                    Cosines.EXPAND,
                    Convolutions.EXPAND,
                    Transforms.EXPAND),
            CostModel.H100,
            (_, _) -> false,
            false,
            Joining.NONE);

    private PlainBackend() {}
}
