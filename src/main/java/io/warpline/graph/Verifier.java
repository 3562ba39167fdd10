package io.warpline.graph;

import static java.util.Objects.requireNonNull;

import io.warpline.plan.Operator;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks what passes and back ends rely on. The compiler asserts it between passes, so it runs in every test. */
public final class Verifier {
    private static final Map<Operator, Set<Operator.Signature>> SIGNATURES = Stream.of(Operator.values())
            .collect(Collectors.toMap(operator -> operator, operator -> Set.copyOf(operator.signatures())));

    private Verifier() {}

    /** Returns true, or throws with the node that is wrong. */
    public static boolean verify(Graph graph) {
        for (Node node : graph.nodes()) {
            boolean readsEarlierTensors = node.inputs().stream()
                    .allMatch(input -> input.id() < node.id()
                            && graph.nodes().get(input.id()).equals(input)
                            && hasSeveralResults(input) == node.op() instanceof ArrayOp.Result);
            if (!readsEarlierTensors || !hasValidInputs(node)) {
                throw new IllegalStateException("Node " + node.id() + " is not valid in\n" + graph);
            }
        }
        if (graph.roots().stream().anyMatch(root -> root.loop() != null)) {
            throw new IllegalStateException("A result lies within a loop in\n" + graph);
        }
        return true;
    }

    /** The same for what a pass has made of a graph, whose inputs and results must have kept their types. */
    public static boolean verify(Graph before, Graph after) {
        if (!typesOf(before.inputs()).equals(typesOf(after.inputs()))
                || !typesOf(before.roots()).equals(typesOf(after.roots()))) {
            throw new IllegalStateException("A pass has changed a type from\n" + before + "to\n" + after);
        }
        return verify(after);
    }

    private static List<TensorType> typesOf(List<Node> nodes) {
        return nodes.stream().map(Node::type).toList();
    }

    private static boolean hasSeveralResults(Node node) {
        return node.op() instanceof LoopOp.Exit
                || node.op().types(node.inputs()).size() > 1;
    }

    private static boolean hasValidInputs(Node node) {
        List<Node> inputs = node.inputs();
        return switch (node.op()) {
            case ArrayOp.Tuple _ -> false;
            case ArrayOp.Apply apply ->
                requireNonNull(SIGNATURES.get(apply.operator()))
                        .contains(new Operator.Signature(
                                node.dtype(), inputs.stream().map(Node::dtype).toList()));
            case ArrayOp.Reindex reindex ->
                reindex.map().liesWithin(node.input(0).shape());
            case ArrayOp.Reshape reshape ->
                reshape.shape().elementCount() == node.input(0).shape().elementCount();
            case ArrayOp.Lookup _, ArrayOp.Prefix _, ReduceOp.SegmentSum _ ->
                node.input(1).dtype() == DType.INT64;
            case ArrayOp.Concat(int axis) ->
                haveOneDtype(inputs)
                        && inputs.stream()
                                .allMatch(input -> input.shape()
                                        .with(axis, 0)
                                        .equals(node.shape().with(axis, 0)));
            case LoopOp.Exit _ -> typesOf(LoopOp.Exit.carriedOf(node)).equals(typesOf(LoopOp.Exit.nextOf(node)));
            case ReduceOp.Reduce _ -> !node.input(0).isEmpty();
            case OrderOp order -> inputs.stream().noneMatch(Node::isEmpty) && hasValidInputs(order, inputs);
            case Matmul _ ->
                haveOneDtype(inputs)
                        && node.dtype().isInexact()
                        && node.input(0).length(-1) == node.input(1).length(-2);
            case Decomposition _, SignalOp.Convolve _ ->
                haveOneDtype(inputs) && node.dtype().isInexact();
            case SignalOp.Dft dft -> hasRowsOf(node.input(0), dft.sides(), dft.length());
            case SignalOp.Fft fft ->
                hasRowsOf(node.input(0), fft.sides(), fft.length())
                        && (fft.sides() == SignalOp.Sides.COMPLEX || fft.length() % 2 == 0);
            default -> true;
        };
    }

    private static boolean hasValidInputs(OrderOp op, List<Node> inputs) {
        Node first = inputs.getFirst();
        return switch (op) {
            case OrderOp.Sort _ ->
                first.length(-1) > 1
                        && first.dtype() != DType.BOOL
                        && !first.dtype().isComplex();
            case OrderOp.Search _ -> first.dtype() != DType.BOOL && first.rank() == 1 && haveOneDtype(inputs);
            case OrderOp.Scatter(int axis, boolean _) ->
                inputs.get(1).dtype() == DType.INT64
                        && inputs.getLast()
                                .type()
                                .equals(new TensorType(
                                        first.dtype(),
                                        first.shape().with(axis, inputs.get(1).length(-1))));
            case OrderOp.Compact(long size) -> first.dtype() == DType.BOOL && size > 0;
        };
    }

    private static boolean hasRowsOf(Node rows, SignalOp.Sides sides, long length) {
        return rows.dtype().isComplex() != (sides == SignalOp.Sides.FROM_REAL)
                && rows.length(-1) == (sides == SignalOp.Sides.TO_REAL ? length / 2 + 1 : length);
    }

    private static boolean haveOneDtype(List<Node> nodes) {
        return nodes.stream().map(Node::dtype).distinct().count() == 1;
    }
}
