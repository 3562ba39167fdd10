package io.warpline.cuda.fusion;

import static java.util.Objects.requireNonNull;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Node;
import io.warpline.graph.Op;
import io.warpline.graph.Rolls;
import io.warpline.plan.Buffer;
import io.warpline.plan.View;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A copy of some kernels with their formulas. Views are pushed down through the formulas, so each ends on another of the kernels or on
 * memory. A view of memory is an <em>operand</em>.
 */
final class Subgraph {
    /** The views between a kernel and a node, innermost first. */
    private record Path(Op view, Shape source, @Nullable Path outer) {}

    private record Visit(Node node, @Nullable Path path) {}

    private final GraphBuilder builder = new GraphBuilder(Members.MAX_SIDE);
    private final Map<Node, Node> kernels = new LinkedHashMap<>();
    private final Map<Visit, Node> visited = new HashMap<>();

    /** What each input of the copy stands for. */
    private final List<Node> memory = new ArrayList<>();

    private final SequencedSet<Node> nodes = new LinkedHashSet<>();
    private final Set<Node> read = new HashSet<>();
    private final SequencedSet<Integer> origins = new LinkedHashSet<>();
    private final boolean isElementWise;

    /** The kernels come each after those that it reads. Without {@code takesFormulas}, their inputs will be in memory. */
    Subgraph(List<Node> members, boolean takesFormulas) {
        this.isElementWise = Grouping.isElementWise(members);
        for (Node member : members) {
            List<Node> inputs = member.inputs().stream()
                    .map(input -> takesFormulas ? whole(input) : inputFor(input))
                    .toList();
            kernels.put(member, builder.add(member.op(), inputs));
            origins.add(member.origin());
        }
        kernels.values().forEach(this::list);
    }

    static boolean isOperand(Node node) {
        return node.base().op() instanceof ArrayOp.Input || node.base().op() instanceof ArrayOp.Iota;
    }

    /** Each after its inputs, and none beneath an operand. */
    SequencedSet<Node> nodes() {
        return nodes;
    }

    List<Node> operands() {
        return nodes.stream().filter(Subgraph::isOperand).toList();
    }

    /** How many nodes there are in the longest chain from an operand to a result. */
    int longestChain() {
        Map<Node, Integer> lengths = new HashMap<>();
        for (Node node : nodes) {
            int longest = node.inputs().stream()
                    .mapToInt(input -> lengths.getOrDefault(input, 0))
                    .max()
                    .orElse(0);
            lengths.put(node, longest + 1);
        }
        return Collections.max(lengths.values());
    }

    /** The kernels as they were given. */
    List<Node> members() {
        return List.copyOf(kernels.keySet());
    }

    /** Of a kernel, or of one of its results. */
    Node copyOf(Node node) {
        return node.op() instanceof ArrayOp.Result(int index)
                ? copyOf(node.input(0)).result(index)
                : requireNonNull(kernels.get(node));
    }

    /** Whether no other node of the copy reads it. */
    boolean isSink(Node node) {
        return !read.contains(node);
    }

    List<Integer> origins() {
        return List.copyOf(origins);
    }

    /** Where an operand will lie, in a buffer that stands in for the plan's. One that no strides can show will be copied first. */
    View viewOf(Node operand) {
        View view = operand.viewOfMemory(input -> new Buffer(
                ((ArrayOp.Input) input.op()).position(),
                input.dtype(),
                input.shape().elementCount(),
                false));
        return view != null
                ? view
                : View.dense(
                        new Buffer(
                                memory.size() + operand.id(),
                                operand.dtype(),
                                operand.shape().elementCount(),
                                false),
                        operand.shape());
    }

    /** An operand in another graph, which has {@code copies} of the nodes in memory. */
    Node rebuild(Node operand, GraphBuilder graph, UnaryOperator<Node> copies) {
        if (operand.op() instanceof ArrayOp.Input input) {
            Node copy = copies.apply(memory.get(input.position()));
            View view = copy.viewOfMemory(
                    node -> new Buffer(0, node.dtype(), node.shape().elementCount(), false));
            return view != null && view.isDense() ? copy : copy.then(new ArrayOp.Store());
        }
        return graph.add(
                operand.op(),
                operand.inputs().stream()
                        .map(source -> rebuild(source, graph, copies))
                        .toList());
    }

    private void list(Node node) {
        if (nodes.contains(node)) {
            return;
        }
        if (!isOperand(node)) {
            node.inputs().forEach(this::list);
            read.addAll(node.inputs());
        }
        nodes.add(node);
    }

    private Node copy(Node node, @Nullable Path path) {
        Visit visit = new Visit(node, path);
        Node copy = visited.get(visit);
        if (copy == null) {
            copy = switch (node.op()) {
                case ArrayOp.Reindex _, ArrayOp.Reshape _ ->
                    copy(node.input(0), new Path(node.op(), node.input(0).shape(), path));
                case ArrayOp.Constant _, ArrayOp.Argument _ -> builder.add(node.op(), copies(node, null));
                case ArrayOp.Apply _ -> builder.add(node.op(), copies(node, path));
                case ArrayOp.Iota _ -> through(path, builder.add(node.op(), List.of()));
                case ArrayOp.Lookup(int axis) -> through(path, ofLookup(node, axis));
                default -> ofKernel(node, path);
            };
            visited.put(visit, copy);
            if (node.op().isFusible()) {
                origins.add(node.origin());
            }
        }
        return copy;
    }

    /** Rotations of rotations meet at equal positions, and so share their work. But the axis of one cannot count items. */
    private Node ofLookup(Node node, int axis) {
        Node source = whole(node.input(0));
        return Rolls.rotationOf(node, axis)
                .filter(_ -> isElementWise || !isOperand(source))
                .map(source::then)
                .orElseGet(() -> source.then(node.op(), whole(node.input(1))));
    }

    private Node whole(Node node) {
        return copy(node, null).broadcastTo(node.shape());
    }

    private Node ofKernel(Node node, @Nullable Path path) {
        if (kernels.containsKey(node.op() instanceof ArrayOp.Result ? node.input(0) : node)) {
            return through(path, copyOf(node));
        }
        return Members.isTransparent(node) ? copy(node.input(0), path) : through(path, inputFor(node));
    }

    private List<Node> copies(Node node, @Nullable Path path) {
        return node.inputs().stream()
                .map(input -> copy(input, path == null ? alignment(input, node.rank()) : path))
                .toList();
    }

    /** A vector that is read along the rows here and by itself elsewhere must be two operands, or its axis would tie those two together. */
    private static @Nullable Path alignment(Node input, int rank) {
        if (input.rank() >= rank || input.shape().elementCount() <= 1) {
            return null;
        }
        return new Path(new ArrayOp.Reshape(input.shape().prependOnes(rank - input.rank())), input.shape(), null);
    }

    private Node inputFor(Node node) {
        if (!memory.contains(node)) {
            memory.add(node);
        }
        return builder.input(new ArrayOp.Input(memory.indexOf(node), node.dtype(), node.shape(), false));
    }

    private static Node through(@Nullable Path path, Node leaf) {
        for (; path != null; path = path.outer()) {
            leaf = leaf.broadcastTo(path.source()).then(path.view());
        }
        return leaf;
    }
}
