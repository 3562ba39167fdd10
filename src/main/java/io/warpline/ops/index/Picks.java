package io.warpline.ops.index;

import io.warpline.expand.Lookups;
import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.ops.Call;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.List;

/**
 * The arrays of a key, which broadcast together. A mask stands for the list of its true positions, so with a mask the data decides how long
 * the last of their axes is.
 */
final class Picks {
    private final Call call;
    private final List<Pick> all;
    private final List<Pick> masks;

    /** What the arrays of indices broadcast to. Beside a mask it has an axis. */
    private final Shape ofIndices;

    Picks(Call call, List<Pick> all) {
        this.call = call;
        this.all = all;
        this.masks = all.stream().filter(Pick::isMask).toList();
        Shape joint = masks.isEmpty() ? Shape.of() : Shape.of(1);
        for (Pick pick : all) {
            Shape before = joint;
            Shape own = pick.isMask() ? Shape.of() : pick.array().shape();
            joint = before.broadcast(own)
                    .orElseThrow(() -> Problem.invalid(
                            "The indices '%s', of shape %s, do not broadcast with those before them in the key, of shape %s.",
                            pick.input(), own, before));
        }
        this.ofIndices = joint;
    }

    boolean hasMask() {
        return !masks.isEmpty();
    }

    /** Whether only the masks say how long the last axis is. */
    boolean isOpen() {
        return hasMask() && ofIndices.length(-1) == 1;
    }

    /** What they broadcast to, with room for all that the masks could pick. */
    Shape greatestShape() {
        return isOpen() ? shapeOf(masks.stream().mapToLong(Pick::length).max().orElseThrow()) : ofIndices;
    }

    /** What they broadcast to, if the masks pick so many. */
    Shape shapeOf(long count) {
        return ofIndices.with(-1, count);
    }

    /**
     * The positions among all the picked axes together, in row-major order. Past the {@linkplain #count count} they mean nothing.
     *
     * @param shape what the arrays broadcast to, with as much room for the masks as is wanted
     */
    Node positions(Shape shape) {
        List<Node> indices = new ArrayList<>();
        for (Pick pick : all) {
            indices.add(pick.isMask() ? positionsOf(pick, shape.length(-1)) : pick.fromFront());
        }
        Shape lengths = Shape.of(all.stream().mapToLong(Pick::length).toArray());
        return Lookups.flatIndex(indices, lengths).broadcastTo(shape);
    }

    /** The length of the last axis, where there is a mask. {@code shape} is as for {@link #positions}. */
    Node count(Shape shape) {
        if (!isOpen()) {
            return call.graph().constant(DType.INT64, (double) ofIndices.length(-1));
        }
        return masks.stream()
                .map(mask -> compacted(mask, shape.length(-1)).count())
                .reduce((first, second) -> first.equalTo(1).choose(second, first))
                .orElseThrow();
    }

    /** Refuses the job if an index is out of range, or the masks do not broadcast. As in NumPy, indices that pick nothing may be anything. */
    void check(Shape shape) {
        for (Pick pick : all) {
            if (pick.isMask() && mayRepeat()) {
                Node own = compacted(pick, shape.length(-1)).count();
                call.refuseIf(
                        own.notEqualTo(count(shape)).and(own.equalTo(1).not()),
                        "The number of true elements in the mask '%s' does not broadcast with the key's other arrays.",
                        pick.input());
            } else if (!pick.isMask() && pick.array().rank() == 0) {
                pick.refuseIf(call, pick.isOutOfRange());
            } else if (!pick.isMask() && ofIndices.elementCount() > 0) {
                pick.refuseIf(
                        call, isOpen() ? pick.isOutOfRange().and(count(shape).greaterThan(0)) : pick.isOutOfRange());
            }
        }
    }

    /** Whether a mask with one true element could be broadcast. */
    private boolean mayRepeat() {
        return masks.size() > 1 || !isOpen();
    }

    private Node positionsOf(Pick mask, long room) {
        Ordering.Compacted found = compacted(mask, room);
        return mayRepeat() && room > 1
                ? found.count().equalTo(1).choose(found.positions().slice(0, 0, 1), found.positions())
                : found.positions();
    }

    private static Ordering.Compacted compacted(Pick mask, long room) {
        return Ordering.compact(mask.array().flatten(), room);
    }
}
