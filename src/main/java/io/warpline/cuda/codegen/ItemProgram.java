package io.warpline.cuda.codegen;

import io.warpline.graph.Graph;
import java.util.Set;

/**
 * What a fused kernel does for one item. The views of its inputs and outputs have {@code batchRank} axes that count the items, and then
 * those of their nodes.
 *
 * @param graph in which every axis that counts items has length 1
 * @param folded the outputs that are also folded over the first of those axes. A team then takes a span of it, and their views have a
 *     position for each span.
 */
public record ItemProgram(Graph graph, int batchRank, Set<Integer> folded) {
    public boolean folds() {
        return !folded.isEmpty();
    }
}
