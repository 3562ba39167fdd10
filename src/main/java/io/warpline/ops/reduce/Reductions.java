package io.warpline.ops.reduce;

import io.warpline.expand.Reduction;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.ops.array.Shapes;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Operations that collapse axes. */
public final class Reductions {
    /** A variance in double precision, or its root. */
    private interface Spread {
        Node of(Reduction over, double correction, boolean root);
    }

    /** The sum of some terms, and how many of the elements are not NaN. */
    private record Tally(Node sum, Node count) {
        /** Real sums share a kernel as the parts of one number. */
        static Tally of(Reduction over, Node terms) {
            Node counts = over.x().equalTo(over.x()).wide();
            if (terms.dtype().isComplex()) {
                return new Tally(over.sum(terms), over.sum(counts));
            }
            Node both = over.sum(terms.wide().withImaginary(counts));
            return new Tally(both.real(), both.imaginary());
        }

        Node mean() {
            return sum.partwise(part -> part.dividedBy(count));
        }
    }

    static final Param<Optional<List<Long>>> AXES = Param.integers(
                    "axis", "The axes to reduce. With none, all of them, batch axes included.")
            .optional();
    static final Param<Boolean> KEEPDIMS =
            Param.flag("keepdims", false, "Whether the reduced axes stay in the result, with length 1.");
    static final Param<Optional<DType>> DTYPE = Param.dtype(
                    "The dtype of the result, to which x is converted first. With none, that of x, or 64 bits for integers.")
            .optional();

    private static final Param<Optional<Long>> AXIS = Param.integer(
                    "axis", "The axis to search. With none, all of them, and the index is a flat one.")
            .optional();
    private static final Param<Double> DDOF = Param.number("ddof", "The divisor is the number of elements less this.")
            .byDefault("0");
    private static final Param<Optional<Double>> CORRECTION =
            Param.number("correction", "Another name for ddof.").optional();

    public static final List<Operation> OPERATIONS = List.of(
            total("sum", "Adds up the elements.", Reducer.SUM),
            total("prod", "Multiplies the elements.", Reducer.PRODUCT),
            reduction(
                    "mean",
                    "The arithmetic mean.",
                    over -> over.mean(over.x()).as(ResultTypes.inexact(over.x().dtype()))),
            reduction(
                    "min",
                    "The least element, or NaN if there is one.",
                    over -> over.nonEmpty().fold(Reducer.MIN, over.x())),
            reduction(
                    "max",
                    "The greatest element, or NaN if there is one.",
                    over -> over.nonEmpty().fold(Reducer.MAX, over.x())),
            search("argmin", "The index of the first least element, or of the first NaN.", Reducer.ARGMIN),
            search("argmax", "The index of the first greatest element, or of the first NaN.", Reducer.ARGMAX),
            reduction(
                    "any",
                    "Whether some element is not zero.",
                    over -> over.fold(Reducer.MAX, over.x().as(DType.BOOL))),
            reduction(
                    "all",
                    "Whether no element is zero.",
                    over -> over.fold(Reducer.MAX, over.x().not()).not()),
            reduction(
                    "count_nonzero",
                    "How many elements are not zero.",
                    over -> over.fold(Reducer.SUM, over.x().as(DType.BOOL), DType.INT64)),
            reduction(
                    "nansum",
                    "Adds up the elements that are not NaN.",
                    over -> over.fold(
                            Reducer.SUM,
                            nanAsZero(over.x()),
                            ResultTypes.sum(over.x().dtype()))),
            reduction("nanmean", "The mean of the elements that are not NaN.", Reductions::nanMean),
            reduction(
                    "nanmin",
                    "The least element that is not NaN, or NaN if there is none.",
                    over -> nanExtreme(over, Reducer.MIN, Double.POSITIVE_INFINITY)),
            reduction(
                    "nanmax",
                    "The greatest element that is not NaN, or NaN if there is none.",
                    over -> nanExtreme(over, Reducer.MAX, Double.NEGATIVE_INFINITY)),
            spread("nanvar", "The variance of the elements that are not NaN.", false, Reductions::nanSpread),
            spread("nanstd", "The standard deviation of the elements that are not NaN.", true, Reductions::nanSpread),
            reduction(
                    "logsumexp",
                    "The logarithm of the sum of the exponentials, without overflow.",
                    over -> over.x()
                            .then(new ReduceOp.LogSumExp(over.axes()))
                            .as(ResultTypes.inexact(over.x().dtype()))),
            spread("var", "The variance.", false, Reductions::plainSpread),
            spread("std", "The standard deviation.", true, Reductions::plainSpread),
            Operation.named("trace", "The sum of a diagonal of each matrix.")
                    .example("offset=1", "2 3 4")
                    .params(Shapes.OFFSET, DTYPE)
                    .result(call -> {
                        Node diagonal = call.input("x", 2).diagonal(call.get(Shapes.OFFSET));
                        return accumulate(call, diagonal, (terms, dtype) -> terms.reduceLast(Reducer.SUM, 1, dtype));
                    }));

