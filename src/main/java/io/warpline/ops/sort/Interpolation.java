package io.warpline.ops.sort;

import io.warpline.expand.Lookups;
import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.plan.Operator;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.Optional;

/** Reads curves between their points, which a search finds. */
final class Interpolation {
    static final Operation OPERATION = Operation.named(
                    "interp",
                    "The straight lines through the points (xp, fp), at x. Beyond them it gives left and right, or the end values. With period, they repeat. Leading axes of fp are further curves.")
            .example("", "3 4, 5 float64 -1..9 sorted, 2 5")
            .inputs("x", "xp", "fp")
            .optionalInputs("left", "right", "period")
            .readingValues((_, _) -> Optional.of(DType.FLOAT64), "x", "xp", "fp", "left", "right", "period")
            .result(Interpolation::lower);

    private Interpolation() {}

    private static Node lower(Call call) {
        Node x = call.real("x", 0);
        Node places = call.real("xp", 1).wide();
        Node values = call.input("fp", 1);
        long count = places.length(0);
        if (places.rank() != 1 || count == 0 || values.length(-1) != count) {
            throw Problem.invalid(
                    "The input 'xp' must be a list of one or more places, and 'fp' must end in as many values, but they have shapes %s and %s.",
                    places.shape(), values.shape());
        }
        if (call.optionalInput("period").isPresent()) {
            return periodic(call, x.wide(), places, values);
        }
        call.refuseIf(
                places.slice(0, 1, count - 1)
                        .atLeast(places.slice(0, 0, count - 1))
                        .not(),
                "The input 'xp' must never decrease, or hold NaN. Sort the points by it.");
        Node result = between(x.wide(), places, values);
        result = beyond(call, "left", places.slice(0, 0, 1).dropLast(1).greaterThan(x), result);
        return beyond(call, "right", x.greaterThan(places.flip(0).dropLast(1)), result);
    }

    private static Node beyond(Call call, String side, Node isBeyond, Node result) {
        if (call.optionalInput(side).isEmpty()) {
            return result;
        }
        DType given = (result.dtype().isComplex() ? call.input(side) : call.real(side, 0)).dtype();
        return isBeyond.choose(
                call.fitting(side, result.shape()).as(result.dtype().promote(given)), result);
    }

    /** The points are brought into one period, and those at its ends are repeated just outside it. */
    private static Node periodic(Call call, Node x, Node places, Node values) {
        call.real("period", 0);
        Node period = call.fitting("period", Shape.of()).wide().abs();
        call.refuseIf(period.equalTo(0).or(period.isFinite().not()), "The input 'period' must be finite, and not 0.");
        Node wrapped = places.remainder(period);
        Node order = Ordering.argsort(wrapped, 0, false);
        Node count = order.number((double) order.length(0));
        Node steps = x.graph().iota(order.length(0) + 2).plus(-1);
        Node sources = order.lookUp(0, steps.remainder(count));
        return between(
                x.remainder(period),
                wrapped.lookUp(0, sources).plus(steps.floorDividedBy(count).times(period)),
                Lookups.take(values, values.rank() - 1, sources));
    }

    /** Outside the points, it gives the end values. */
    private static Node between(Node x, Node places, Node values) {
        int axis = values.rank() - 1;
        Node passed = Ordering.search(places, x, true);
        Node before = passed.plus(-1).apply(Operator.MAXIMUM, passed.number(0));
        Node after = passed.apply(Operator.MINIMUM, passed.number(places.length(0) - 1.0));
        Node start = Lookups.take(places, 0, before);
        Node end = Lookups.take(places, 0, after);
        Node first = Lookups.take(values, axis, before).wide();
        Node second = Lookups.take(values, axis, after).wide();
        Node line = first.dtype().isComplex()
                ? line(x, start, end, first.real(), second.real())
                        .withImaginary(line(x, start, end, first.imaginary(), second.imaginary()))
                : line(x, start, end, first, second);
        return x.isNaN().choose(x, x.equalTo(start).choose(first, line));
    }

    /** Beside an infinite value, only the line from the other point is no NaN. */
    private static Node line(Node x, Node start, Node end, Node first, Node second) {
        Node slope = second.minus(first).dividedBy(end.minus(start));
        Node forwards = slope.times(x.minus(start)).plus(first);
        Node backwards = slope.times(x.minus(end)).plus(second);
        return first.equalTo(second).choose(first, forwards.isNaN().choose(backwards, forwards));
    }
}
