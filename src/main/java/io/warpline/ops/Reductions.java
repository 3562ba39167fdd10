package io.warpline.ops;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Operations that collapse axes. */
final class Reductions {
    static final Param<Optional<List<Long>>> AXES = Param.integers(
                    "axis", "The axes to reduce. With none, all of them, batch axes included.")
            .optional();
    static final Param<Boolean> KEEPDIMS =
            Param.flag("keepdims", false, "Whether the reduced axes stay in the result, with length 1.");

    private static final Param<Optional<Long>> AXIS = Param.integer(
                    "axis", "The axis to search. With none, all of them, and the index is a flat one.")
            .optional();
    private static final Param<Double> DDOF = Param.number("ddof", "The divisor is the number of elements less this.")
            .byDefault("0");
    private static final Param<Optional<Double>> CORRECTION =
            Param.number("correction", "Another name for ddof.").optional();

    static final List<Operation> OPERATIONS = List.of(
            reduction("sum", "Adds up the elements.", over -> total(over, Reducer.SUM, over.x())),
            reduction("prod", "Multiplies the elements.", over -> total(over, Reducer.PRODUCT, over.x())),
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
                    "nansum",
                    "Adds up the elements that are not NaN.",
                    over -> total(over, Reducer.SUM, nanAsZero(over.x()))),
            reduction("nanmean", "The mean of the elements that are not NaN.", Reductions::nanMean),
            reduction(
                    "logsumexp",
                    "The logarithm of the sum of the exponentials, without overflow.",
                    Reductions::logSumExp),
            spread("var", "The variance.", false),
            spread("std", "The standard deviation.", true),
            Operation.named("trace", "The sum of a diagonal of each matrix.")
                    .params(Shapes.OFFSET)
                    .result(call -> {
                        View diagonal = call.input("x", 2).diagonal(call.get(Shapes.OFFSET));
                        return call.plan()
                                .reduceLast(Reducer.SUM, diagonal, 1, ResultTypes.sum(diagonal.dtype()))
                                .dropLast(1);
                    }));

    private Reductions() {}

    /** The input {@code x}, over the given axes or all of them. */
    static Reduction over(Call call, Optional<List<Long>> given) {
        View x = call.input("x");
        // NumPy lets a scalar be reduced over axis 0 or -1.
        boolean ofScalar = x.rank() == 0
                && given.filter(axes -> axes.equals(List.of(0L)) || axes.equals(List.of(-1L)))
                        .isPresent();
        return new Reduction(call.plan(), x, ofScalar ? List.of() : call.axesOrAll(given, "x"));
    }

    private static Operation reduction(String name, String summary, Function<Reduction, Expression> lowering) {
        return Operation.named(name, summary).params(AXES, KEEPDIMS).result(call -> {
            Reduction over = over(call, call.get(AXES));
            return over.finish(lowering.apply(over), call.get(KEEPDIMS));
        });
    }

    private static Operation search(String name, String summary, Reducer reducer) {
        return Operation.named(name, summary).params(AXIS, KEEPDIMS).result(call -> {
            Reduction over = over(call, call.get(AXIS).map(List::of)).nonEmpty();
            return over.finish(over.fold(reducer, over.x(), DType.INT64), call.get(KEEPDIMS));
        });
    }

    /** Two passes, as one loses the digits of a small spread around a large mean. */
    private static Operation spread(String name, String summary, boolean root) {
        return Operation.named(name, summary)
                .params(AXES, KEEPDIMS, DDOF, CORRECTION)
                .result(call -> {
                    if (call.get(DDOF) != 0 && call.get(CORRECTION).isPresent()) {
                        throw Problem.invalid("The parameters 'ddof' and 'correction' mean the same. Pass only one.");
                    }
                    Reduction over = over(call, call.get(AXES));
                    double freedom = Math.max(
                            0, (double) over.length() - call.get(CORRECTION).orElse(call.get(DDOF)));
                    Expression scale = root ? over.safeScale(DType.FLOAT64) : new Expression.Constant(DType.FLOAT64, 1);
                    Expression x = over.x().wide().scaled(scale);
                    Expression squares =
                            over.sum(x.minus(call.plan().view(over.mean(x))).squaredMagnitude());
                    Expression variance = squares.over(squares.number(freedom));
                    Expression result = root ? Operator.SQRT.of(variance).over(scale) : variance;
                    return over.finish(
                            result.as(ResultTypes.inexact(over.x().dtype()).realPart()), call.get(KEEPDIMS));
                });
    }

    private static Expression total(Reduction over, Reducer reducer, Expression elements) {
        return over.fold(reducer, elements, ResultTypes.sum(elements.dtype()));
    }

    private static Expression nanAsZero(View x) {
        return x.dtype().isInexact() ? x.where(x.equalTo(x), 0) : x;
    }

    private static Expression nanMean(Reduction over) {
        View x = over.x();
        View count = over.sum(x.equalTo(x));
        return over.sum(nanAsZero(x)).partwise(part -> part.over(count)).as(ResultTypes.inexact(x.dtype()));
    }

    /** The largest real terms stay out of the sum, so that the others still count when they are tiny beside them. */
    private static Expression logSumExp(Reduction over) {
        Expression x = over.x().wide();
        DType dtype = ResultTypes.inexact(over.x().dtype());
        View largest = over.fold(Reducer.MAX, x.real());
        if (dtype.isComplex() || over.length() == 0) {
            Expression shift = largest.where(largest.isFinite(), 0);
            return Operator.LOG
                    .of(over.sum(Operator.EXP.of(x.minus(shift))))
                    .plus(shift)
                    .as(dtype);
        }
        View ties = over.sum(x.equalTo(largest));
        View rest = over.sum(Operator.EXP.of(x.minus(largest)).where(largest.above(x), 0));
        return Operator.LOG_ONE_PLUS.of(rest.plus(ties.plus(-1))).plus(largest).as(dtype);
    }
}
