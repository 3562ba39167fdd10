package io.warpline.compiler.split;

import io.warpline.graph.Dimension;
import io.warpline.graph.Graph;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** One axis of a job, followed through its whole graph: where it lies in each node, and what each node does with it. */
final class BatchAxis {
    enum Role {
        /** The node does not meet the axis. */
        APART,
        /** It works on each part by itself. */
        SPLIT,
        /** It folds the axis away. */
        FOLDING,
        /** It needs the result of one that does. */
        AFTER
    }

    private final Graph graph;
    private final Map<Node, Integer> places = new HashMap<>();
    private final Map<Node, Dimension> dimensions = new HashMap<>();
    private final List<Role> roles = new ArrayList<>();
    private final boolean isValid;
    private final boolean isFolded;
    private long length;

    /** Spreads from an input's axis to its readers, and back to whatever they read beside it. */
    BatchAxis(Graph graph, Node input, int axis) {
        this.graph = graph;
        Deque<Node> reached = new ArrayDeque<>();
        place(input, axis, reached);
        boolean agrees = true;
        for (Node node = reached.poll(); node != null && agrees; node = reached.poll()) {
            agrees = visit(node, reached) && graph.readersOf(node).stream().allMatch(reader -> visit(reader, reached));
        }
        this.isValid = agrees && length > 1 && assignRoles();
        this.isFolded = roles.contains(Role.FOLDING);
    }

    /** False if some node couples its items. */
    boolean isValid() {
        return isValid;
    }

    Graph graph() {
        return graph;
    }

    /** The number of items. After a reshape, an item may take several positions of a node's axis. */
    long length() {
        return length;
    }

    /** {@link Dimension#NONE} if the node does not have it. */
    int placeIn(Node node) {
        return places.getOrDefault(node, Dimension.NONE);
    }

    Role roleOf(Node node) {
        return roles.get(node.id());
    }

    boolean isFolded() {
        return isFolded;
    }

    /** Finds the node's dimension that goes with all that is known, and returns false if it has none. */
    private boolean visit(Node node, Deque<Node> reached) {
        Dimension known = dimensions.get(node);
        for (Dimension dimension : known == null ? Dimension.allOf(node) : List.of(known)) {
            if (agrees(node, dimension)) {
                dimensions.put(node, dimension);
                place(node, dimension.ofResult(), reached);
                IntStream.range(0, node.inputs().size())
                        .forEach(index ->
                                place(node.input(index), dimension.ofInputs().get(index), reached));
                // A node may read one input twice, in different ways.
                return agrees(node, dimension);
            }
        }
        return false;
    }

    private boolean agrees(Node node, Dimension dimension) {
        return places.getOrDefault(node, dimension.ofResult()) == dimension.ofResult()
                && IntStream.range(0, node.inputs().size()).allMatch(index -> {
                    int place = dimension.ofInputs().get(index);
                    return places.getOrDefault(node.input(index), place) == place;
                });
    }

    private void place(Node node, int axis, Deque<Node> reached) {
        if (axis != Dimension.NONE && places.putIfAbsent(node, axis) == null) {
            length = BigInteger.valueOf(length)
                    .gcd(BigInteger.valueOf(node.length(axis)))
                    .longValue();
            reached.add(node);
        }
    }

    /** Returns false if a part would need a combined result, as {@code x - mean(x)} does. */
    private boolean assignRoles() {
        for (Node node : graph.nodes()) {
            Dimension dimension = dimensions.get(node);
            boolean isAfter = node.inputs().stream()
                    .map(this::roleOf)
                    .anyMatch(role -> role == Role.FOLDING || role == Role.AFTER);
            if (dimension == null) {
                roles.add(isAfter ? Role.AFTER : Role.APART);
            } else if (isAfter) {
                return false;
            } else {
                roles.add(
                        dimension.ofResult() != Dimension.NONE || node.op() instanceof ReduceOp.Violation
                                ? Role.SPLIT
                                : Role.FOLDING);
            }
        }
        return true;
    }
}
