package io.warpline.compiler.passes;

import io.warpline.graph.Graph;
import io.warpline.graph.Node;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How often each fusible node of a graph would be computed, if none were stored. */
final class Uses {
    /**
     * The work on one node.
     *
     * @param evaluations for each of its elements, which a broadcast makes many
     * @param passes how often the kernels go through all that it reads
     * @param needsMemory whether some reader cannot take a formula
     */
    record Count(double evaluations, double passes, boolean needsMemory) {}

    private final List<Count> counts;

    /**
     * Goes from the roots down. Nodes that are computed together for each element form a group, which its last node names. A node that
     * only one group reads joins it, and is computed once however often that group reads it.
     */
    Uses(Graph graph) {
        int size = graph.nodes().size();
        // For each node, the groups that read it, and how many elements each takes.
        List<Map<Integer, Double>> reads = Stream.<Map<Integer, Double>>generate(() -> new HashMap<>(2))
                .limit(size)
                .toList();
        BitSet needsMemory = new BitSet();
        for (Node root : graph.roots()) {
            reads.get(root.id()).put(size + root.id(), elementsOf(root));
            needsMemory.set(root.id());
        }
        Count[] found = new Count[size];
        for (Node node : graph.nodes().reversed()) {
            Map<Integer, Double> own = reads.get(node.id());
            double elements = elementsOf(node);
            double evaluations = 0;
            double passes = 0;
            for (double taken : own.values()) {
                evaluations += taken / elements;
                passes += Math.min(1, taken / elements);
            }
            found[node.id()] = new Count(evaluations, passes, needsMemory.get(node.id()));
            boolean joins = own.size() == 1 && evaluations == 1 && node.op().isFusible() && !node.isView();
            int group = joins ? own.keySet().iterator().next() : node.id();
            for (int index = 0; index < node.inputs().size(); index++) {
                Node input = node.input(index);
                double taken =
                        node.isView() ? evaluations * elements : node.op().isFusible() ? elements : elementsOf(input);
                reads.get(input.id()).put(group, taken);
                Access access = Access.of(node, index);
                // An input that is overwritten is a copy of the reader's own.
                if (access != Access.FORMULA && access != Access.OVERWRITING) {
                    needsMemory.set(input.id());
                }
            }
        }
        this.counts = List.of(found);
    }

    Count of(Node node) {
        return counts.get(node.id());
    }

    private static double elementsOf(Node node) {
        return (double) Math.max(1, node.shape().elementCount());
    }
}
