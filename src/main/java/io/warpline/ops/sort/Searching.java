package io.warpline.ops.sort;

import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;

/** Operations that look for values among others. */
public final class Searching {
    private enum Side {
        LEFT,
        RIGHT
    }

    private static final Param<Side> SIDE =
            Param.choice("side", Side.LEFT, "Whether a value goes before the entries that equal it, or after them.");
    private static final Param<Boolean> INVERT =
            Param.flag("invert", false, "Whether to mark the elements that are not there.");

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named(
                            "searchsorted",
                            "The index at which each value would go into the list a, which is ascending or is made so by the indices in sorter.")
                    .example("", "6 sorted, 3 4")
                    .inputs("a", "values")
                    .optionalInputs("sorter")
                    .indices("sorter")
                    .takingAnyWholeNumber()
                    .params(SIDE)
                    .result(Searching::searchSorted),
            Operation.named("isin", "Whether each element of a equals any element of b. NaN equals none.")
                    .example("", "3 4, 5")
                    .inputs("a", "b")
                    .takingAnyWholeNumber()
                    .params(INVERT)
                    .result(call -> {
                        Node found = isIn(call.input("a"), call.input("b").flatten());
                        return call.get(INVERT) ? found.not() : found;
                    }),
            Interpolation.OPERATION);

    private Searching() {}

    private static Node searchSorted(Call call) {
        Node table = call.input("a");
        if (table.rank() != 1) {
            throw Problem.invalid("The input 'a' must be a list, of rank 1, but has shape %s.", table.shape());
        }
        Node sorted = call.optionalInput("sorter").isPresent() ? table.lookUp(0, sorterOf(call, table)) : table;
        return Ordering.search(sorted, call.input("values"), call.get(SIDE) == Side.RIGHT);
    }

    private static Node sorterOf(Call call, Node table) {
        Node sorter = call.indices("sorter");
        if (!sorter.shape().equals(table.shape())) {
            throw Problem.invalid(
                    "The input 'sorter' must have the shape of 'a', %s, but has shape %s.",
                    table.shape(), sorter.shape());
        }
        call.refuseIf(
                sorter.lessThan(0).or(sorter.greaterThan(table.length(0) - 1.0)),
                "The input 'sorter' holds an index that is negative, or out of range for a list of length %d.",
                table.length(0));
        return sorter;
    }

    private static Node isIn(Node elements, Node set) {
        DType dtype = elements.dtype().promote(set.dtype());
        if (dtype.isInexact() && !elements.dtype().isInexact() && !set.dtype().isInexact()) {
            // No dtype holds both uint64 and a signed one, but they have the same bits wherever they can be equal.
            Node signed = elements.as(DType.INT64);
            return isIn(signed, set.as(DType.INT64)).and(signed.greaterThan(-1));
        }
        return Ordering.contains(Ordering.sort(set.as(dtype), 0, false), elements);
    }
}
