package io.warpline.ops.signal;

import io.warpline.graph.Node;
import io.warpline.graph.SignalOp;
import io.warpline.ops.Call;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.Primitive;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The lowerings of {@code lfilter} and {@code sosfilt}. Within them, samples and states lie along the last axis. */
final class LinearFilters {
    static final Param<Long> AXIS =
            Param.integer("axis", "The axis along which the samples lie.").byDefault("-1");

    private static final long MAX_SECTIONS = 1024;

    /** Filtered lines, and the states that they end in. */
    private record Filtered(Node lines, Node states) {}

    private LinearFilters() {}

    static List<Node> lfilter(Call call) {
        DType dtype = dtypeOf(call);
        Node numerator = coefficients(call, "b", dtype);
        Node denominator = coefficients(call, "a", dtype);
        int axis = call.axis(call.get(AXIS), "x");
        Node x = call.input("x").moveAxis(axis, -1);
        long feedback = denominator.length(0) - 1;
        if (feedback > Primitive.Recursion.MAX_ORDER) {
            throw Problem.tooLarge(
                    "The input 'a' may have up to %d coefficients, but has %d.",
                    Primitive.Recursion.MAX_ORDER + 1, feedback + 1);
        }
        long order = Math.max(numerator.length(0) - 1, feedback);
        Shape states = call.input("x").shape().with(axis, order);
        Optional<Node> start = call.optionalInput("zi").map(zi -> {
            if (zi.rank() != states.rank() || !zi.shape().broadcastsTo(states) || zi.length(axis) != order) {
                throw wrongState(zi, states);
            }
            return zi.broadcastTo(states).moveAxis(axis, -1);
        });
        Node leading = denominator.slice(0, 0, 1);
        call.refuseIf(leading.equalTo(0), "The first coefficient of 'a' must not be zero.");
        Node b = numerator.dividedBy(leading);
        Node a = denominator.dividedBy(leading);

        Filtered filtered;
        if (feedback == 0) {
            filtered = withoutFeedback(b.as(dtype), x, start);
        } else if (order == feedback || order <= Primitive.Recursion.maxParallelOrder(dtype)) {
            filtered = recur(section(b, a, order), x, start, dtype);
        } else {
            // The states of a numerator and of the denominator after it add up to that of the two as one section.
            Filtered fed = withoutFeedback(b, x, start);
            Filtered all = recur(section(a.number(1).expand(0), a, feedback), fed.lines(), Optional.empty(), b.dtype());
            filtered = new Filtered(all.lines(), fed.states().plus(part(all.states(), 0, order)));
        }
        return List.of(
                filtered.lines().as(dtype).moveAxis(-1, axis),
                filtered.states().as(dtype).moveAxis(-1, axis));
    }

    static List<Node> sosfilt(Call call) {
        DType dtype = dtypeOf(call);
        Node sos = call.input("sos").withRank(2);
        if (sos.rank() != 2 || sos.length(1) != 6 || sos.isEmpty()) {
            throw Problem.invalid(
                    "The input 'sos' must have a row of 6 coefficients for each section, but has shape %s.",
                    call.input("sos").shape());
        }
        long count = sos.length(0);
        if (count > MAX_SECTIONS) {
            throw Problem.tooLarge("A filter may have up to %d sections, but 'sos' has %d.", MAX_SECTIONS, count);
        }
        int axis = call.axis(call.get(AXIS), "x");
        Node x = call.input("x").moveAxis(axis, -1);
        Shape lines = x.shape().dropLast(1);
        Shape states =
                Shape.of(count).append(call.input("x").shape().with(axis, 2).lengths());
        Optional<Node> start = call.optionalInput("zi").map(zi -> {
            if (!zi.shape().equals(states)) {
                throw wrongState(zi, states);
            }
            return zi.moveAxes(List.of(0, axis + 1), lines.rank()).reshape(lines.append(2 * count));
        });
        Node leading = sos.slice(1, 3, 1);
        call.refuseIf(
                leading.equalTo(0), "The first coefficient of a denominator, in column 3 of 'sos', must not be zero.");
        Node sections = sos.as(dtype).wide().dividedBy(leading).reshape(Shape.of(count, 2, 3));

        Filtered filtered = cascade(sections, x, start, dtype);
        Node ends = filtered.states().as(dtype).reshape(lines.append(count, 2));
        return List.of(
                filtered.lines().as(dtype).moveAxis(-1, axis),
                ends.moveAxis(-2, 0).moveAxis(-1, axis + 1));
    }

