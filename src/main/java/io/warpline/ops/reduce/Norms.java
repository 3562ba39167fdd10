package io.warpline.ops.reduce;

import io.warpline.expand.Reduction;
import io.warpline.expand.Statuses;
import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.ops.linalg.Solvers;
import io.warpline.ops.linalg.Svd;
import io.warpline.plan.Reducer;
import io.warpline.problem.Names;
import io.warpline.tensor.DType;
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
            text -> matrixOrder("ord", text, "fro"));
    private static final Param<String> CONDITION_ORDER = new Param<>(
            "p",
            "keyword",
            MATRIX_ORDERS,
            "2",
            "The order of the norm, as in matrix_norm. All but 2 and -2 need square matrices.",
            text -> matrixOrder("p", text, "2"));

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
                    .lowering(Norms::matrixNorm),
            Operation.named(
                            "cond",
                            "The condition number: the norm of each matrix times that of its inverse, or infinity if it is singular.")
                    .example("", "2 3 3")
                    .params(CONDITION_ORDER, Operation.ON_ERROR)
                    .lowering(Norms::condition));

    /** A norm of each matrix, with two axes of length 1 in the matrix's place. */
    private record Measured(Node values, Statuses statuses) {}

    private Norms() {}

    private static String matrixOrder(String param, String text, String ifNone) {
        String word = Names.lower(text).replace("infinity", "inf").replaceFirst("\\.0$", "");
        return word.equals("none") ? ifNone : Names.match("value of " + param, word, MATRIX_ORDERS);
    }

    private static Node finish(Call call, Reduction over, Node norm) {
        return Reductions.finish(
                call, over, norm.as(ResultTypes.inexact(over.x().dtype()).realPart()));
    }

    private static List<Node> matrixNorm(Call call) {
        Node x = call.input("x", 2);
        Measured norm = measure(x, call.get(MATRIX_ORDER));
        return List.of(
                finish(call, matricesOf(x), norm.values()), norm.statuses().numbers());
    }

    private static Reduction matricesOf(Node x) {
        return new Reduction(x, List.of(x.rank() - 2, x.rank() - 1));
    }

    private static Measured measure(Node x, String order) {
        List<Integer> rows = List.of(x.rank() - 2);
        List<Integer> columns = List.of(x.rank() - 1);
        Reduction over = matricesOf(x);
        Reducer choice = order.equals("nuc") ? Reducer.SUM : order.startsWith("-") ? Reducer.MIN : Reducer.MAX;
        if (order.equals("nuc") || order.endsWith("2")) {
            Svd svd = Svd.of(x, Svd.Vectors.NONE);
            if (choice == Reducer.MIN) {
                over.nonEmpty();
            }
            return new Measured(over.fold(choice, svd.values().expand(-1)), svd.statuses());
        }
        if (order.equals("fro")) {
            return new Measured(over.norm(2), Statuses.allFine(x, 2));
        }
        boolean ofColumns = order.endsWith("1");
        if (choice == Reducer.MIN) {
            new Reduction(x, ofColumns ? columns : rows).nonEmpty();
        }
        Node sums = new Reduction(x, ofColumns ? rows : columns).sum(x.wide().abs());
        return new Measured(over.fold(choice, sums), Statuses.allFine(x, 2));
    }

    private static List<Node> condition(Call call) {
        String order = call.get(CONDITION_ORDER);
        Node x = order.endsWith("2") ? call.input("x", 2) : call.square("x");
        // The ratio does not depend on the scale, but the norm of the matrix or of its inverse could overflow.
        Node scaled = x.wide().dividedByTwoTo(matricesOf(x).nonEmpty().safeShift(DType.FLOAT64));
        Measured norm = measure(scaled, order);
        Node ratio = order.endsWith("2")
                ? norm.values()
                        .dividedBy(
                                measure(scaled, order.equals("2") ? "-2" : "2").values())
                : norm.values()
                        .times(measure(Solvers.invert(scaled).getFirst(), order).values());
        // A singular matrix has led to NaN. As in NumPy, that stays only if the matrix holds one.
        Node isSingular =
                ratio.isNaN().and(matricesOf(x).fold(Reducer.MAX, x.isNaN()).not());
        Node condition = ratio.where(isSingular.not(), Double.POSITIVE_INFINITY)
                .dropLast(2)
                .as(ResultTypes.working(x.dtype()).realPart());
        return List.of(norm.statuses().blank(condition, 0), norm.statuses().numbers());
    }
}
