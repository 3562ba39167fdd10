package io.warpline.compiler;

import io.warpline.graph.Rewrite;
import io.warpline.work.CostModel;
import java.util.List;

/**
 * What a back end asks of the compiler.
 *
 * @param rewrites in their order. They must leave no op that the back end cannot run.
 * @param costs by which the compiler decides what to fuse
 * @param takesTransposed whether the matrices of a product or a direct solve may be transposed, and have any batch strides
 * @param takesSides whether a formula may have side outputs
 */
public record Capabilities(
        List<Rewrite<?>> rewrites, CostModel costs, boolean takesTransposed, boolean takesSides, Joining joining) {}