    /** As many sections at a time as one step takes. Between the steps, the samples keep double precision. */
    private static Filtered cascade(Node sections, Node x, Optional<Node> start, DType dtype) {
        long count = sections.length(0);
        int most = Primitive.Recursion.maxSections(dtype);
        Node lines = x;
        List<Node> ends = new ArrayList<>();
        for (long done = 0; done < count; done += most) {
            long first = done;
            long some = Math.min(most, count - done);
            Filtered step = recur(
                    sections.slice(0, first, some),
                    lines,
                    start.map(all -> all.slice(-1, 2 * first, 2 * some)),
                    count > most ? sections.dtype() : dtype);
            lines = step.lines();
            ends.add(step.states());
        }
        return new Filtered(lines, ends.removeFirst().concat(-1, ends.toArray(Node[]::new)));
    }

    private static Filtered recur(Node sections, Node x, Optional<Node> start, DType dtype) {
        Shape shape = x.shape().with(-1, sections.length(0) * (sections.length(-1) - 1));
        Node states =
                start.orElseGet(() -> sections.number(0).broadcastTo(shape)).as(sections.dtype());
        if (x.isEmpty()) {
            return new Filtered(x, states);
        }
        boolean fitsSingles = !dtype.isComplex() && x.dtype().promote(DType.FLOAT32) == DType.FLOAT32;
        Node both = sections.then(new SignalOp.Recursion(dtype), x.as(fitsSingles ? DType.FLOAT32 : dtype), states);
        return new Filtered(both.result(0), both.result(1));
    }

    /** The state is what earlier samples add to the outputs that are still to come. */
    private static Filtered withoutFeedback(Node taps, Node x, Optional<Node> start) {
        return new Filtered(
                outputs(taps, x, start, 0, x.length(-1)), outputs(taps, x, start, x.length(-1), taps.length(0) - 1));
    }

    /** Some of those of a filter without feedback, which go on past the end of x. */
    private static Node outputs(Node taps, Node x, Optional<Node> start, long first, long count) {
        Node sums = x.isEmpty() || count == 0
                ? x.graph().zeros(new TensorType(taps.dtype(), x.shape().with(-1, count)))
                : x.as(taps.dtype()).then(new SignalOp.Polyphase(1, 1, first, count), taps);
        return start.filter(states -> !states.isEmpty())
                .map(states -> sums.plus(part(states, first, count)))
                .orElse(sums);
    }

    /** Some positions of each line, which is zero past its end. */
    private static Node part(Node lines, long first, long count) {
        return lines.lookUp(-1, lines.graph().iota(count).plus((double) first));
    }

    private static Node section(Node b, Node a, long order) {
        Node isNumerator = a.graph().iota(2).equalTo(0).expand(-1);
        return isNumerator.choose(part(b, 0, order + 1), part(a, 0, order + 1)).expand(0);
    }

    /** In double precision. A bare number is a list of one. */
    private static Node coefficients(Call call, String name, DType dtype) {
        Node list = call.input(name).withRank(1);
        if (list.rank() != 1 || list.isEmpty()) {
            throw Problem.invalid(
                    "The input '%s' must be a list of one or more coefficients, but has shape %s.", name, list.shape());
        }
        return list.as(dtype).wide();
    }

    private static DType dtypeOf(Call call) {
        return ResultTypes.working(call.inputs().stream().map(Node::dtype).reduce(DType.BOOL, DType::promote));
    }

    private static Problem wrongState(Node zi, Shape wanted) {
        return Problem.invalid(
                "The input 'zi' must have shape %s for this filter and this 'x', but has shape %s.",
                wanted, zi.shape());
    }
}
