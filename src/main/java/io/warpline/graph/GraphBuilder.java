package io.warpline.graph;

import io.warpline.plan.HeapShares;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the nodes of one graph, and interns them, so that common subexpressions vanish as they are built. For one thread. */
public final class GraphBuilder {
    /** Bounds the time of planning. A step makes a few nodes, and a factorisation up to about a hundred. */
    private static final int MAX_NODES = 1 << 20;

    private static final int MAX_SEARCHED_INPUTS = 8;

    private static final int UNSEEN = -1;

    private record Key(Op op, List<Node> inputs) {}

    /** The entries of the loops that are being built, innermost first. */
    final Deque<Node> openLoops = new ArrayDeque<>();

    int loopCount;

    private Map<Key, Node> interned;
    private int origin = -1;
    private long heapBytes;

    /** For about so many nodes. */
    public GraphBuilder(int expected) {
        this.interned = HashMap.newHashMap(expected);
    }

    /** The nodes that follow have this {@linkplain Node#origin origin}. */
    public void setOrigin(int number) {
        origin = number;
    }

    /** A view of a view is one node, and a view that changes nothing is none. */
    public Node add(Op op, List<Node> inputs) {
        Node first = inputs.isEmpty() ? null : inputs.getFirst();
        if (first == null) {
            return intern(op, inputs);
        }
        return switch (op) {
            case ArrayOp.Reindex(IndexMap map)
            when first.op() instanceof ArrayOp.Reindex(IndexMap inner) ->
                add(new ArrayOp.Reindex(map.after(inner)), first.inputs());
            case ArrayOp.Reindex(IndexMap map)
            when map.shape().equals(first.shape()) && map.equals(IndexMap.identity(first.shape())) -> first;
            case ArrayOp.Reshape _ when first.op() instanceof ArrayOp.Reshape -> add(op, first.inputs());
            case ArrayOp.Reshape(Shape shape) when shape.equals(first.shape()) -> first;
            case ArrayOp.Result(int index) when first.op() instanceof ArrayOp.Tuple -> first.input(index);
            default -> intern(op, inputs);
        };
    }

    public Node input(ArrayOp.Input input) {
        return add(input, List.of());
    }

    public Node constant(DType dtype, double value) {
        return add(new ArrayOp.Constant(dtype, value), List.of());
    }

    public Node zeros(TensorType type) {
        return constant(type.dtype(), 0).broadcastTo(type.shape());
    }

    public Node iota(long length) {
        return add(new ArrayOp.Iota(length), List.of());
    }

    public Node identity(DType dtype, long rows, long columns) {
        return iota(rows).expand(1).equalTo(iota(columns)).as(dtype);
    }

    /** What a rewrite returns in the place of a node with several results. */
    public Node tuple(Node... results) {
        return add(new ArrayOp.Tuple(), List.of(results));
    }

    /** The graph of these results. Its inputs are those that they depend on. No node can be added afterwards. */
    public Graph finish(List<Node> outputs, List<Graph.Check> checks) {
        return finish(List.of(), outputs, checks);
    }

    /**
     * Numbers the nodes that the roots depend on, depth first. That order follows from the graph's form alone, and not from the order in
     * which it was built. The deepest input goes first, so that few results wait for their reader.
     */
    public Graph finish(List<Node> inputs, List<Node> outputs, List<Graph.Check> checks) {
        interned.values().forEach(node -> node.id = UNSEEN);
        interned = Map.of();
        List<Node> nodes = new ArrayList<>();
        Map<Node, Iterator<Node>> unvisited = new HashMap<>();
        Deque<Node> path = new ArrayDeque<>();
        for (Node root : Stream.of(
                        outputs, checks.stream().map(Graph.Check::node).toList(), inputs)
                .flatMap(List::stream)
                .toList()) {
            for (Node next = root; next != null; next = path.poll()) {
                for (Node input = deepestUnseen(next, unvisited);
                        input != null;
                        input = deepestUnseen(next, unvisited)) {
                    path.push(next);
                    next = input;
                }
                if (next.id == UNSEEN) {
                    next.id = nodes.size();
                    nodes.add(next);
                }
            }
        }
        return new Graph(nodes, outputs, checks);
    }

    /** {@code unvisited} keeps the place among the inputs of nodes that have many, so that those are not searched again for each. */
    private static @Nullable Node deepestUnseen(Node node, Map<Node, Iterator<Node>> unvisited) {
        if (node.inputs().size() > MAX_SEARCHED_INPUTS) {
            Iterator<Node> rest = unvisited.computeIfAbsent(
                    node,
                    _ -> node.inputs().stream()
                            .sorted(Comparator.comparingInt(input -> -input.depth))
                            .filter(input -> input.id == UNSEEN)
                            .toList()
                            .iterator());
            return rest.hasNext() ? rest.next() : null;
        }
        Node deepest = null;
        for (Node input : node.inputs()) {
            if (input.id == UNSEEN && (deepest == null || input.depth > deepest.depth)) {
                deepest = input;
            }
        }
        return deepest;
    }

    private Node intern(Op op, List<Node> inputs) {
        Key key = new Key(op, List.copyOf(inputs));
        Node node = interned.get(key);
        if (node == null) {
            if (interned.size() == MAX_NODES) {
                throw Problem.tooLarge(
                        "The job's steps come to more than %d elementary operations. Send it as several jobs.",
                        MAX_NODES);
            }
            node = new Node(this, interned.size(), op, key.inputs(), origin);
            heapBytes += node.heapBytes();
            if (heapBytes > HeapShares.MAX_GRAPH_BYTES) {
                throw Problem.tooLarge(
                        "The job's steps come to more than %d elementary operations, and the Java heap has no room to plan them. Send it as several jobs, or raise -Xmx.",
                        interned.size());
            }
            interned.put(key, node);
        }
        return node;
    }
}
