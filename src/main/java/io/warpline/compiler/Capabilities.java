package io.warpline.compiler;

import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.plan.View;
import io.warpline.work.CostModel;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * What a back end asks of the compiler.
 *
 * @param rewrites in their order. They must leave no op that the back end cannot run.
 * @param costs by which the compiler decides what to fuse
 * @param takesMatrices whether a product or a direct solve can read such a view, which is not in row-major order, without a copy
 * @param takesSides whether a formula may have side outputs
 */
public record Capabilities(
        List<Rewrite<?>> rewrites,
        CostModel costs,
        BiPredicate<Node, View> takesMatrices,
        boolean takesSides,
        Joining joining) {}
