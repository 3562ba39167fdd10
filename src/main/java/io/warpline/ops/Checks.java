package io.warpline.ops;

import io.warpline.graph.Node;
import io.warpline.problem.Problem;
import io.warpline.tensor.Shape;

/** Validation that several operations share. */
public final class Checks {
    private Checks() {}

    /** An axis of an input, counted from the front. */
    public static int axis(long axis, String input, Shape shape) {
        if (axis < -shape.rank() || axis >= shape.rank()) {
            throw Problem.invalid("The axis %d is out of range for the input '%s', of shape %s.", axis, input, shape);
        }
        return Math.floorMod(axis, shape.rank());
    }

    /** The shape that the batch axes of two inputs broadcast to. */
    public static Shape batchOf(String first, Shape left, String second, Shape right) {
        return left.broadcast(right)
                .orElseThrow(() -> Problem.invalid(
                        "The batch axes of '%s', %s, and of '%s', %s, do not broadcast. Each pair of lengths must be equal, or one of them 1.",
                        first, left, second, right));
    }

    /** Whether each of a list of int64 offsets is less than the one before it, or lies outside 0 to {@code end}. */
    public static Node badOffsets(Node offsets, long end) {
        // Before the first offset, a lookup finds 0.
        Node previous = offsets.lookUp(0, offsets.indices(0).plus(-1));
        return previous.greaterThan(offsets).or(offsets.greaterThan((double) end));
    }

    public static long within(String param, long value, long least, long most) {
        if (value < least || value > most) {
            throw Problem.invalid("The parameter '%s' must be from %d to %d, but is %d.", param, least, most, value);
        }
        return value;
    }
}
