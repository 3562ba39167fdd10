package io.warpline.ops.reduce;

import io.warpline.expand.Reduction;
import io.warpline.expand.Statuses;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.ops.linalg.Svd;
import io.warpline.plan.Reducer;
import io.warpline.problem.Names;
import java.util.List;
import java.util.Optional;

/** The norms of {@code numpy.linalg}. All are worked in double precision. */
public final class Norms {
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

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("vector_norm", "The norm of the elements along some axes.")
                    .example("axis=1", "3 5")
                    .params(Reductions.AXES, Reductions.KEEPDIMS, VECTOR_ORDER)
                    .result(call -> {
                        Reduction over = Reductions.over(call, call.get(Reductions.AXES));
                        double order = call.get(VECTOR_ORDER).orElse(2.0);
                        return finish(
                                call, over, (order == Double.NEGATIVE_INFINITY ? over.nonEmpty() : over).norm(order));
                    }),
            Operation.named(
                            "matrix_norm",
                            "The norm of each matrix. Only the orders nuc, 2 and -2 factorise it, and can fail.")
                    .example("ord=-1", "2 3 4")
                    .params(MATRIX_ORDER, Reductions.KEEPDIMS, Operation.ON_ERROR)
                    .lowering(Norms::matrixNorm));

    private Norms() {}

    private static String matrixOrder(String text) {
        String word = Names.lower(text).replace("infinity", "inf").replaceFirst("\\.0$", "");
        return word.equals("none") ? "fro" : Names.match("value of ord", word, MATRIX_ORDERS);
    }

    private static Node finish(Call call, Reduction over, Node norm) {
        return Reductions.finish(
                call, over, norm.as(ResultTypes.inexact(over.x().dtype()).realPart()));
    }

    private static List<Node> matrixNorm(Call call) {
        Node x = call.input("x", 2);
        String order = call.get(MATRIX_ORDER);
        List<Integer> rows = List.of(x.rank() - 2);
        List<Integer> columns = List.of(x.rank() - 1);
        Reduction over = new Reduction(x, List.of(x.rank() - 2, x.rank() - 1));
        Reducer choice = order.equals("nuc") ? Reducer.SUM : order.startsWith("-") ? Reducer.MIN : Reducer.MAX;
        if (order.equals("nuc") || order.endsWith("2")) {
            Svd svd = Svd.of(x, Svd.Vectors.NONE);
            if (choice == Reducer.MIN) {
                over.nonEmpty();
            }
            return List.of(
                    finish(call, over, over.fold(choice, svd.values().expand(-1))),
                    svd.statuses().numbers());
        }
        Node norm;
        if (order.equals("fro")) {
            norm = over.norm(2);
        } else {
            boolean ofColumns = order.endsWith("1");
            if (choice == Reducer.MIN) {
                new Reduction(x, ofColumns ? columns : rows).nonEmpty();
            }
            norm = over.fold(
                    choice,
                    new Reduction(x, ofColumns ? rows : columns).sum(x.wide().abs()));
        }
        return List.of(finish(call, over, norm), Statuses.allFine(x, 2).numbers());
    }
}
