package io.warpline.ops;

import io.warpline.plan.Axis;
import io.warpline.plan.Expression;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Operations that pick elements. */
final class Selection {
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

    static final List<Operation> OPERATIONS = List.of(
            Operation.named("take", "The same indices from every line along an axis. Negative ones count from the end.")
                    .inputs("x", "indices")
                    .indices("indices")
                    .params(AXIS)
                    .result(Selection::take),
            Operation.named(
                            "take_along_axis",
                            "Each line's own indices along an axis. Negative ones count from the end.")
                    .inputs("x", "indices")
                    .indices("indices")
                    .params(ALONG)
                    .result(Selection::takeAlong),
            Operation.named(
                            "topk",
                            "The best k along an axis, best first. A tie goes to the lower index, and NaN is the largest.")
                    .params(K, RANKED_AXIS, LARGEST)
                    .outputs("values", "indices")
                    .lowering(Selection::topK));

    private Selection() {}

    private static Expression take(Call call) {
        PlanBuilder plan = call.plan();
        Optional<Long> given = call.get(AXIS);
        View x = given.isEmpty() || call.input("x").rank() == 0 ? plan.flatten(call.input("x")) : call.input("x");
        int axis = Checks.axis(given.orElse(0L), "x", x.shape());
        View indices = plan.view(call.indices("indices"));
        int indexRank = indices.rank();
        call.batches()
                .ofInput(
                        0,
                        other -> given.isEmpty() || other == axis
                                ? Batches.NONE
                                : other < axis ? other : other + indexRank - 1);
        call.batches().ofInput(1, own -> axis + own);
        View start = x.replace(axis, Collections.nCopies(indices.rank(), new Axis(1, 0)));
        for (int later = axis + 1; later < x.rank(); later++) {
            indices = indices.expand(-1);
        }
        return new Expression.Lookup(start, x.axis(axis), checked(plan, indices, x.length(axis)));
    }

    private static Expression takeAlong(Call call) {
        PlanBuilder plan = call.plan();
        Optional<Long> given = call.get(ALONG);
        View x = given.isEmpty() ? plan.flatten(call.input("x")) : call.input("x");
        int axis = Checks.axis(given.orElse(0L), "x", x.shape());
        Expression indices = call.indices("indices");
        if (indices.shape().rank() != x.rank()
                || x.shape().with(axis, 1).broadcast(indices.shape()).isEmpty()) {
            throw Problem.invalid(
                    "The input 'indices', of shape %s, must have the rank of 'x', of shape %s, and broadcast with it along every axis but %d.",
                    indices.shape(), x.shape(), axis);
        }
        if (given.isPresent()) {
            call.batches().allBut(List.of(axis));
        }
        call.batches().independent(axis, Batches.NONE, axis);
        return x.lookUp(axis, checked(plan, indices, x.length(axis)));
    }

    /** The indices, counted from the front. */
    private static Expression checked(PlanBuilder plan, Expression indices, long length) {
        plan.refuseIf(
                indices.below((double) -length).or(indices.above(length - 1.0)),
                "The input 'indices' holds an index that is out of range for an axis of length %d.",
                length);
        return indices.below(0).choose(indices.plus((double) length), indices);
    }

    private static List<Expression> topK(Call call) {
        View x = call.real("x", 1);
        int axis = call.axis(call.get(RANKED_AXIS), "x");
        int k = (int) Checks.within("k", call.get(K), 0, Math.min(MAX_K, x.length(axis)));
        call.batches().allBut(List.of(axis));
        View lines = x.moveAxis(axis, -1);
        View positions = call.plan().allocate(DType.INT64, lines.shape().with(-1, k));
        call.plan().add(new Primitive.TopK(lines, k, call.get(LARGEST), positions.value()), positions);
        View indices = positions.moveAxis(-1, axis);
        return List.of(x.lookUp(axis, indices), indices);
    }
}
