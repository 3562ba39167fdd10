package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Sums and counts that keep an axis: running ones, ragged ones and those by value. */
final class Tallies {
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

    static final List<Operation> OPERATIONS = List.of(
            running("cumulative_sum", "Running sums along an axis.", Reducer.SUM),
            running("cumulative_prod", "Running products along an axis.", Reducer.PRODUCT),
            Operation.named("segment_sum", "Entry i is the sum from offsets[i] up to, but without, offsets[i + 1].")
                    .inputs("x", "offsets")
                    .indices("offsets")
                    .params(AXIS)
                    .result(Tallies::segmentSum),
            Operation.named(
                            "histogram",
                            "Counts all the elements, batch axes included, into bins. The last bin includes its right edge.")
                    .params(BINS, RANGE)
                    .outputs("counts", "edges")
                    .lowering(Tallies::histogram));

    private Tallies() {}

    private static int axisOf(Call call, View x) {
        if (x.rank() > 1 && call.get(AXIS).isEmpty()) {
            throw Problem.invalid(
                    "The input 'x' has shape %s, so the parameter 'axis' must say which axis to run along.", x.shape());
        }
        return Checks.axis(call.get(AXIS).orElse(0L), "x", x.shape());
    }

    private static Operation running(String name, String summary, Reducer reducer) {
        return Operation.named(name, summary).params(AXIS, INCLUDE_INITIAL).result(call -> {
            PlanBuilder plan = call.plan();
            View x = call.input("x").rank() == 0 ? call.input("x").expand(0) : call.input("x");
            int axis = axisOf(call, x);
            call.batches().allBut(List.of(axis));
            long initial = call.get(INCLUDE_INITIAL) ? 1 : 0;
            View result = plan.allocate(ResultTypes.sum(x.dtype()), x.shape().with(axis, initial + x.length(axis)));
            plan.assign(result.slice(axis, 0, initial), result.number(reducer == Reducer.PRODUCT ? 1 : 0));
            View totals = result.slice(axis, initial, x.length(axis));
            plan.add(new Primitive.Scan(reducer, x.moveAxis(axis, -1), totals.moveAxis(axis, -1)), totals);
            return result;
        });
    }

    private static Expression segmentSum(Call call) {
        PlanBuilder plan = call.plan();
        View x = call.input("x", 1);
        int axis = axisOf(call, x);
        call.batches().ofInput(0, other -> other == axis ? Batches.NONE : other);
        View offsets = plan.dense(call.indices("offsets"));
        if (offsets.rank() != 1 || offsets.isEmpty()) {
            throw Problem.invalid(
                    "The input 'offsets' must be a list with one entry more than there are segments, but has shape %s.",
                    offsets.shape());
        }
        long length = x.length(axis);
        // Before the first offset, a lookup finds 0.
        Expression previous =
                offsets.lookUp(0, Expression.position(offsets.length(0), 0).plus(-1));
        plan.refuseIf(
                previous.above(offsets).or(offsets.above((double) length)),
                "The input 'offsets' must lie from 0 to %d, the length of the axis, and never decrease.",
                length);
        View sums = plan.allocate(ResultTypes.sum(x.dtype()), x.shape().with(axis, offsets.length(0) - 1));
        if (!sums.isEmpty()) {
            long outer = x.shape().dropLast(x.rank() - axis).elementCount();
            long inner = x.shape().with(axis, 1).elementCount() / outer;
            plan.add(
                    new Primitive.SegmentSum(
                            plan.reshape(plan.dense(x), Shape.of(outer, length, inner)), offsets.value(), sums.value()),
                    sums);
        }
        return sums;
    }

    private static List<Expression> histogram(Call call) {
        PlanBuilder plan = call.plan();
        View x = plan.flatten(plan.dense(call.real("x", 0)));
        if (call.get(RANGE).isPresent()) {
            IntStream.range(0, call.input("x").rank())
                    .forEach(axis -> call.batches().folded(Mergers.OF_HISTOGRAMS, axis));
        }
        long bins = Checks.within("bins", call.get(BINS), 1, Shape.MAX_ELEMENTS - 1);
        DType dtype = ResultTypes.inexact(x.dtype());
        Optional<List<Double>> range =
                call.get(RANGE).or(() -> x.isEmpty() ? Optional.of(List.of(0.0, 1.0)) : Optional.empty());
        View edges =
                plan.view((range.isPresent() ? givenEdges(range.get(), bins) : fittedEdges(plan, x, bins)).as(dtype));
        plan.refuseIf(
                edges.slice(0, 1, bins).above(edges.slice(0, 0, bins)).not(),
                "The range is too narrow or too wide for %d bins with different edges in %s. Change 'bins' or 'range'.",
                bins,
                dtype.label());
        View counts = plan.zeros(DType.INT64, Shape.of(bins));
        plan.add(new Primitive.Histogram(x.value(), edges.value(), counts.value()), x);
        return List.of(counts, edges);
    }

    private static Expression givenEdges(List<Double> range, long bins) {
        if (range.size() != 2 || !range.stream().allMatch(Double::isFinite) || range.getFirst() > range.getLast()) {
            throw Problem.invalid(
                    "The parameter 'range' must be two finite numbers, the lesser first, but is %s.", range);
        }
        return edges(
                new Expression.Constant(DType.FLOAT64, range.getFirst()),
                new Expression.Constant(DType.FLOAT64, range.getLast()),
                bins);
    }

    private static Expression fittedEdges(PlanBuilder plan, View x, long bins) {
        DType dtype = ResultTypes.inexact(x.dtype());
        View least = plan.reduceLast(Reducer.MIN, x, 1, dtype);
        View greatest = plan.reduceLast(Reducer.MAX, x, 1, dtype);
        plan.refuseIf(
                least.isFinite().and(greatest.isFinite()).not(),
                "The input 'x' holds NaN or infinity, so it has no range of its own. Pass 'range'.");
        return edges(least, greatest, bins);
    }

    /** Rounds as NumPy's linspace does, so that an element on an edge falls in the same bin. */
    private static Expression edges(Expression least, Expression greatest, long bins) {
        Expression margin = least.number(0.5).where(least.equalTo(greatest), 0);
        Expression first = least.minus(margin);
        Expression last = greatest.plus(margin);
        Expression index = Expression.position(bins + 1, 0);
        Expression width = last.minus(first).over(first.number((double) bins));
        return index.equalTo((double) bins)
                .choose(last, index.as(first.dtype()).times(width).plus(first));
    }
}
