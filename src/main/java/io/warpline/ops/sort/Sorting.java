package io.warpline.ops.sort;

import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import java.util.List;
import java.util.Optional;

/** Operations that put elements in order. */
public final class Sorting {
    private static final Param<Optional<Long>> AXIS = Param.integer(
                    "axis", "The axis to sort along. With none, x is flattened first.")
            .optional()
            .byDefault("-1");
    private static final Param<Boolean> DESCENDING =
            Param.flag("descending", false, "Whether the largest come first. NaN is last either way.");
    private static final Param<Boolean> STABLE =
            Param.flag("stable", true, "Whether equal elements must keep their order. They do so in any case.");

    public static final List<Operation> OPERATIONS = List.of(
            sorting("sort", "The elements in order along an axis, with NaN last.", Ordering::sort),
            sorting("argsort", "The indices that put the elements in order along an axis.", Ordering::argsort));

    private interface Method {
        Node apply(Node x, int axis, boolean descending);
    }

    private Sorting() {}

    private static Operation sorting(String name, String summary, Method method) {
        return Operation.named(name, summary)
                .example("", "3 6")
                .params(AXIS, DESCENDING, STABLE)
                .result(call -> {
                    Optional<Long> axis = call.get(AXIS);
                    Node x = axis.isEmpty() ? call.input("x").flatten() : call.input("x");
                    return method.apply(x, Checks.axis(axis.orElse(0L), "x", x.shape()), call.get(DESCENDING));
                });
    }
}