    private Reductions() {}

    /** The input {@code x}, over the given axes or all of them. */
    static Reduction over(Call call, Optional<List<Long>> given) {
        Node x = call.input("x");
        // NumPy lets a scalar be reduced over axis 0 or -1.
        boolean ofScalar = x.rank() == 0
                && given.filter(axes -> axes.equals(List.of(0L)) || axes.equals(List.of(-1L)))
                        .isPresent();
        return new Reduction(x, ofScalar ? List.of() : call.axesOrAll(given, "x"));
    }

    /** The result, without the folded axes unless they are to stay. */
    static Node finish(Call call, Reduction over, Node result) {
        return call.get(KEEPDIMS) ? result : result.without(over.axes());
    }

    /** Sums or products in the dtype that the call asks for. Narrow integers wrap around as the low bits of wide ones do. */
    static Node accumulate(Call call, Node x, BiFunction<Node, DType, Node> fold) {
        Node terms = x.as(call.get(DTYPE).orElse(x.dtype()));
        Node totals = fold.apply(terms, ResultTypes.sum(terms.dtype()));
        return totals.as(call.get(DTYPE).orElse(totals.dtype()));
    }

    private static Operation.Declaration named(String name, String summary) {
        return Operation.named(name, summary).example("axis=1", "3 5");
    }

    private static Operation reduction(String name, String summary, Function<Reduction, Node> lowering) {
        return named(name, summary).params(AXES, KEEPDIMS).result(call -> {
            Reduction over = over(call, call.get(AXES));
            return finish(call, over, lowering.apply(over));
        });
    }

    private static Operation total(String name, String summary, Reducer reducer) {
        return named(name, summary).params(AXES, KEEPDIMS, DTYPE).result(call -> {
            Reduction over = over(call, call.get(AXES));
            return finish(call, over, accumulate(call, over.x(), (terms, dtype) -> over.fold(reducer, terms, dtype)));
        });
    }

    private static Operation search(String name, String summary, Reducer reducer) {
        return named(name, summary).params(AXIS, KEEPDIMS).result(call -> {
            Reduction over = over(call, call.get(AXIS).map(List::of)).nonEmpty();
            return finish(call, over, over.fold(reducer, over.x(), DType.INT64));
        });
    }

    private static Operation spread(String name, String summary, boolean root, Spread lowering) {
        return named(name, summary).params(AXES, KEEPDIMS, DDOF, CORRECTION).result(call -> {
            if (call.get(DDOF) != 0 && call.get(CORRECTION).isPresent()) {
                throw Problem.invalid("The parameters 'ddof' and 'correction' mean the same. Pass only one.");
            }
            Reduction over = over(call, call.get(AXES));
            Node spread = lowering.of(over, call.get(CORRECTION).orElse(call.get(DDOF)), root);
            return finish(
                    call, over, spread.as(ResultTypes.inexact(over.x().dtype()).realPart()));
        });
    }

    private static Node plainSpread(Reduction over, double correction, boolean root) {
        double freedom = Math.max(0, (double) over.length() - correction);
        return over.x().then(new ReduceOp.Variance(over.axes(), freedom, root));
    }

    private static Node nanSpread(Reduction over, double correction, boolean root) {
        if (!over.x().dtype().isInexact()) {
            return plainSpread(over, correction, root);
        }
        Node counts = over.x().equalTo(over.x());
        Node scale = root
                ? new Reduction(over.x().abs().where(counts, 0), over.axes()).safeScale()
                : over.x().graph().constant(DType.FLOAT64, 1);
        Tally tally = Tally.of(over, nanAsZero(over.x()).wide().scaled(scale));
        Node count = tally.count;
        Node mean = tally.mean();
        Node freedom = count.plus(-correction);
        Node variance = over.sum(over.x()
                        .wide()
                        .scaled(scale)
                        .minus(mean)
                        .squaredMagnitude()
                        .where(counts, 0))
                .dividedBy(freedom)
                .where(freedom.greaterThan(0), Double.NaN);
        return root ? variance.apply(Operator.SQRT).dividedBy(scale) : variance;
    }

    /** Every number beats or equals {@code worst}. */
    private static Node nanExtreme(Reduction over, Reducer reducer, double worst) {
        Node x = over.nonEmpty().x();
        if (!x.dtype().isInexact()) {
            return over.fold(reducer, x);
        }
        Node counts = x.equalTo(x);
        Node filler = x.number(0).partwise(part -> part.number(worst));
        return over.fold(reducer, counts.choose(x, filler)).where(over.fold(Reducer.MAX, counts), Double.NaN);
    }

    private static Node nanAsZero(Node x) {
        return x.dtype().isInexact() ? x.where(x.equalTo(x), 0) : x;
    }

    private static Node nanMean(Reduction over) {
        return Tally.of(over, nanAsZero(over.x()))
                .mean()
                .as(ResultTypes.inexact(over.x().dtype()));
    }
}
