package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.problem.Names;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The norms of {@code numpy.linalg}. All are worked in double precision. */
final class Norms {
    private static final List<String> MATRIX_ORDERS = List.of("fro", "nuc", "1", "-1", "2", "-2", "inf", "-inf");

    private static final Param<Optional<Double>> VECTOR_ORDER = Param.number(
                    "ord", "The power p of the norm, or inf or -inf. 0 counts the elements that are not zero.")
            .optional()
            .byDefault("2");
    private static final Param<String> MATRIX_ORDER = new Param<>(
            "ord",
            "keyword",
            MATRIX_ORDERS,
            "fro",
            "Frobenius, nuclear, or the greatest (negative: least) column sum (1), singular value (2) or row sum (inf).",
            Norms::matrixOrder);

    static final List<Operation> OPERATIONS = List.of(
            Operation.named("vector_norm", "The norm of the elements along some axes.")
                    .params(Reductions.AXES, Reductions.KEEPDIMS, VECTOR_ORDER)
                    .result(call -> {
                        Reduction over = Reductions.over(call, call.get(Reductions.AXES));
                        double order = call.get(VECTOR_ORDER).orElse(2.0);
                        Function<Reduction, Expression> norm = part -> vectorNorm(part, order);
                        over.axes()
                                .forEach(axis -> call.batches()
                                        .folded(
                                                Mergers.twice(over, norm, order == 0 ? Reductions::total : norm),
                                                axis));
                        return finish(call, over, norm.apply(over));
                    }),
            Operation.named(
                            "matrix_norm",
                            "The norm of each matrix. Only the orders nuc, 2 and -2 factorise it, and can fail.")
                    .params(MATRIX_ORDER, Reductions.KEEPDIMS, Operation.ON_ERROR)
                    .batched(2)
                    .lowering(Norms::matrixNorm));

    private Norms() {}

    private static String matrixOrder(String text) {
        String word = Names.lower(text).replace("infinity", "inf").replaceFirst("\\.0$", "");
        return word.equals("none") ? "fro" : Names.match("value of ord", word, MATRIX_ORDERS);
    }

    private static Expression finish(Call call, Reduction over, Expression norm) {
        return over.finish(norm.as(ResultTypes.inexact(over.x().dtype()).realPart()), call.get(Reductions.KEEPDIMS));
    }

    static Expression vectorNorm(Reduction over, double order) {
        Expression x = over.x().wide();
        if (order == 0) {
            return over.sum(x.as(DType.BOOL));
        }
        if (order == 1) {
            return over.sum(x.abs());
        }
        if (order == 2) {
            Expression scale = over.safeScale();
            return Operator.SQRT
                    .of(over.sum(x.scaled(scale).squaredMagnitude()))
                    .over(scale);
        }
        if (order == Double.NEGATIVE_INFINITY) {
            return over.nonEmpty().fold(Reducer.MIN, x.abs());
        }
        View dominant = over.fold(order > 0 ? Reducer.MAX : Reducer.MIN, x.abs());
        if (order == Double.POSITIVE_INFINITY) {
            return dominant;
        }
        // Measured in the dominant element, no term is above 1.
        Expression unit = dominant.where(dominant.isFinite().and(dominant.above(0)), 1);
        View powers = over.sum(Operator.POWER.of(x.abs().over(unit), unit.number(order)));
        return Operator.POWER.of(powers, unit.number(1 / order)).times(unit);
    }

    private static List<Expression> matrixNorm(Call call) {
        PlanBuilder plan = call.plan();
        View x = call.input("x", 2);
        String order = call.get(MATRIX_ORDER);
        List<Integer> rows = List.of(x.rank() - 2);
        List<Integer> columns = List.of(x.rank() - 1);
        Reduction over = new Reduction(plan, x, List.of(x.rank() - 2, x.rank() - 1));
        Reducer choice = order.equals("nuc") ? Reducer.SUM : order.startsWith("-") ? Reducer.MIN : Reducer.MAX;
        if (order.equals("nuc") || order.endsWith("2")) {
            Svd svd = Svd.of(plan, x, ResultTypes.working(x.dtype()), Svd.Vectors.NONE);
            if (choice == Reducer.MIN) {
                over.nonEmpty();
            }
            return List.of(
                    finish(call, over, over.fold(choice, plan.view(svd.values()).expand(-1))),
                    svd.statuses().numbers());
        }
        Expression norm;
        if (order.equals("fro")) {
            norm = vectorNorm(over, 2);
        } else {
            boolean ofColumns = order.endsWith("1");
            if (choice == Reducer.MIN) {
                new Reduction(plan, x, ofColumns ? columns : rows).nonEmpty();
            }
            norm = over.fold(
                    choice,
                    new Reduction(plan, x, ofColumns ? rows : columns)
                            .sum(x.wide().abs()));
        }
        return List.of(
                finish(call, over, norm),
                Statuses.allFine(plan, x.batch().shape()).numbers());
    }
}
