package io.warpline.compiler.passes;

import io.warpline.graph.Graph;
import io.warpline.graph.LoopOp;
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

    /** How many elements a group takes of a node, in each of so many trips of a loop that the node lies outside. */
    private record Read(double elements, double trips) {
        double passesOver(Node node) {
            return trips * Math.min(1, elements / elementsOf(node));
        }
    }

    /** What a loop is presumed to take, unless its limit is lower. */
    private static final long USUAL_TRIPS = 16;

    private final List<Count> counts;

    /** For each node, the groups that read it. */
    private final List<Map<Integer, Read>> reads;

    /**
     * Goes from the roots down. Nodes that are computed together for each element form a group, which its last node names. A node that
     * only one group reads joins it, and is computed once however often that group reads it.
     */
    Uses(Graph graph) {
        int size = graph.nodes().size();
        this.reads = Stream.<Map<Integer, Read>>generate(() -> new HashMap<>(2))
                .limit(size)
                .toList();
        BitSet needsMemory = new BitSet();
        for (Node root : graph.roots()) {
            reads.get(root.id()).put(size + root.id(), new Read(elementsOf(root), 1));
            needsMemory.set(root.id());
        }
        Count[] found = new Count[size];
        for (Node node : graph.nodes().reversed()) {
            Map<Integer, Read> own = reads.get(node.id());
            double elements = elementsOf(node);
            double evaluations = 0;
            double passes = 0;
            double trips = 1;
            for (Read read : own.values()) {
                evaluations += read.trips() * read.elements() / elements;
                passes += read.passesOver(node);
                trips = Math.max(trips, read.trips());
            }
            found[node.id()] = new Count(evaluations, passes, needsMemory.get(node.id()));
            boolean joins = own.size() == 1 && evaluations == 1 && node.op().isFusible() && !node.isView();
            int group = joins ? own.keySet().iterator().next() : node.id();
            for (int index = 0; index < node.inputs().size(); index++) {
                Node input = node.input(index);
                reads.get(input.id())
                        .put(
                                group,
                                node.isView()
                                        ? new Read(evaluations * elements / trips, trips)
                                        : new Read(
                                                node.op().isFusible() ? elements : elementsOf(input),
                                                tripsOf(node, input)));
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

    /** Those of its passes that read its large inputs too, as a sum of x under a mask of x does. Storing it would spare them nothing. */
    double passesBesideInputs(Node node) {
        List<Node> large = node.inputs().stream()
                .filter(input -> elementsOf(input) == elementsOf(node))
                .toList();
        return reads.get(node.id()).entrySet().stream()
                .filter(group -> !large.isEmpty()
                        && large.stream()
                                .allMatch(input -> reads.get(input.id()).containsKey(group.getKey())))
                .mapToDouble(group -> group.getValue().passesOver(node))
                .sum();
    }

    private static long tripsOf(Node reader, Node input) {
        Node loop = reader.loop();
        return loop != null
                        && !loop.equals(input.loop())
                        && !(reader.op() instanceof LoopOp)
                        && loop.op() instanceof LoopOp.Enter enter
                ? Math.clamp(enter.maxTrips(), 1, USUAL_TRIPS)
                : 1;
    }

    private static double elementsOf(Node node) {
        return (double) Math.max(1, node.shape().elementCount());
    }
}
