package io.warpline.graph;

import java.util.List;

/** The edges of a graph, backwards. They lie in one list, since a cached plan keeps its graphs. */
final class Readers {
    /** By a node's id, where its readers start. They end where the next node's start. */
    private final int[] starts;

    private final List<Node> all;

    Readers(List<Node> nodes) {
        this.starts = new int[nodes.size() + 1];
        nodes.forEach(node -> node.inputs().forEach(input -> starts[input.id()]++));
        for (int id = 1; id < starts.length; id++) {
            starts[id] += starts[id - 1];
        }
        Node[] readers = new Node[starts[nodes.size()]];
        nodes.reversed().forEach(node -> node.inputs().forEach(input -> readers[--starts[input.id()]] = node));
        this.all = List.of(readers);
    }

    List<Node> of(Node node) {
        return all.subList(starts[node.id()], starts[node.id() + 1]);
    }
}
