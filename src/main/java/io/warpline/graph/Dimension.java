package io.warpline.graph;

import static java.util.Objects.requireNonNull;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An axis along which one node can be cut: its items are independent, or are folded together.
 *
 * @param ofInputs where it lies in each input, or {@link #NONE}
 * @param ofResult where it lies in every result, or {@link #NONE} if it is folded
 */
public record Dimension(List<Integer> ofInputs, int ofResult) {
    public static final int NONE = -1;

    /** All that a node has. Any other axis couples its items. */
    public static List<Dimension> allOf(Node node) {
        int rank = node.rank();
        return switch (node.op()) {
            case ArrayOp.Input _ ->
                node.axes().stream().map(axis -> new Dimension(List.of(), axis)).toList();
            case ArrayOp.Constant _,
                    ArrayOp.Argument _,
                    ArrayOp.Iota _,
                    ArrayOp.Tuple _,
                    LoopOp _,
                    ReduceOp.BinSums _ -> List.of();
            case ArrayOp.Prefix(int axis) -> allBut(node, List.of(axis));
            case ArrayOp.Apply _, ArrayOp.Store _ -> batchOf(node, 0);
            case ArrayOp.Result _ ->
                node.axes().stream()
                        .filter(axis ->
                                axis < node.input(0).rank() && node.input(0).length(axis) == node.length(axis))
                        .map(axis -> of(axis, axis))
                        .toList();
            case Fusion fusion -> fusion.dimensions(node);
            case SignalOp.Transform transform -> allBut(node, List.of(transform.axis()));
            case ArrayOp.Reindex reindex ->
                node.axes().stream()
                        .flatMap(axis -> {
                            int source = reindex.map()
                                    .sourceAxisOf(axis, node.input(0).shape());
                            return source == IndexMap.CUTS
                                    ? Stream.empty()
                                    : Stream.of(of(axis, source == IndexMap.REPEATS ? NONE : source));
                        })
                        .toList();
            case ArrayOp.Reshape _ -> ofReshape(node);
            case ArrayOp.Lookup(int axis) ->
                node.axes().stream()
                        .map(own -> {
                            int source = aligned(node, 0, rank - own);
                            return of(own, source == axis ? NONE : source, aligned(node, 1, rank - own));
                        })
                        .toList();
            case ArrayOp.Pad _ ->
                node.axes().stream()
                        .filter(axis -> node.length(axis) == node.input(0).length(axis))
                        .map(axis -> of(axis, axis, aligned(node, 1, rank - axis)))
                        .toList();
            case ArrayOp.Rotation rotation -> allBut(node, List.of(rotation.axis()));
            case ArrayOp.Concat(int axis) -> allBut(node, List.of(axis));
            case ReduceOp.OverAxes reduce ->
                Stream.concat(
                                allBut(node, reduce.axes()).stream(),
                                foldedBy(node, reduce).map(axis -> of(NONE, axis)))
                        .toList();
            case ReduceOp.Violation _ ->
                node.input(0).axes().stream().map(axis -> of(NONE, axis)).toList();
            case ReduceOp.Histogram _ ->
                node.input(0).axes().stream().map(axis -> of(NONE, axis, NONE)).toList();
            case ReduceOp.Scan scan -> allBut(node, List.of(scan.axis()));
            case ReduceOp.SegmentSum sum ->
                node.axesBut(List.of(sum.axis())).stream()
                        .map(axis -> new Dimension(
                                List.of(axis, NONE, NONE, axis)
                                        .subList(0, node.inputs().size()),
                                axis))
                        .toList();
            case OrderOp.Sort _, OrderOp.Compact _ -> batchOf(node, 1);
            case OrderOp.Search _ ->
                node.axes().stream().map(axis -> of(axis, NONE, axis)).toList();
            case OrderOp.Scatter(int along, boolean _) ->
                node.axesBut(List.of(along)).stream()
                        .map(axis -> of(axis, axis, axis < node.input(1).rank() - 1 ? axis : NONE, axis))
                        .toList();
            case SignalOp.Dct dct ->
                allBut(node, dct.bases().stream().map(SignalOp.Basis::axis).toList());
            case SignalOp.Convolve convolve -> allBut(node, convolve.axes());
            case ReduceOp.TopK _, SignalOp.Dft _, SignalOp.Fft _, SignalOp.Polyphase _ -> batchOf(node, 1);
            case SignalOp.Recursion _ ->
                IntStream.range(0, rank - 1)
                        .mapToObj(axis -> of(axis, NONE, axis, axis))
                        .toList();
            case StructuredOp.SparseProduct _ ->
                Stream.concat(
                                ofLinesAndMatrices(node),
                                Stream.of(of(rank - 1, NONE, NONE, NONE, NONE, aligned(node, 4, 1))))
                        .toList();
            case StructuredOp.TridiagonalSolve _ -> ofLinesAndMatrices(node).toList();
            case LibraryOp.Substitution _ -> ofSubstitution(node);
            case SignalOp.BlockDct _, SignalOp.Median _, Decomposition _, LibraryOp _ -> batchOf(node, 2);
            case Matmul _ -> ofMatmul(node);
        };
    }

    private static Dimension of(int ofResult, Integer... ofInputs) {
        return new Dimension(List.of(ofInputs), ofResult);
    }

    /** The axes before items of this rank, which broadcast, and lead the results. */
    private static List<Dimension> batchOf(Node node, int itemRank) {
        int rank = node.inputs().stream().mapToInt(Node::rank).max().orElseThrow();
        return IntStream.range(0, rank - itemRank)
                .mapToObj(axis -> new Dimension(
                        IntStream.range(0, node.inputs().size())
                                .mapToObj(input -> aligned(node, input, rank - axis))
                                .toList(),
                        axis))
                .toList();
    }

    /** The batch of a node that gives matrices, from inputs that are lines, and last from matrices. */
    private static Stream<Dimension> ofLinesAndMatrices(Node node) {
        int last = node.inputs().size() - 1;
        return IntStream.range(0, node.rank() - 2)
                .mapToObj(axis -> new Dimension(
                        IntStream.rangeClosed(0, last)
                                .mapToObj(input -> aligned(node, input, node.rank() - axis - (input == last ? 0 : 1)))
                                .toList(),
                        axis));
    }

    /** Of a node whose inputs have its own axes. */
    private static List<Dimension> allBut(Node node, List<Integer> coupled) {
        return node.axesBut(coupled).stream()
                .map(axis -> new Dimension(
                        node.inputs().stream()
                                .map(input -> axis < input.rank() && input.length(axis) > 1 ? axis : NONE)
                                .toList(),
                        axis))
                .toList();
    }

    /** An input's axis that lies so far from its end, unless that is missing or broadcast. */
    private static int aligned(Node node, int input, int fromEnd) {
        Node source = node.input(input);
        return source.rank() >= fromEnd && source.length(-fromEnd) > 1 ? source.rank() - fromEnd : NONE;
    }

    /** Only along the outermost axis do the parts follow each other in the order of a flat index. */
    private static Stream<Integer> foldedBy(Node node, ReduceOp.OverAxes op) {
        Stream<Integer> axes = op.axes().stream().filter(axis -> node.input(0).length(axis) > 1);
        return op instanceof ReduceOp.Reduce reduce && reduce.reducer().findsPosition() ? axes.limit(1) : axes;
    }

    /** The pairs of axes that have equally many elements before them. One may be a multiple of the other. */
    private static List<Dimension> ofReshape(Node node) {
        Map<Long, Integer> sourceAxes = byElementsBefore(node.input(0).shape());
        return byElementsBefore(node.shape()).entrySet().stream()
                .filter(axis -> sourceAxes.containsKey(axis.getKey()))
                .map(axis -> of(axis.getValue(), requireNonNull(sourceAxes.get(axis.getKey()))))
                .toList();
    }

    private static Map<Long, Integer> byElementsBefore(Shape shape) {
        Map<Long, Integer> axes = new TreeMap<>();
        for (int axis = 0; axis < shape.rank() && shape.elementCount() > 0; axis++) {
            if (shape.length(axis) > 1) {
                axes.put(shape.dropLast(shape.rank() - axis).elementCount(), axis);
            }
        }
        return axes;
    }

    /** The rows of a and the columns of b are independent too. A part's sum could overflow float16 where the whole does not. */
    private static List<Dimension> ofMatmul(Node node) {
        List<Dimension> all = new ArrayList<>(batchOf(node, 2));
        all.add(of(node.rank() - 2, node.input(0).rank() - 2, NONE));
        all.add(of(node.rank() - 1, NONE, node.input(1).rank() - 1));
        if (node.dtype() != DType.FLOAT16) {
            all.add(of(NONE, node.input(0).rank() - 1, node.input(1).rank() - 2));
        }
        return all;
    }

    /** Each vector of the right-hand sides is independent. */
    private static List<Dimension> ofSubstitution(Node node) {
        int last = node.inputs().size() - 1;
        return IntStream.range(0, node.rank() - 1)
                .mapToObj(axis -> new Dimension(
                        IntStream.rangeClosed(0, last)
                                .mapToObj(input ->
                                        input == last || axis < node.input(0).rank() - 2 ? axis : NONE)
                                .toList(),
                        axis))
                .toList();
    }
}
