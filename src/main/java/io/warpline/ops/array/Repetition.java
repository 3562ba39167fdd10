package io.warpline.ops.array;

import io.warpline.expand.Lookups;
import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.graph.ReduceOp;
import io.warpline.graph.Rolls;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Counted;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.plan.Reducer;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Operations that repeat elements or wrap them around. Each element computes where it comes from, so they fuse with their readers. */
public final class Repetition {
    /** Without {@code max_size}, a result may grow to this many times its input, or to so many elements. */
    private static final long DEFAULT_GROWTH = 16;

    private static final long DEFAULT_ELEMENTS = 1 << 18;

    private static final Param<Optional<Long>> REPEATS = Param.integer(
                    "repeats", "How often every element is repeated, where there is no input counts.")
            .optional();
    private static final Param<Optional<Long>> REPEATED_AXIS = Param.integer(
                    "axis", "The axis to repeat along. With none, x is flattened first.")
            .optional();
    private static final Param<Optional<Long>> MAX_SIZE = Param.integer(
                    "max_size",
                    "The most that the counts may add up to. Without size, the job takes memory for that length. With none, "
                            + DEFAULT_GROWTH + " times the axis, or more while the result has up to " + DEFAULT_ELEMENTS
                            + " elements.")
            .optional();
    private static final Param<List<Long>> REPETITIONS = Param.integers(
            "repetitions", "How often to repeat along each axis. The last entry goes with the last axis.");
    private static final Param<List<Long>> SHIFT =
            Param.integers("shift", "By how many places the elements move up: one number, or one for each axis.");
    private static final Param<Optional<List<Long>>> ROLLED_AXES = Param.integers(
                    "axis", "The axes to roll along. With none, x is rolled as if it were flat.")
            .optional();

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("tile", "Repeats the whole of x along each axis.")
                    .example("repetitions=2,1,3", "4 3")
                    .params(REPETITIONS)
                    .result(Repetition::tile),
            Operation.named("repeat", "Repeats each element in its place: all equally often, or each by its own count.")
                    .example("repeats=2 axis=1", "3 4")
                    .optionalInputs("counts")
                    .indices("counts")
                    .params(REPEATS, REPEATED_AXIS, MAX_SIZE)
                    .counted(Repetition::repeat),
            Operation.named("roll", "Shifts the elements. Those that pass the end come back at the start.")
                    .example("shift=2 axis=1", "3 5")
                    .params(SHIFT, ROLLED_AXES)
                    .result(Repetition::roll),
            Padding.OPERATION);

    private Repetition() {}

    private static Node tile(Call call) {
        List<Long> repetitions = call.get(REPETITIONS);
        Node x = call.input("x").withRank(Math.max(call.input("x").rank(), repetitions.size()));
        Shape shape = x.shape();
        SortedMap<Integer, Node> sources = new TreeMap<>();
        int axis = x.rank() - repetitions.size();
        for (long times : repetitions) {
            long length = x.length(axis);
            shape = shape.with(axis, product(length, Checks.within("repetitions", times, 0, Shape.MAX_ELEMENTS)));
            if (length > 1 && times != 1) {
                Node index = x.graph().iota(shape.length(axis));
                sources.put(axis, index.remainder(index.number((double) length)));
            }
            axis++;
        }
        return Lookups.grid(x, sources).broadcastTo(shape);
    }

    private static Counted repeat(Call call) {
        Optional<Long> given = call.get(REPEATED_AXIS);
        Node x =
                given.isEmpty() || call.input("x").rank() == 0 ? call.input("x").flatten() : call.input("x");
        int axis = Checks.axis(given.orElse(0L), "x", x.shape());
        if (call.get(REPEATS).isPresent() == call.optionalInput("counts").isPresent()) {
            throw Problem.invalid("Pass either the parameter 'repeats' or the input 'counts'.");
        }
        if (call.get(REPEATS).isEmpty()) {
            return byCounts(call, x, axis);
        }
        long times = Checks.within("repeats", call.get(REPEATS).get(), 0, Shape.MAX_ELEMENTS);
        Node index = call.graph().iota(product(x.length(axis), times));
        return Counted.none()
                .whole(
                        x.length(axis) == 1 || times == 1
                                ? x.broadcastTo(x.shape().with(axis, index.length(0)))
                                : Lookups.take(x, axis, index.floorDividedBy(index.number((double) times))));
    }

    /** Each position of the result searches the running totals of the counts for its source. */
    private static Counted byCounts(Call call, Node x, int axis) {
        long length = x.length(axis);
        Node given = call.indices("counts");
        if (given.rank() > 1 || (given.shape().elementCount() != 1 && given.length(0) != length)) {
            throw Problem.invalid(
                    "The input 'counts' must have one entry, or one for each of the axis's %d positions, but has shape %s.",
                    length, given.shape());
        }
        Node counts = given.broadcastTo(Shape.of(length));
        call.refuseIf(counts.lessThan(0), "The input 'counts' holds a negative number.");
        long lines = Math.max(1, x.shape().with(axis, 1).elementCount());
        long most = call.get(MAX_SIZE)
                .map(size -> Checks.within("max_size", size, 0, Shape.MAX_ELEMENTS))
                .orElse(
                        call.size().isPresent()
                                ? Shape.MAX_ELEMENTS
                                : Math.max(DEFAULT_GROWTH * length, DEFAULT_ELEMENTS / lines));
        Node ends = counts.then(new ReduceOp.Scan(Reducer.SUM, 0, DType.INT64));
        // Totals of counts that are each within the bound pass it before they can wrap around.
        call.refuseIf(
                counts.greaterThan((double) most).or(ends.greaterThan((double) most)),
                "The input 'counts' adds up to more than %d. Raise the parameter 'max_size', or pass 'size'.",
                most);
        Node sources = Ordering.search(ends, call.graph().iota(call.size().orElse(most)), true);
        return Counted.by(length == 0 ? ends.number(0) : ends.slice(0, length - 1, 1))
                .padded(Lookups.take(x, axis, sources), axis);
    }

    private static long product(long length, long times) {
        return Shape.of(length, times).elementCount();
    }

    /** An axis that is named twice shifts twice, as in NumPy. */
    private static Node roll(Call call) {
        Node x = call.get(ROLLED_AXES).isEmpty() ? call.input("x").flatten() : call.input("x");
        List<Long> axes = call.get(ROLLED_AXES).orElse(List.of(0L));
        List<Long> shifts = call.get(SHIFT);
        if (axes.size() != shifts.size() && axes.size() != 1 && shifts.size() != 1) {
            throw Problem.invalid(
                    "The parameter 'shift' has %d entries, but 'axis' has %d. They must be equal, or one of them 1.",
                    shifts.size(), axes.size());
        }
        long[] totals = new long[x.rank()];
        for (int entry = 0; entry < (axes.size() == 1 ? shifts.size() : axes.size()); entry++) {
            int axis = Checks.axis(axes.get(entry % axes.size()), "x", x.shape());
            long length = Math.max(1, x.length(axis));
            totals[axis] = (totals[axis] + Math.floorMod(shifts.get(entry % shifts.size()), length)) % length;
        }
        SortedMap<Integer, Node> sources = new TreeMap<>();
        for (int axis : x.axes()) {
            if (totals[axis] != 0) {
                sources.put(axis, Rolls.sources(x.graph(), x.length(axis), totals[axis]));
            }
        }
        return Lookups.grid(x, sources).reshape(call.input("x").shape());
    }
}
