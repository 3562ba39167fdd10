package io.warpline.compiler;

import io.warpline.graph.Graph;

/** How a back end makes one kernel of several, in a graph whose kernels have their formulas already. */
public interface Joining {
    /** For a back end that has no such kernels. */
    Joining NONE = new Joining() {};

    default Graph join(Graph graph) {
        return graph;
    }

    /** As {@link #join}, but with no kernel of element-wise steps alone. Such a one cannot be cut, and its steps give the same bits apart. */
    default Graph joinForParts(Graph graph) {
        return join(graph);
    }

    /** The same graph as its back end runs it with nothing joined, on kernels that many graphs share. */
    default Graph leaveApart(Graph graph) {
        return graph;
    }

    /** A quick look. If it says no, {@link #join} is as quick, and needs no kernel that is this graph's alone. */
    default boolean mayJoin(Graph graph) {
        return false;
    }
}
