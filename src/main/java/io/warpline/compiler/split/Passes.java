package io.warpline.compiler.split;

import io.warpline.compiler.passes.Emitted;
import io.warpline.graph.Graph;

/** The passes that take the graph of a part on to its plan. */
public interface Passes {
    /** For a graph that has only been simplified. */
    Graph rewriteAndFuse(Graph graph);

    Graph fuse(Graph graph);

    Emitted emit(Graph fused);
}
