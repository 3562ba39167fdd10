package io.warpline.cuda.fusion;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Dimension;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Follows each axis through a subgraph, to find those along which all its kernels work on each position by itself. */
final class Axes {
    /**
     * One such axis.
     *
     * @param places where it lies in each node that has it
     * @param folders the kernels that fold it away, with its place in their first input. Nothing in the subgraph reads those.
     */
    record Axis(long length, Map<Node, Integer> places, Map<Node, Integer> folders) {
        int placeIn(Node node) {
            return places.getOrDefault(node, Dimension.NONE);
        }

        @Override
        public boolean equals(Object other) {
            return this == other;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(length);
        }
    }

    private record Slot(Node node, int axis) {}

    private record Folding(Node node, Slot slot) {}

    private final Map<Slot, Slot> parents = new LinkedHashMap<>();
    private final List<Slot> coupled = new ArrayList<>();
    private final List<Folding> foldings = new ArrayList<>();

    private Axes() {}

    /** In the order in which the last kernel has them. */
    static List<Axis> of(Subgraph subgraph) {
        Axes axes = new Axes();
        subgraph.nodes().forEach(node -> axes.connect(node, subgraph));
        List<Node> kernels = subgraph.members().stream().map(subgraph::copyOf).toList();
        Node last = kernels.getLast();
        return axes.uncoupled().stream()
                .filter(axis -> axis.places().keySet().stream().anyMatch(Subgraph::isOperand))
                .filter(axis -> kernels.stream()
                        .allMatch(kernel -> axis.places().containsKey(kernel)
                                || axis.folders().containsKey(kernel)))
                .sorted(Comparator.comparingInt(axis -> axis.folders().getOrDefault(last, axis.placeIn(last))))
                .toList();
    }

    private void connect(Node node, Subgraph subgraph) {
        List<Slot> own = slotsOf(node);
        own.forEach(slot -> parents.put(slot, slot));
        if (Subgraph.isOperand(node)) {
            return;
        }
        Set<Slot> untouched = new HashSet<>(own);
        List<Set<Slot>> unread = node.inputs().stream()
                .<Set<Slot>>map(input -> new HashSet<>(slotsOf(input)))
                .toList();
        for (Dimension dimension : Dimension.allOf(node)) {
            if (!separates(node, dimension, subgraph)) {
                continue;
            }
            List<Slot> met = new ArrayList<>();
            for (int input = 0; input < unread.size(); input++) {
                Slot slot = new Slot(node.input(input), dimension.ofInputs().get(input));
                if (unread.get(input).remove(slot)) {
                    met.add(slot);
                }
            }
            if (dimension.ofResult() == Dimension.NONE && !met.isEmpty()) {
                foldings.add(new Folding(node, met.getFirst()));
            } else if (untouched.remove(new Slot(node, dimension.ofResult()))) {
                met.add(new Slot(node, dimension.ofResult()));
            }
            met.forEach(slot -> parents.put(rootOf(slot), rootOf(met.getFirst())));
        }
        coupled.addAll(untouched);
        unread.forEach(coupled::addAll);
    }

    /** A short axis of a matrix stays within the item, whose threads then share what they load. */
    private static boolean separates(Node node, Dimension dimension, Subgraph subgraph) {
        int place = dimension.ofResult();
        if (place == Dimension.NONE) {
            return subgraph.isSink(node)
                    && (!(node.op() instanceof Matmul) || node.input(0).length(-1) > Members.MAX_SIDE);
        }
        return switch (node.op()) {
            case Matmul _ -> place < node.rank() - 2 || node.length(place) > Members.MAX_SIDE;
            case ArrayOp.Reshape _ ->
                node.length(place) == node.input(0).length(dimension.ofInputs().getFirst());
            case ArrayOp.Result _ -> place < batchRankOf(node.input(0));
            default -> true;
        };
    }

    /** Of a {@link Decomposition}. */
    static int batchRankOf(Node node) {
        return node.op().types(node.inputs()).getLast().shape().rank();
    }

    private List<Axis> uncoupled() {
        Map<Slot, Axis> axes = new LinkedHashMap<>();
        for (Slot slot : List.copyOf(parents.keySet())) {
            Axis axis = axes.computeIfAbsent(
                    rootOf(slot), _ -> new Axis(slot.node().length(slot.axis()), new HashMap<>(), new HashMap<>()));
            if (axis.places().put(slot.node(), slot.axis()) != null) {
                coupled.add(slot);
            }
        }
        for (Folding folding : foldings) {
            Axis axis = axes.get(rootOf(folding.slot()));
            if (axis == null || axis.places().containsKey(folding.node())) {
                coupled.add(folding.slot());
            } else {
                axis.folders().put(folding.node(), folding.slot().axis());
            }
        }
        coupled.forEach(slot -> axes.remove(rootOf(slot)));
        return List.copyOf(axes.values());
    }

    private Slot rootOf(Slot slot) {
        Slot parent = parents.getOrDefault(slot, slot);
        if (parent.equals(slot)) {
            return slot;
        }
        Slot root = rootOf(parent);
        parents.put(slot, root);
        return root;
    }

    private static List<Slot> slotsOf(Node node) {
        return node.axes().stream()
                .filter(axis -> node.length(axis) > 1)
                .map(axis -> new Slot(node, axis))
                .toList();
    }
}
