package io.warpline.cuda.fusion;

import static java.util.Objects.requireNonNull;

import io.warpline.cuda.driver.Hardware;
import io.warpline.cuda.fusion.Axes.Axis;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Dimension;
import io.warpline.graph.Graph;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.IndexMap;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.graph.SignalOp;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One way to cut a subgraph into items that threads can work on independently.
 *
 * @param batch the axes that count the items. All others lie within each.
 * @param folds whether a team goes through a span of the first of them, and folds its results over that
 */
record Items(Subgraph subgraph, List<Axis> batch, boolean folds) {
    /** A block gets through so many elements in a few microseconds, so it does not matter if the card is mostly idle. */
    private static final long MAX_ELEMENTS_IF_FEW = 1 << 14;

    private static final long MAX_ELEMENTS = 1 << 22;

    /** A shorter axis between an item's elements cannot fill a sector with neighbouring items. */
    private static final long MIN_INNER_LENGTH = 16;

    private static final long MIN_FOLDED_LENGTH = 8;

    /** The ways that may fit a multiprocessor, without one that takes tiles. */
    static List<Items> of(Subgraph subgraph, Hardware hardware) {
        List<Axis> axes = Axes.of(subgraph);
        List<Axis> plain =
                axes.stream().filter(axis -> axis.folders().isEmpty()).toList();
        List<Items> ways = new ArrayList<>(List.of(new Items(subgraph, plain, false)));
        axes.stream()
                .filter(axis -> !axis.folders().isEmpty()
                        && axis.length() >= MIN_FOLDED_LENGTH
                        && axis.length() <= Integer.MAX_VALUE)
                .max(Comparator.<Axis>comparingInt(axis -> axis.folders().size())
                        .thenComparingLong(Axis::length))
                .ifPresent(longest -> ways.add(new Items(
                        subgraph,
                        Stream.concat(
                                        Stream.of(longest),
                                        axes.stream()
                                                .filter(axis -> !axis.equals(longest)
                                                        && (axis.folders().isEmpty()
                                                                || axis.length() > Members.MAX_SIDE)))
                                .toList(),
                        true)));
        for (Items way : List.copyOf(ways)) {
            if (way.batch.size() > (way.folds ? 1 : 0)
                    && way.batch.getLast().length() < MIN_INNER_LENGTH
                    && way.isInterleaved()) {
                ways.add(new Items(subgraph, way.batch.subList(0, way.batch.size() - 1), way.folds));
            }
        }
        return ways.stream().filter(way -> way.fits(hardware)).toList();
    }

    /** The one way for element-wise kernels, in which the item is the whole job. The wanted ones must have one shape. */
    static List<Items> tiled(Subgraph subgraph, List<Node> wanted) {
        boolean fits = wanted.stream().map(Node::shape).distinct().count() == 1
                && !subgraph.operands().isEmpty();
        return fits ? List.of(new Items(subgraph, List.of(), false)) : List.of();
    }

    long count() {
        return batch.stream().mapToLong(Axis::length).reduce(1, (a, b) -> (long) ((double) a * (double) b));
    }

    /** Of a node, for one item. */
    Shape shapeOf(Node node) {
        return node.shape()
                .collapse(batch.stream()
                        .map(axis -> axis.placeIn(Grouping.kernelOf(node)))
                        .filter(place -> place != Dimension.NONE)
                        .toList());
    }

    /** Of a node, for one item. A part of a sum is not rounded. */
    DType dtypeOf(Node node) {
        boolean isPartial = batch.stream().anyMatch(axis -> axis.folders().containsKey(node));
        return isPartial && node.op() instanceof ReduceOp.Reduce reduce && reduce.reducer() == Reducer.SUM
                ? Reducer.SUM.totalDtype(node.input(0).dtype())
                : node.dtype();
    }

    /** Of any node of one item, but not of a table that it looks up in. */
    long mostElements() {
        return subgraph.nodes().stream()
                .filter(node -> !(node.op() instanceof ArrayOp.Lookup || node.op() instanceof ArrayOp.Argument))
                .flatMap(node -> Subgraph.isOperand(node)
                        ? Stream.empty()
                        : Stream.concat(Stream.of(node), node.inputs().stream()))
                .mapToLong(node -> shapeOf(node).elementCount())
                .max()
                .orElseThrow();
    }

    /** Whether neighbouring items lie closer together than an item's own elements, in the largest operand or in the last kernel. */
    boolean isInterleaved() {
        if (batch.isEmpty()) {
            return false;
        }
        Node last = subgraph.copyOf(subgraph.members().getLast());
        Node largest = largestOperand();
        return isInterleaved(largest, subgraph.viewOf(largest))
                || isInterleaved(last, View.dense(subgraph.viewOf(largest).buffer(), last.shape()));
    }

    /** How many times as long memory takes, if neighbouring teams each walk along a line of their own in small steps. */
    double wasteOfFolding() {
        Node largest = largestOperand();
        if (!folds || batch.size() == 1) {
            return 1;
        }
        long along = strideOf(batch.getFirst(), largest);
        long across = strideOf(batch.getLast(), largest);
        return 0 < along && along < across
                ? Estimates.wasteOfRuns(along * largest.dtype().sizeBytes())
                : 1;
    }

    private long strideOf(Axis axis, Node operand) {
        int place = axis.placeIn(operand);
        return place == Dimension.NONE
                ? 0
                : Math.abs(subgraph.viewOf(operand).axis(place).stride());
    }

