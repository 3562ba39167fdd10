package io.warpline.compiler.passes;

import io.warpline.graph.Node;
import io.warpline.plan.Plan;
import java.util.List;

/**
 * The instructions of a fused graph.
 *
 * @param kernels for each instruction, the node that it is for
 */
public record Emitted(Plan.Contents contents, List<Node> kernels) {}
