package io.warpline.ops.array;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.ArrayOp.Pad.Mode;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Extends an array past its ends. */
final class Padding {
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
        List<Long> befores = new ArrayList<>();
        for (int axis : x.axes()) {
            long length = x.length(axis);
            long before = width("before", call.get(BEFORE), x, axis);
            long after = width("after", call.get(AFTER).orElse(call.get(BEFORE)), x, axis);
            befores.add(before);
            if (before + after == 0) {
                continue;
            }
            if (length == 0 && mode != Mode.CONSTANT) {
                throw Problem.invalid(
                        "Axis %d of the input 'x' is empty, so the mode %s has nothing to repeat.",
                        axis, Names.lower(mode.name()));
            }
            shape = shape.with(axis, before + length + after);
        }
        if (shape.equals(x.shape())) {
            return x;
        }
        Node value = call.optionalInput("value").isPresent()
                ? call.fitting("value", shape).as(x.dtype())
                : x.number(0);
        if (x.isEmpty()) {
            return value.broadcastTo(shape);
        }
        return x.then(new ArrayOp.Pad(mode, List.copyOf(befores), shape), value);
    }

    private static long width(String name, List<Long> widths, Node x, int axis) {
        if (widths.size() != 1 && widths.size() != x.rank()) {
            throw Problem.invalid(
                    "The parameter '%s' needs one entry, or one for each axis of the shape %s, but has %d.",
                    name, x.shape(), widths.size());
        }
        return Checks.within(name, widths.get(axis % widths.size()), 0, Shape.MAX_ELEMENTS);
    }
}
