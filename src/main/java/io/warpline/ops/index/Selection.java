package io.warpline.ops.index;

import io.warpline.expand.Lookups;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Optional;

/** Operations that pick elements. */
public final class Selection {
    /** A round of the GPU's tournament sorts twice this many, and so at least halves the field. */
    private static final int MAX_K = 1024;

    private static final Param<Optional<Long>> AXIS = Param.integer(
                    "axis", "The axis to index. With none, x is flattened first.")
            .optional();
    private static final Param<Optional<Long>> ALONG = AXIS.byDefault("-1");
    private static final Param<Long> K = Param.integer("k", "How many to pick, up to " + MAX_K + ".");
    private static final Param<Long> RANKED_AXIS =
            Param.integer("axis", "The axis to pick along.").byDefault("-1");
    private static final Param<Boolean> LARGEST =
            Param.flag("largest", true, "Whether the largest are best, or the smallest.");

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("take", "The same indices from every line along an axis. Negative ones count from the end.")
                    .example("axis=1", "2 5 3, 2 2")
                    .inputs("x", "indices")
                    .indices("indices")
                    .params(AXIS)
                    .result(Selection::take),
            Operation.named(
                            "take_along_axis",
                            "Each line's own indices along an axis. Negative ones count from the end.")
                    .example("", "3 5, 3 2")
                    .inputs("x", "indices")
                    .indices("indices")
                    .params(ALONG)
                    .result(Selection::takeAlong),
            Operation.named(
                            "topk",
                            "The best k along an axis, best first. A tie goes to the lower index, and NaN is the largest.")
                    .example("k=2", "3 6")
                    .params(K, RANKED_AXIS, LARGEST)
                    .outputs("values", "indices")
                    .lowering(Selection::topK));

    private Selection() {}

    private static Node take(Call call) {
        Optional<Long> given = call.get(AXIS);
        Node x =
                given.isEmpty() || call.input("x").rank() == 0 ? call.input("x").flatten() : call.input("x");
        int axis = Checks.axis(given.orElse(0L), "x", x.shape());
        return Lookups.take(x, axis, checked(call, x.length(axis)));
    }

    private static Node takeAlong(Call call) {
        Optional<Long> given = call.get(ALONG);
        Node x = given.isEmpty() ? call.input("x").flatten() : call.input("x");
        int axis = Checks.axis(given.orElse(0L), "x", x.shape());
        Node indices = call.indices("indices");
        if (indices.shape().rank() != x.rank()
                || x.shape().with(axis, 1).broadcast(indices.shape()).isEmpty()) {
            throw Problem.invalid(
                    "The input 'indices', of shape %s, must have the rank of 'x', of shape %s, and broadcast with it along every axis but %d.",
                    indices.shape(), x.shape(), axis);
        }
        return x.lookUp(axis, checked(call, x.length(axis)));
    }

    private static Node checked(Call call, long length) {
        return new Pick("indices", call.indices("indices"), length).checked(call);
    }

    private static List<Node> topK(Call call) {
        Node x = call.real("x", 1);
        int axis = call.axis(call.get(RANKED_AXIS), "x");
        int k = (int) Checks.within("k", call.get(K), 0, Math.min(MAX_K, x.length(axis)));
        Node indices = x.moveAxis(axis, -1)
                .then(new ReduceOp.TopK(k, call.get(LARGEST)))
                .moveAxis(-1, axis);
        return List.of(x.lookUp(axis, indices), indices);
    }
}
