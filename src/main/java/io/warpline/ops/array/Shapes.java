package io.warpline.ops.array;

import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Operations that rearrange elements. */
public final class Shapes {
    private static final Param<List<Long>> SHAPE =
            Param.integers("shape", "The new lengths. One may be -1, for whatever fits.");
    private static final Param<Optional<List<Long>>> ORDER = Param.integers(
                    "axes", "The axes in their new order. With none, reversed.")
            .optional();
    private static final Param<List<Long>> NEW_AXES =
            Param.integers("axis", "Where the new axes lie in the result.").byDefault("0");
    public static final Param<Long> OFFSET = Param.integer(
                    "offset", "Which diagonal: positive above the main one, negative below.")
            .byDefault("0");
    private static final Param<Optional<List<Long>>> MEASURED_AXES = Param.integers(
                    "axis", "The axes whose lengths are multiplied. With none, all of them.")
            .optional();
    private static final Param<Long> SIZE = Param.integer("size", "The length of a window.");
    private static final Param<Long> HOP = Param.integer("hop", "From the start of one window to that of the next.")
            .byDefault("1");
    private static final Param<Optional<List<Long>>> FLIPPED_AXES = Param.integers(
                    "axis", "The axes to reverse. With none, all of them.")
            .optional();
    private static final Param<Optional<List<Long>>> SQUEEZED_AXES = Param.integers(
                    "axis", "The axes to remove. With none, all that have length 1.")
            .optional();
    private static final Param<List<Long>> SOURCE = Param.integers("source", "The axes to move.");
    private static final Param<List<Long>> DESTINATION =
            Param.integers("destination", "Where each of them lies in the result.");
    private static final Param<Optional<List<Long>>> SHIFTED_AXES = Param.integers(
                    "axes", "The axes to shift. With none, all of them, batch axes included.")
            .optional();

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("reshape", "The same elements in row-major order, in another shape.")
                    .example("shape=-1,2", "3 4")
                    .params(SHAPE)
                    .result(Shapes::reshape),
            Operation.named("permute_dims", "Reorders the axes.")
                    .example("axes=2,0,1", "2 3 4")
                    .params(ORDER)
                    .result(Shapes::permute),
            Operation.named("expand_dims", "Adds axes of length 1.")
                    .example("axis=1", "3 4")
                    .params(NEW_AXES)
                    .result(Shapes::expand),
            Operation.named("squeeze", "Removes axes of length 1.")
                    .example("axis=1", "3 1 4")
                    .params(SQUEEZED_AXES)
                    .result(Shapes::squeeze),
            Operation.named("moveaxis", "Moves some axes. The others keep their order.")
                    .example("source=0 destination=-1", "2 3 4")
                    .params(SOURCE, DESTINATION)
                    .result(Shapes::move),
            Operation.named("flip", "Reverses the order of the elements along some axes.")
                    .example("axis=1", "3 4")
                    .params(FLIPPED_AXES)
                    .result(Shapes::flip),
            Operation.named("broadcast_to", "Repeats x along new first axes, and along those of length 1.")
                    .example("shape=2,3,4", "3 1")
                    .params(Creation.SHAPE)
                    .result(call -> call.broadcast("x", call.get(Creation.SHAPE))),
            Operation.named("matrix_transpose", "Swaps the last two axes.")
                    .example("", "2 3 4")
                    .result(call -> call.input("x", 2).transposed()),
            Operation.named("diagonal", "A diagonal of each matrix.")
                    .example("offset=-1", "2 4 3")
                    .params(OFFSET)
                    .result(call -> call.input("x", 2).diagonal(call.get(OFFSET))),
            Operation.named(
                            "size",
                            "The number of elements, or the length of an axis, as an int64. It reads no element.")
                    .example("axis=1", "2 3")
                    .measuring("x")
                    .params(MEASURED_AXES)
                    .result(call -> {
                        Node measured = call.input("x").select(call.axesOrAll(call.get(MEASURED_AXES), "x"));
                        return call.graph()
                                .constant(DType.INT64, (double) measured.shape().elementCount());
                    }),
            Operation.named(
                            "frame",
                            "Turns the last axis into two: whole, possibly overlapping windows, and their samples.")
                    .example("size=4 hop=2", "2 11")
                    .params(SIZE, HOP)
                    .result(Shapes::frame),
            Operation.named("fftshift", "Moves the zero frequency to the middle.")
                    .example("", "3 4")
                    .params(SHIFTED_AXES)
                    .result(call -> shift(call, 1)),
            Operation.named("ifftshift", "Undoes fftshift.")
                    .example("", "3 4")
                    .params(SHIFTED_AXES)
                    .result(call -> shift(call, -1)));

    private Shapes() {}

    private static Node reshape(Call call) {
        Node x = call.input("x");
        List<Long> given = new ArrayList<>(call.get(SHAPE));
        long count = x.shape().elementCount();
        long known = Shape.of(given.stream()
                        .mapToLong(length -> length == -1 ? 1 : length)
                        .toArray())
                .elementCount();
        int unknowns = Collections.frequency(given, -1L);
        if (unknowns == 0 ? known != count : unknowns > 1 || known == 0 || count % known != 0) {
            throw Problem.invalid(
                    "The input 'x', of shape %s, cannot take the shape %s. The numbers of elements must be equal, and at most one length -1.",
                    x.shape(), given);
        }
        Shape shape = Shape.of(given.stream()
                .mapToLong(length -> length == -1 ? count / known : length)
                .toArray());
        return x.reshape(shape);
    }

    private static Node permute(Call call) {
        Node x = call.input("x");
        List<Integer> order = call.axesOrAll(call.get(ORDER), "x");
        if (order.size() != x.rank()) {
            throw Problem.invalid(
                    "The parameter 'axes' must list every axis of the input 'x', of shape %s, but has %d.",
                    x.shape(), order.size());
        }
        return x.select(call.get(ORDER).isEmpty() ? order.reversed() : order);
    }

    private static Node expand(Call call) {
        Node x = call.input("x");
        int rank = x.rank() + call.get(NEW_AXES).size();
        Set<Integer> positions = new TreeSet<>();
        for (long axis : call.get(NEW_AXES)) {
            if (!positions.add(Math.floorMod(Checks.within("axis", axis, -rank, rank - 1L), rank))) {
                throw Problem.invalid("The parameter 'axis' names axis %d twice.", Math.floorMod(axis, rank));
            }
        }
        for (int position : positions) {
            x = x.expand(position);
        }
        return x;
    }

    private static Node squeeze(Call call) {
        Node x = call.input("x");
        List<Integer> named = call.axesOrAll(call.get(SQUEEZED_AXES), "x");
        List<Integer> axes = named.stream().filter(axis -> x.length(axis) == 1).toList();
        if (call.get(SQUEEZED_AXES).isPresent() && !axes.equals(named)) {
            throw Problem.invalid(
                    "Only axes of length 1 can be removed, but 'axis' names %s of the input 'x', of shape %s.",
                    named, x.shape());
        }
        return x.without(axes);
    }

    private static Node move(Call call) {
        Node x = call.input("x");
        List<Integer> sources = call.distinctAxes(call.get(SOURCE), "x");
        List<Integer> destinations = call.distinctAxes(call.get(DESTINATION), "x");
        if (sources.size() != destinations.size()) {
            throw Problem.invalid(
                    "The parameter 'source' has %d entries, but 'destination' has %d. They must be equal.",
                    sources.size(), destinations.size());
        }
        List<Integer> order = new ArrayList<>(x.axesBut(sources));
        destinations.stream().sorted().forEach(place -> order.add(place, sources.get(destinations.indexOf(place))));
        return x.select(order);
    }

    private static Node flip(Call call) {
        Node x = call.input("x");
        for (int axis : call.axesOrAll(call.get(FLIPPED_AXES), "x")) {
            x = x.flip(axis);
        }
        return x;
    }

    private static Node frame(Call call) {
        Node x = call.input("x", 1);
        long size = Checks.within("size", call.get(SIZE), 1, Shape.MAX_ELEMENTS);
        long hop = Checks.within("hop", call.get(HOP), 1, Shape.MAX_ELEMENTS);
        long windows = x.length(-1) < size ? 0 : (x.length(-1) - size) / hop + 1;
        return x.windows(windows, size, hop);
    }

    /** An axis that is named twice shifts twice, as in NumPy. */
    private static Node shift(Call call, int direction) {
        Node x = call.input("x");
        Optional<List<Integer>> named = call.get(SHIFTED_AXES)
                .map(axes -> axes.stream().map(axis -> call.axis(axis, "x")).toList());

        for (int axis = 0; axis < x.rank() && !x.isEmpty(); axis++) {
            long length = x.length(axis);
            long times = named.isEmpty() ? 1 : Collections.frequency(named.get(), axis);
            long shift = Math.floorMod(direction * times * (length / 2), length);
            if (shift != 0) {
                x = x.slice(axis, length - shift, shift).concat(axis, x.slice(axis, 0, length - shift));
            }
        }
        return x;
    }
}
