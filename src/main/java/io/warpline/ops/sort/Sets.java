package io.warpline.ops.sort;

import io.warpline.expand.Runs;
import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.ops.Call;
import io.warpline.ops.Counted;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.ArrayUtils;

/** The different values of a tensor, and the places of those that are not zero. */
public final class Sets {
    private static final Param<Optional<Long>> AXIS =
            Param.integer("axis", "Gives only this axis's row, as a list.").optional();

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("nonzero", "The indices of the elements that are not zero, with a row for each axis of x.")
                    .example("", "3 4 int32 0..1")
                    .params(AXIS)
                    .counted(Sets::nonzero),
            unique("unique_values", "The different elements, in rising order. No NaN equals another.")
                    .counted(call -> values(runsOf(call))),
            unique("unique_counts", "The different elements, and how often each occurs.")
                    .outputs("values", "counts")
                    .counted(call -> {
                        Runs runs = runsOf(call);
                        return values(runs).padded(runs.lengths(), 0);
                    }),
            unique("unique_inverse", "The different elements, and for each element of x its place among them.")
                    .outputs("values", "inverse_indices")
                    .counted(call -> {
                        Ordering.Sorted sorted = Ordering.sorted(call.input("x").flatten());
                        Runs runs = new Runs(sorted.elements(), roomOf(call));
                        return values(runs).whole(inverse(call, runs, sorted.order()));
                    }),
            unique(
                            "unique_all",
                            "The different elements, the flat index at which each first occurs, the place of each element of x among them, and how often each occurs.")
                    .outputs("values", "indices", "inverse_indices", "counts")
                    .counted(call -> {
                        Ordering.Sorted sorted = Ordering.sorted(call.input("x").flatten());
                        Runs runs = new Runs(sorted.elements(), roomOf(call));
                        // The sort is stable, so a run starts with the first occurrence.
                        return values(runs)
                                .padded(sorted.order().lookUp(0, runs.firsts()), 0)
                                .whole(inverse(call, runs, sorted.order()))
                                .padded(runs.lengths(), 0);
                    }));

    private Sets() {}

    private static Operation.Declaration unique(String name, String summary) {
        return Operation.named(name, summary).example("", "3 4 0..5");
    }

    private static Runs runsOf(Call call) {
        return new Runs(Ordering.sort(call.input("x").flatten(), 0, false), roomOf(call));
    }

    private static Counted values(Runs runs) {
        return Counted.by(runs.count()).padded(runs.values(), 0);
    }

    private static Node inverse(Call call, Runs runs, Node order) {
        Node numbers = runs.numbers();
        return Ordering.scatterDistinct(numbers.number(0).broadcastTo(numbers.shape()), 0, order, numbers)
                .reshape(call.input("x").shape());
    }

    private static long roomOf(Call call) {
        long count = call.input("x").shape().elementCount();
        return Math.min(count, call.size().orElse(count));
    }

    private static Counted nonzero(Call call) {
        Node x = call.input("x", 1);
        Ordering.Compacted found = Ordering.compact(x.flatten(), roomOf(call));
        Counted counted = Counted.by(found.count());
        if (call.get(AXIS).isPresent()) {
            return counted.padded(
                    indicesAlong(x.shape(), call.axis(call.get(AXIS).get(), "x"), found.positions()), 0);
        }
        Node[] rows = x.axes().stream()
                .map(axis -> indicesAlong(x.shape(), axis, found.positions()).expand(0))
                .toArray(Node[]::new);
        return counted.padded(rows[0].concat(0, ArrayUtils.remove(rows, 0)), 1);
    }

    /** Of positions in row-major order. Dividing is far quicker in 32 bits. */
    private static Node indicesAlong(Shape shape, int axis, Node positions) {
        if (shape.length(axis) == shape.elementCount() || shape.elementCount() == 0) {
            return positions;
        }
        long stride =
                shape.elementCount() / shape.dropLast(shape.rank() - axis - 1).elementCount();
        Node flat = positions.as(shape.elementCount() < 1L << Integer.SIZE ? DType.UINT32 : DType.INT64);
        Node steps = stride == 1 ? flat : flat.floorDividedBy(flat.number((double) stride));
        return (axis == 0 ? steps : steps.remainder(flat.number((double) shape.length(axis)))).as(DType.INT64);
    }
}
