package io.warpline.ops.reduce;

import io.warpline.expand.Bins;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Counted;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;

/** Sums and counts that keep an axis: running ones, ragged ones and those by value. */
public final class Tallies {
    /** Without {@code max_size}, a short input may still have this many bins. */
    private static final long DEFAULT_BINS = 1 << 18;

    private static final Param<Optional<Long>> AXIS = Param.integer(
                    "axis", "The axis to run along. It is needed above rank 1.")
            .optional();
    private static final Param<Boolean> INCLUDE_INITIAL =
            Param.flag("include_initial", false, "Whether the result starts with the total of no elements.");
    private static final Param<Long> BINS =
            Param.integer("bins", "The number of bins, all of one width.").byDefault("10");
    private static final Param<Optional<List<Double>>> RANGE = Param.numbers(
                    "range", "The first and the last edge. With none, the least and the greatest element.")
            .optional();
    private static final Param<Long> MIN_LENGTH =
            Param.integer("minlength", "The least number of bins.").byDefault("0");
    private static final Param<Optional<Long>> MAX_SIZE = Param.integer(
                    "max_size",
                    "The most bins that the data may need. Without size, the job takes memory for that length. With none, as many as a line has elements, or more while the result has up to "
                            + DEFAULT_BINS + ".")
            .optional();

    public static final List<Operation> OPERATIONS = List.of(
            running("cumulative_sum", "Running sums along an axis.", Reducer.SUM),
            running("cumulative_prod", "Running products along an axis.", Reducer.PRODUCT),
            Operation.named("segment_sum", "Entry i is the sum from offsets[i] up to, but without, offsets[i + 1].")
                    .example("axis=1", "2 8, 4")
                    .inputs("x", "offsets")
                    .indices("offsets")
                    .params(AXIS)
                    .result(Tallies::segmentSum),
            Operation.named(
                            "histogram",
                            "Counts all the elements, batch axes included, into bins. The last bin includes its right edge.")
                    .example("bins=4 range=-2,2", "12")
                    .params(BINS, RANGE)
                    .outputs("counts", "edges")
                    .lowering(Tallies::histogram),
            Operation.named(
                            "bincount",
                            "How often each integer from 0 up occurs along the last axis, or the sum of its weights.")
                    .example("minlength=2 max_size=8", "9 int64 0..4")
                    .optionalInputs("weights")
                    .indices("x")
                    .params(MIN_LENGTH, MAX_SIZE)
                    .counted(Tallies::binCount));

    private Tallies() {}

    private static int axisOf(Call call, Node x) {
        if (x.rank() > 1 && call.get(AXIS).isEmpty()) {
            throw Problem.invalid(
                    "The input 'x' has shape %s, so the parameter 'axis' must say which axis to run along.", x.shape());
        }
        return Checks.axis(call.get(AXIS).orElse(0L), "x", x.shape());
    }

    private static Operation running(String name, String summary, Reducer reducer) {
        return Operation.named(name, summary)
                .example("axis=1", "3 5")
                .params(AXIS, INCLUDE_INITIAL, Reductions.DTYPE)
                .result(call -> {
                    Node x = call.input("x").rank() == 0 ? call.input("x").expand(0) : call.input("x");
                    int axis = axisOf(call, x);
                    Node totals = Reductions.accumulate(
                            call, x, (terms, dtype) -> terms.then(new ReduceOp.Scan(reducer, axis, dtype)));
                    Node initial = totals.number(reducer == Reducer.PRODUCT ? 1 : 0)
                            .broadcastTo(x.shape().with(axis, 1));
                    return call.get(INCLUDE_INITIAL) ? initial.concat(axis, totals) : totals;
                });
    }

    private static Node segmentSum(Call call) {
        Node x = call.input("x", 1);
        int axis = axisOf(call, x);
        Node offsets = call.indices("offsets");
        if (offsets.rank() != 1 || offsets.isEmpty()) {
            throw Problem.invalid(
                    "The input 'offsets' must be a list with one entry more than there are segments, but has shape %s.",
                    offsets.shape());
        }
        long length = x.length(axis);
        call.refuseIf(
                Checks.badOffsets(offsets, length),
                "The input 'offsets' must lie from 0 to %d, the length of the axis, and never decrease.",
                length);
        return x.then(new ReduceOp.SegmentSum(axis, ResultTypes.sum(x.dtype())), offsets);
    }

