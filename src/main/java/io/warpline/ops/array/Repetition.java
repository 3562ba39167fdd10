package io.warpline.ops.array;

import io.warpline.expand.Lookups;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.problem.Problem;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Operations that repeat elements or wrap them around. Each element computes where it comes from, so they fuse with their readers. */
public final class Repetition {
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
            Operation.named("roll", "Shifts the elements. Those that pass the end come back at the start.")
                    .example("shift=2 axis=1", "3 5")
                    .params(SHIFT, ROLLED_AXES)
                    .result(Repetition::roll));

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
                Node source = x.graph().iota(x.length(axis)).plus((double) -totals[axis]);
                sources.put(axis, source.lessThan(0).choose(source.plus((double) x.length(axis)), source));
            }
        }
        return Lookups.grid(x, sources).reshape(call.input("x").shape());
    }
}