    Node largestOperand() {
        return subgraph.operands().stream()
                .max(Comparator.comparingLong(operand -> operand.base().op() instanceof ArrayOp.Iota
                        ? 0
                        : Math.min(
                                operand.type().sizeBytes(),
                                operand.base().type().sizeBytes())))
                .orElseThrow();
    }

    /** An operand, or what stands for it, with the axes of the batch first, and then those within an item that have a length. */
    Node arranged(Node operand, Node copy) {
        List<Integer> order = new ArrayList<>();
        batch.stream()
                .map(axis -> axis.placeIn(operand))
                .filter(place -> place != Dimension.NONE)
                .forEach(order::add);
        order.addAll(axesWithin(operand));
        Node arranged = copy.select(order);
        for (int place = 0; place < batch.size(); place++) {
            Axis axis = batch.get(place);
            if (axis.placeIn(operand) == Dimension.NONE) {
                arranged = arranged.expand(place);
                arranged = arranged.broadcastTo(arranged.shape().with(place, axis.length()));
            }
        }
        return arranged;
    }

    /** What one item computes of these nodes. Its inputs are the operands. */
    Graph graphOf(List<Node> outputs) {
        GraphBuilder builder = new GraphBuilder(subgraph.nodes().size());
        Map<Node, Node> copies = new HashMap<>();
        List<Node> inputs = new ArrayList<>();
        for (Node node :
                Stream.concat(subgraph.nodes().stream(), outputs.stream()).toList()) {
            Shape shape = shapeOf(node);
            if (Subgraph.isOperand(node)) {
                Shape within = Shape.of(
                        axesWithin(node).stream().mapToLong(node::length).toArray());
                inputs.add(builder.input(new ArrayOp.Input(inputs.size(), node.dtype(), within, false)));
                copies.put(node, inputs.getLast().reshape(shape));
            } else {
                copies.put(
                        node,
                        builder.add(
                                switch (node.op()) {
                                    case ArrayOp.Reindex(IndexMap map) -> new ArrayOp.Reindex(map.withShape(shape));
                                    case ArrayOp.Reshape _ -> new ArrayOp.Reshape(shape);
                                    case ReduceOp.Reduce reduce ->
                                        new ReduceOp.Reduce(reduce.reducer(), reduce.axes(), dtypeOf(node));
                                    default -> node.op();
                                },
                                node.inputs().stream()
                                        .map(input -> requireNonNull(copies.get(input)))
                                        .toList()));
            }
        }
        return builder.finish(
                inputs,
                outputs.stream()
                        .map(output -> requireNonNull(copies.get(output)))
                        .toList(),
                List.of());
    }

    /** Whether a kernel's results for several spans cannot be joined afterwards, so that one team must take the whole axis. */
    boolean needsOneSpan() {
        return folds && batch.getFirst().folders().keySet().stream().anyMatch(Items::hasNoPartialResult);
    }

    private static boolean hasNoPartialResult(Node kernel) {
        return kernel.op() instanceof ReduceOp.Reduce reduce
                && (reduce.reducer().findsPosition() || reduce.reducer() == Reducer.PRODUCT);
    }

    private List<Integer> axesWithin(Node node) {
        Shape shape = shapeOf(node);
        return node.axes().stream().filter(axis -> shape.length(axis) != 1).toList();
    }

    private boolean isInterleaved(Node node, View view) {
        int place = batch.getLast().placeIn(node);
        long stride = place == Dimension.NONE ? 0 : Math.abs(view.axis(place).stride());
        return stride > 0
                && axesWithin(node).stream()
                        .anyMatch(axis -> Math.abs(view.axis(axis).stride()) > stride);
    }

    private boolean fits(Hardware hardware) {
        if (subgraph.operands().isEmpty()) {
            return false;
        }
        boolean isAlone = subgraph.members().size() == 1
                && Members.isAlwaysFused(subgraph.members().getFirst());
        long most = isAlone || count() >= 2L * hardware.multiprocessors() ? MAX_ELEMENTS : MAX_ELEMENTS_IF_FEW;
        return mostElements() <= most
                && subgraph.operands().stream().allMatch(this::canArrange)
                && subgraph.members().stream().map(subgraph::copyOf).allMatch(kernel -> fits(kernel, hardware));
    }

    /** A table that every item looks up in is broadcast to them all, which a shape must be able to say. */
    private boolean canArrange(Node operand) {
        return shapeOf(operand).elementCount() <= Shape.MAX_ELEMENTS / count();
    }

    private boolean fits(Node kernel, Hardware hardware) {
        Shape shape = shapeOf(kernel);
        List<Axis> folded = batch.stream()
                .filter(axis -> axis.folders().containsKey(kernel))
                .toList();
        // Partial results have the folded axes before their own.
        if (folded.size() + kernel.rank() > Shape.MAX_RANK) {
            return false;
        }
        return switch (kernel.op()) {
            case Decomposition _ ->
                shape.dropLast(kernel.rank() - Axes.batchRankOf(kernel)).elementCount() == 1;
            case SignalOp.Transform _, ReduceOp.Scan _ ->
                shape.elementCount() * kernel.dtype().sizeBytes() <= hardware.blockSharedBytes();
            default ->
                !hasNoPartialResult(kernel)
                        || folded.isEmpty()
                        || (folded.equals(List.of(batch.getFirst()))
                                && shapeOf(kernel.input(0)).equals(shape));
        };
    }
}