    /** Each line of a batch has its own stretch of one list of bins. */
    private static Counted binCount(Call call) {
        Node x = call.input("x", 1).dtype() == DType.BOOL ? call.input("x").as(DType.INT64) : call.indices("x");
        long lines = x.shape().dropLast(1).elementCount();
        long least = Checks.within("minlength", call.get(MIN_LENGTH), 0, Shape.MAX_ELEMENTS);
        long most = Math.max(
                least,
                call.get(MAX_SIZE)
                        .map(size -> Checks.within("max_size", size, 0, Shape.MAX_ELEMENTS))
                        .orElse(
                                call.size().isPresent()
                                        ? Shape.MAX_ELEMENTS
                                        : Math.max(x.length(-1), DEFAULT_BINS / Math.max(1, lines))));
        // Without its sign, a negative number is the largest. So one pass serves the length and both checks.
        Node largest = x.as(DType.UINT64)
                .reduceLast(Reducer.MAX, x.rank(), DType.UINT64)
                .as(DType.INT64);
        Node needed = x.isEmpty() ? largest : largest.plus(1);
        call.refuseIf(largest.lessThan(0), "The input 'x' holds a negative number.");
        call.refuseIf(
                x.isEmpty() ? largest.lessThan(0) : largest.atLeast(x.number((double) most)),
                "The input 'x' holds a number that needs more than %d bins. Raise the parameter 'max_size', or pass 'size'.",
                most);
        Shape shape = x.shape().with(-1, call.size().orElse(most));
        Node room = x.number((double) shape.length(-1));
        Node starts = x.graph().iota(lines).reshape(x.shape().with(-1, 1)).times(room);
        Node indices = x.plus(starts)
                .where(room.greaterThan(x), (double) shape.elementCount())
                .flatten();
        Node totals = call.optionalInput("weights").isEmpty()
                ? Bins.counts(indices, shape.elementCount())
                : Bins.sums(weightsOf(call, x).flatten(), indices, shape.elementCount());
        return Counted.by(needed.apply(Operator.MAXIMUM, x.number((double) least)))
                .padded(totals.reshape(shape), -1);
    }

    private static Node weightsOf(Call call, Node x) {
        DType dtype = ResultTypes.working(call.real("weights", 0).dtype());
        return call.broadcast("weights", x.shape()).as(dtype);
    }

    private static List<Node> histogram(Call call) {
        Node x = call.real("x", 0);
        long bins = Checks.within("bins", call.get(BINS), 1, Shape.MAX_ELEMENTS - 1);
        DType dtype = ResultTypes.inexact(x.dtype());
        Optional<List<Double>> range =
                call.get(RANGE).or(() -> x.isEmpty() ? Optional.of(List.of(0.0, 1.0)) : Optional.empty());
        Node edges =
                (range.isPresent() ? givenEdges(x.graph(), range.get(), bins) : fittedEdges(call, x, bins)).as(dtype);
        call.refuseIf(
                edges.slice(0, 1, bins).greaterThan(edges.slice(0, 0, bins)).not(),
                "The range is too narrow or too wide for %d bins with different edges in %s. Change 'bins' or 'range'.",
                bins,
                dtype.label());
        return List.of(x.then(new ReduceOp.Histogram(), edges), edges);
    }

    private static Node givenEdges(GraphBuilder graph, List<Double> range, long bins) {
        if (range.size() != 2 || !range.stream().allMatch(Double::isFinite) || range.getFirst() > range.getLast()) {
            throw Problem.invalid(
                    "The parameter 'range' must be two finite numbers, the lesser first, but is %s.", range);
        }
        return edges(
                graph.constant(DType.FLOAT64, range.getFirst()), graph.constant(DType.FLOAT64, range.getLast()), bins);
    }

    private static Node fittedEdges(Call call, Node x, long bins) {
        DType dtype = ResultTypes.inexact(x.dtype());
        Node least = x.reduceLast(Reducer.MIN, x.rank(), dtype);
        Node greatest = x.reduceLast(Reducer.MAX, x.rank(), dtype);
        call.refuseIf(
                least.isFinite().and(greatest.isFinite()).not(),
                "The input 'x' holds NaN or infinity, so it has no range of its own. Pass 'range'.");
        return edges(least, greatest, bins);
    }

    /** Rounds as NumPy's linspace does, so that an element on an edge falls in the same bin. */
    private static Node edges(Node least, Node greatest, long bins) {
        Node margin = least.number(0.5).where(least.equalTo(greatest), 0);
        Node first = least.minus(margin);
        Node last = greatest.plus(margin);
        Node index = least.graph().iota(bins + 1);
        Node width = last.minus(first).dividedBy(first.number((double) bins));
        return index.equalTo((double) bins)
                .choose(last, index.as(first.dtype()).times(width).plus(first));
    }
}
