package io.warpline.ops.index;

import io.warpline.expand.Lookups;
import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.ops.Call;
import io.warpline.problem.Problem;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.stream.IntStream;

/** {@code x[key] = value}. It is a choice for each element, which fuses, wherever an element can tell by itself what it gets. */
record Assignment(Call call, Subscript subscript, Picks picks) {
    /** The new x. */
    Node result() {
        Shape greatest = picks.greatestShape();
        Node value = ranked(subscript.shapeWith(greatest).rank());
        int last = subscript.place() + greatest.rank() - 1;
        // A value that does not broadcast along the masks' axis says how long that is.
        boolean isCounted = picks.isOpen() && value.length(last) != 1;
        Shape shape = isCounted ? picks.shapeOf(value.length(last)) : greatest;
        Shape target = subscript.shapeWith(shape);
        if (!value.shape().broadcastsTo(target)) {
            throw Problem.invalid(
                    "The input 'value', of shape %s, does not broadcast to what the key selects, of shape %s%s.",
                    call.input("value").shape(),
                    target,
                    picks.isOpen() ? ", where the mask decides the length of axis " + last : "");
        }
        if (subscript.picks().isEmpty()) {
            return subscript.replaced(value);
        }
        picks.check(shape);
        if (isCounted) {
            call.refuseIf(
                    picks.count(shape).equalTo((double) value.length(last)).not(),
                    "The input 'value' has %d entries for the true elements of the mask, which has another number of them.",
                    value.length(last));
        }
        List<Integer> axes =
                IntStream.rangeClosed(subscript.place(), last).boxed().toList();
        if (picks.hasMask() && subscript.picks().size() == 1 && !isCounted) {
            return choose(subscript.picks().getFirst().array(), value.without(axes));
        }
        Node positions = picks.positions(shape);
        if (picks.isOpen()) {
            positions = positions.where(picks.count(shape).greaterThan(positions.indices(-1)), -1);
        }
        if (shape.elementCount() == 1) {
            Shape picked = subscript.pickedShape();
            Node own = call.graph().iota(picked.elementCount()).reshape(picked);
            return choose(own.equalTo(positions.dropLast(positions.rank())), value.without(axes));
        }
        Node updates = Lookups.joined(value.broadcastTo(target), axes, subscript.place());
        return subscript.replaced(Ordering.scatter(subscript.lines(), subscript.place(), positions.flatten(), updates)
                .reshape(subscript.view().shape()));
    }

    /** The value in x's dtype, with first axes of length 1 added or removed to come as near that rank as it can. */
    private Node ranked(int rank) {
        Node value = call.input("value").as(call.input("x").dtype());
        while (value.rank() > rank && value.length(0) == 1) {
            value = value.without(List.of(0));
        }
        return value.withRank(rank);
    }

    /** Puts one value wherever a mask of the picked axes is true. The value has only the other axes. */
    private Node choose(Node mask, Node value) {
        int after = value.rank() - subscript.place();
        for (int axis = 0; axis < mask.rank(); axis++) {
            value = value.expand(subscript.place());
        }
        return subscript.replaced(mask.appendAxes(after).choose(value, subscript.view()));
    }
}
