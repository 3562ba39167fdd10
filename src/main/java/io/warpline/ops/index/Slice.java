package io.warpline.ops.index;

import io.warpline.graph.Node;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** {@code count} positions of an axis, from {@code start} and {@code step} apart, which may be backwards. */
record Slice(long start, long count, long step) {
    static Slice whole(long length) {
        return new Slice(0, length, 1);
    }

    /** What Python's {@code start:stop:step} picks from an axis of that length. */
    static Slice of(Optional<Long> start, Optional<Long> stop, Optional<Long> step, long length) {
        long stride = Math.clamp(step.orElse(1L), -Shape.MAX_ELEMENTS, Shape.MAX_ELEMENTS);
        if (stride == 0) {
            throw Problem.invalid("The 'step' of a slice cannot be 0.");
        }
        long least = stride > 0 ? 0 : -1;
        long most = least + length;
        UnaryOperator<Long> clipped = index -> Math.clamp(index < 0 ? index + length : index, least, most);
        long first = start.map(clipped).orElse(stride > 0 ? least : most);
        long end = stop.map(clipped).orElse(stride > 0 ? most : least);
        long count = Math.max(0, Math.ceilDiv(end - first, stride));
        return new Slice(count == 0 ? 0 : first, count, count > 1 ? stride : 1);
    }

    Node from(Node x, int axis) {
        return x.slice(axis, start, count, step);
    }

    /** Whether each of these int64 indices of the axis is picked. */
    Node holds(Node indices) {
        if (count == 1) {
            return indices.equalTo((double) start);
        }
        // As an unsigned number, a distance before the start is too large.
        Node distance = distanceOf(indices);
        Node isWithin = distance.as(DType.UINT64).lessThan((double) (count * Math.abs(step)));
        return Math.abs(step) == 1
                ? isWithin
                : isWithin.and(distance.remainder(distance.number((double) Math.abs(step)))
                        .equalTo(0));
    }

    /** Where in the slice each index lies, if it is picked. */
    Node placeOf(Node indices) {
        Node distance = distanceOf(indices);
        return Math.abs(step) == 1 ? distance : distance.floorDividedBy(distance.number((double) Math.abs(step)));
    }

    private Node distanceOf(Node indices) {
        Node origin = indices.number((double) start);
        return step < 0 ? origin.minus(indices) : start == 0 ? indices : indices.minus(origin);
    }
}
