package io.warpline.cuda.rewrites;

import io.warpline.cuda.driver.KernelCall;
import io.warpline.expand.Reduction;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.graph.Rewrite;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.LongStream;

/** Writes as one formula what a large array's short axis would make slow. */
final class ShortAxes {
    /** A reduction's kernel gives each result a thread, which takes longer to find its place than to read so few elements. */
    static final Rewrite<ReduceOp.Reduce> FEW_ELEMENTS =
            new Rewrite<>(ReduceOp.Reduce.class, ShortAxes::foldsFew, ShortAxes::folded);

    /**
     * Each piece of a concatenation has a kernel. If it writes less than a sector of memory at a time, that takes as long as writing all
     * the pieces would. So a few neighbours become one, in which each element picks its source.
     */
    static final Rewrite<ArrayOp.Concat> NARROW_PIECES = new Rewrite<>(
            ArrayOp.Concat.class,
            (node, concat) -> isLarge(node)
                    && node.length(concat.axis()) > 1
                    && node.inputs().stream().allMatch(piece -> isNarrow(piece, concat.axis())),
            (node, concat) -> {
                List<Node> joined = node.inputs().stream()
                        .gather(Gatherers.windowFixed(ShortAxes.MAX_JOINED))
                        .map(pieces -> picked(pieces, concat.axis()))
                        .toList();
                return joined.getFirst()
                        .concat(concat.axis(), joined.stream().skip(1).toArray(Node[]::new));
            });

    /** A smaller array stays in the cache. */
    private static final long MIN_BYTES = 16 << 20;

    /** What one formula has operands and constants for. */
    private static final int MAX_JOINED = 4;

    private ShortAxes() {}

    private static boolean isLarge(Node node) {
        return node.type().sizeBytes() >= MIN_BYTES;
    }

    /** Several that are computed are left to a fused kernel, as each would be a formula of its own. */
    private static boolean foldsFew(Node node, ReduceOp.Reduce reduce) {
        Node x = node.input(0);
        long length = new Reduction(x, reduce.axes()).length();
        return isLarge(node)
                && (length == 1
                        || (length <= MAX_JOINED
                                && reduce.reducer() != Reducer.PRODUCT
                                && isInMemory(x)
                                && reduce.axes().stream().anyMatch(axis -> x.length(axis) == length)));
    }

    /** But for any conversions. */
    private static boolean isInMemory(Node x) {
        return x.base().applies(Operator.CAST)
                ? isInMemory(x.base().input(0))
                : !x.base().op().isFusible();
    }

    private static Node folded(Node node, ReduceOp.Reduce reduce) {
        Node x = node.input(0).as(reduce.reducer().totalDtype(node.input(0).dtype()));
        List<Node> elements = reduce.axes().stream()
                .filter(axis -> x.length(axis) > 1)
                .findFirst()
                .map(axis -> LongStream.range(0, x.length(axis))
                        .mapToObj(index -> node.input(0).slice(axis, index, 1).as(x.dtype()))
                        .toList())
                .orElse(List.of(x));
        Node result = switch (reduce.reducer()) {
            // A sum starts from zero, and so is never -0.
            case SUM -> elements.stream().reduce(x.number(0), Node::plus);
            case PRODUCT -> x;
            case MAX ->
                elements.stream().reduce((a, b) -> a.apply(Operator.MAXIMUM, b)).orElseThrow();
            case MIN ->
                elements.stream().reduce((a, b) -> a.apply(Operator.MINIMUM, b)).orElseThrow();
            case ARGMAX, ARGMIN ->
                placeOfBest(elements, reduce.reducer() == Reducer.ARGMAX).broadcastTo(node.shape());
        };
        return result.as(node.dtype());
    }

    /** NaN beats every number, and a tie goes to the first. */
    private static Node placeOfBest(List<Node> elements, boolean isLargest) {
        Node best = elements.getFirst();
        Node place = best.graph().constant(DType.INT64, 0);
        for (int index = 1; index < elements.size(); index++) {
            Node next = elements.get(index);
            Node beats = (isLargest ? next.greaterThan(best) : best.greaterThan(next))
                    .or(next.isNaN())
                    .and(best.isNaN().not());
            place = beats.choose(place.number(index), place);
            best = beats.choose(next, best);
        }
        return place;
    }

    /** One that is computed is left to a fused kernel, which need not compute it for its neighbours' places too. */
    private static boolean isNarrow(Node piece, int axis) {
        return !piece.isEmpty()
                && !piece.base().op().isFusible()
                && piece.type().sizeBytes()
                                / piece.shape().dropLast(piece.rank() - axis).elementCount()
                        < KernelCall.SECTOR_BYTES;
    }

    private static Node picked(List<Node> pieces, int axis) {
        Node first = pieces.getFirst();
        Node place = first.graph()
                .iota(pieces.stream().mapToLong(piece -> piece.length(axis)).sum())
                .appendAxes(first.rank() - 1 - axis);
        Node all = first.lookUp(axis, place);
        long start = first.length(axis);
        for (Node piece : pieces.subList(1, pieces.size())) {
            Node within = place.plus((double) -start);
            all = within.lessThan(0).choose(all, piece.lookUp(axis, within));
            start += piece.length(axis);
        }
        return all;
    }
}
