package io.warpline.ops.reduce;

import io.warpline.expand.Reduction;
import io.warpline.graph.Node;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** Operations that turn scores into shares of 1. The greatest score is subtracted first, so that no exponential overflows. */
final class Softmax {
    private static final Param<Optional<List<Long>>> AXES = Param.integers(
                    "axis", "The axes along which the shares add up to 1. With none, all of them, batch axes included.")
            .optional();

    static final List<Operation> OPERATIONS = List.of(
            operation("softmax", "exp(x) over its sum, without overflow.", (over, greatest) -> {
                Node terms = over.x().minus(greatest).apply(Operator.EXP);
                return terms.dividedBy(over.fold(Reducer.SUM, terms));
            }),
            operation("log_softmax", "The logarithm of softmax, without underflow.", (over, greatest) -> {
                Node scores = over.x().minus(greatest.where(greatest.isFinite(), 0));
                Node total = over.sum(scores.apply(Operator.EXP));
                return scores.minus(total.apply(Operator.LOG).as(scores.dtype()));
            }));

    private Softmax() {}

    private static Operation operation(String name, String summary, BiFunction<Reduction, Node, Node> lowering) {
        return Operation.named(name, summary)
                .example("axis=1", "3 5")
                .params(AXES)
                .result(call -> {
                    Node x = call.real("x", 0);
                    Reduction over = new Reduction(
                                    x.as(x.dtype().promote(DType.FLOAT32)),
                                    Reductions.over(call, call.get(AXES)).axes())
                            .nonEmpty();
                    return lowering.apply(over, over.fold(Reducer.MAX, over.x()))
                            .as(x.dtype().promote(DType.FLOAT16));
                });
    }
}
