package io.warpline.ops.array;

import io.warpline.expand.Lookups;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.plan.Operator;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Extends an array past its ends. Each element computes where it comes from. */
final class Padding {
    private enum Mode {
        CONSTANT,
        EDGE,
        REFLECT,
        SYMMETRIC,
        WRAP
    }

    private static final Param<List<Long>> BEFORE =
            Param.integers("before", "How many elements to add before the first: one number, or one for each axis.");
    private static final Param<Optional<List<Long>>> AFTER = Param.integers(
                    "after", "How many to add after the last. With none, the same.")
            .optional();
    private static final Param<Mode> MODE = Param.choice(
            "mode",
            Mode.CONSTANT,
            "What to add: the input value or 0, the end element, a mirror image without that or with it, or the other end.");

    static final Operation OPERATION = Operation.named("pad", "Adds elements at both ends of the axes.")
            .example("before=0,1 after=0,2", "3 4")
            .optionalInputs("value")
            .readingValues((_, typed) -> Optional.ofNullable(typed.get("x")), "value")
            .params(BEFORE, AFTER, MODE)
            .result(Padding::lower);

    private Padding() {}

    private static Node lower(Call call) {
        Node x = call.input("x");
        Mode mode = call.get(MODE);
        if (mode != Mode.CONSTANT && call.optionalInput("value").isPresent()) {
            throw Problem.invalid("The input 'value' is only for the mode constant.");
        }
        Shape shape = x.shape();
        SortedMap<Integer, Node> sources = new TreeMap<>();
        for (int axis : x.axes()) {
            long length = x.length(axis);
            long before = width("before", call.get(BEFORE), x, axis);
            long after = width("after", call.get(AFTER).orElse(call.get(BEFORE)), x, axis);
            if (before + after == 0) {
                continue;
            }
            if (length == 0 && mode != Mode.CONSTANT) {
                throw Problem.invalid(
                        "Axis %d of the input 'x' is empty, so the mode %s has nothing to repeat.",
                        axis, Names.lower(mode.name()));
            }
            shape = shape.with(axis, before + length + after);
            Node index = x.graph().iota(shape.length(axis)).plus((double) -before);
            sources.put(axis, sourceOf(index, length, mode, Math.max(before, after) >= length));
        }
        if (sources.isEmpty()) {
            return x;
        }
        Node value = call.optionalInput("value").isPresent()
                ? call.fitting("value", shape).as(x.dtype())
                : x.number(0);
        if (x.isEmpty()) {
            return value.broadcastTo(shape);
        }
        Node padded = Lookups.grid(x, sources);
        // Past the ends of a single axis, the lookup gives 0 by itself.
        if (mode == Mode.CONSTANT && (sources.size() > 1 || !value.isConstant(0))) {
            padded = isInside(x, sources).choose(padded, value);
        }
        // Each shifted reader takes an operand more for each padded axis, so a stencil on a plane would not fit one
        // kernel.
        return sources.size() > 1 ? padded.then(new ArrayOp.Store()) : padded;
    }

    private static long width(String name, List<Long> widths, Node x, int axis) {
        if (widths.size() != 1 && widths.size() != x.rank()) {
            throw Problem.invalid(
                    "The parameter '%s' needs one entry, or one for each axis of the shape %s, but has %d.",
                    name, x.shape(), widths.size());
        }
        return Checks.within(name, widths.get(axis % widths.size()), 0, Shape.MAX_ELEMENTS);
    }

    /** {@code index} counts from the first element of x. Only padding that goes round more than once needs a division. */
    private static Node sourceOf(Node index, long length, Mode mode, boolean goesRound) {
        return switch (mode) {
            case CONSTANT -> index;
            case EDGE -> index.clamped(0, length - 1.0);
            case REFLECT -> mirrored(index, 0, Math.max(1, 2 * length - 2), goesRound);
            case SYMMETRIC -> mirrored(index, 1, 2 * length, goesRound);
            case WRAP -> index.remainder(index.number((double) length));
        };
    }

    /** The images of a position p are -p and {@code period - p}, each less {@code gap}. */
    private static Node mirrored(Node index, int gap, long period, boolean goesRound) {
        Node place = goesRound
                ? index.remainder(index.number((double) period))
                : index.apply(Operator.MAXIMUM, index.number(-gap).minus(index));
        return place.apply(
                Operator.MINIMUM, index.number((double) (period - gap)).minus(place));
    }

    /** A negative index is a huge one without its sign. */
    private static Node isInside(Node x, SortedMap<Integer, Node> sources) {
        return sources.entrySet().stream()
                .map(source -> source.getValue()
                        .as(DType.UINT64)
                        .lessThan((double) x.length(source.getKey()))
                        .appendAxes(x.rank() - 1 - source.getKey()))
                .reduce(Node::and)
                .orElseThrow();
    }
}
