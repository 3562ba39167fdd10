package io.warpline.graph;

import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * One value: an op of earlier nodes, with its dtype and shape. Making one computes nothing. Nodes are interned, so two that compute the
 * same are the same object. A node with several results has the type of the first, and is read through {@link #result}.
 */
public final class Node implements Arithmetic, Views {
    /** Odd, with irregular bits, so that lists of neighbouring nodes do not collide. */
    private static final int HASH_SPREAD = 0x9e3779b9;

    /** With its op, its type and its term in a formula. */
    private static final int HEAP_BYTES = 280;

    private final GraphBuilder graph;
    private final Op op;
    private final List<Node> inputs;
    private final TensorType type;
    private final int origin;
    private final int hash;
    private final @Nullable Node loop;

    /** The longest chain of nodes beneath it. */
    final int depth;

    int id;

    Node(GraphBuilder graph, int id, Op op, List<Node> inputs, int origin) {
        this.graph = graph;
        this.id = id;
        this.hash = Integer.rotateLeft(id * HASH_SPREAD, Short.SIZE);
        this.op = op;
        this.inputs = inputs;
        this.type = op.types(inputs).getFirst();
        this.origin = origin;
        int deepest = 0;
        Node innermost = null;
        for (Node input : inputs) {
            deepest = Math.max(deepest, input.depth);
            if (input.loop != null && (innermost == null || input.loop.depth > innermost.depth)) {
                innermost = input.loop;
            }
        }
        this.loop = switch (op) {
            case LoopOp.Enter _ -> this;
            case LoopOp.Exit _ -> inputs.getFirst().input(0).input(0).loop;
            default -> innermost;
        };
        this.depth = deepest + 1;
    }

    /** The dtype that holds them all. */
    public static DType jointDtype(List<Node> nodes) {
        return nodes.stream()
                .map(Node::dtype)
                // Integers meet a float one by one: int8 and uint8 fit float16, though together they need int16.
                .sorted(Comparator.comparing(DType::isInexact).reversed())
                .reduce(DType.BOOL, DType::promote);
    }

    /** Its place among a finished graph's nodes. While the graph is built, it counts the nodes that were made before. */
    public int id() {
        return id;
    }

    public Op op() {
        return op;
    }

    public List<Node> inputs() {
        return inputs;
    }

    public Node input(int index) {
        return inputs.get(index);
    }

    public TensorType type() {
        return type;
    }

    public DType dtype() {
        return type.dtype();
    }

    public Shape shape() {
        return type.shape();
    }

    public int rank() {
        return shape().rank();
    }

    /** A negative axis counts from the end. */
    public long length(int axis) {
        return shape().length(axis);
    }

    public boolean isEmpty() {
        return shape().elementCount() == 0;
    }

    /** Of a batch of matrices. */
    public Shape batchShape() {
        return shape().dropLast(2);
    }

    /** What it was made for, which passes hand on: a step of the job or, in a part, a node of the whole job. */
    public int origin() {
        return origin;
    }

    /** The {@link LoopOp.Enter} of the innermost loop whose trips can change it, or null if none can. */
    public @Nullable Node loop() {
        return loop;
    }

    public GraphBuilder graph() {
        return graph;
    }

    @Override
    public Node self() {
        return this;
    }

    public boolean applies(Operator operator) {
        return op instanceof ArrayOp.Apply apply && apply.operator() == operator;
    }

    public boolean isView() {
        return op instanceof ArrayOp.Reindex || op instanceof ArrayOp.Reshape;
    }

    /** The node that this is a view of, through any number of views, or else itself. */
    public Node base() {
        Node base = this;
        while (base.isView()) {
            base = base.input(0);
        }
        return base;
    }

    /** An op of this node and then the others. */
    public Node then(Op next, Node... others) {
        return graph.add(next, List.of(ArrayUtils.insert(0, others, this)));
    }

    public Node result(int index) {
        return then(new ArrayOp.Result(index));
    }

    public List<Node> results() {
        return IntStream.range(0, op.types(inputs).size())
                .mapToObj(this::result)
                .toList();
    }

    /** Folds some axes, which stay with length 1. Without elements, a product is 1 and all else 0. */
    public Node reduce(Reducer reducer, List<Integer> axes, DType dtype) {
        return isEmpty()
                ? graph.constant(dtype, reducer == Reducer.PRODUCT ? 1 : 0).broadcastTo(shape().collapse(axes))
                : then(new ReduceOp.Reduce(reducer, axes.stream().sorted().toList(), dtype));
    }

    /** Folds the last {@code count} axes away. */
    public Node reduceLast(Reducer reducer, int count, DType dtype) {
        return reduce(reducer, IntStream.range(rank() - count, rank()).boxed().toList(), dtype)
                .dropLast(count);
    }

    /** Hashing by identity would first have to mark the object, which takes longer than making it. */
    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    /** About what it takes. A view has a step for each pair of its own and its source's axes. */
    long heapBytes() {
        int steps = op instanceof ArrayOp.Reindex ? rank() * input(0).rank() : 0;
        return HEAP_BYTES + (long) (rank() + steps) * Long.BYTES;
    }

    /** The type that has an item of these lengths for each matrix of this batch. */
    TensorType perMatrix(DType dtype, long... lengths) {
        return new TensorType(dtype, batchShape().append(lengths));
    }
}
