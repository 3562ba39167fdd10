package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Formula;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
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

    /** A reduction of several passes reads up to this many earlier results beside its input. */
    private static final int MAX_OWN_OPERANDS = 2;

    /** What one pass loses stays well within the 29 bits that float64 has beyond float32. */
    private static final long MAX_ONE_PASS_LENGTH = 1 << 22;

    static final List<Operation> OPERATIONS = List.of(
            reduction("sum", "Adds up the elements.", Reductions::total),
            reduction("prod", "Multiplies the elements.", over -> total(over, Reducer.PRODUCT, over.x())),
            reduction(
                    "mean",
                    "The arithmetic mean.",
                    over -> over.mean(over.x()).as(ResultTypes.inexact(over.x().dtype())),
                    whole -> Mergers.ofMeans(whole, x -> x, Mergers::count)),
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
                    Reductions::nanSum,
                    whole -> Mergers.twice(whole, Reductions::nanSum, Reductions::total)),
            reduction(
                    "nanmean",
                    "The mean of the elements that are not NaN.",
                    Reductions::nanMean,
                    whole -> Mergers.ofMeans(whole, Reductions::nanAsZero, Reductions::countNumbers)),
            reduction(
                    "logsumexp",
                    "The logarithm of the sum of the exponentials, without overflow.",
                    Reductions::logSumExp),
            spread("var", "The variance.", false),
            spread("std", "The standard deviation.", true),
            Operation.named("trace", "The sum of a diagonal of each matrix.")
                    .params(Shapes.OFFSET)
                    .batched(2)
                    .result(call -> {
                        View diagonal = call.input("x", 2).diagonal(call.get(Shapes.OFFSET));
                        return call.plan()
                                .reduceLast(Reducer.SUM, diagonal, 1, ResultTypes.sum(diagonal.dtype()))
                                .dropLast(1);
                    }));

    private Reductions() {}

    /** The input {@code x}, over the given axes or all of them. It says that the other axes are independent. */
    static Reduction over(Call call, Optional<List<Long>> given) {
        Expression x = elementsOf(call);
        // NumPy lets a scalar be reduced over axis 0 or -1.
        boolean ofScalar = x.shape().rank() == 0
                && given.filter(axes -> axes.equals(List.of(0L)) || axes.equals(List.of(-1L)))
                        .isPresent();
        List<Integer> axes = ofScalar ? List.of() : call.axesOrAll(given, "x");
        if (call.get(KEEPDIMS)) {
            call.batches().allBut(axes);
        } else {
            call.batches().ofInput(0, Batches.closingUp(axes));
        }
        return new Reduction(call.plan(), x, axes);
    }

    /** The input {@code x}, with the steps that make it fused in if there is room. */
    static Expression elementsOf(Call call) {
        Expression x = call.elements("x");
        return Formula.sizeOf(List.of(x)).operands() + MAX_OWN_OPERANDS <= Formula.MAX_OPERANDS ? x : call.input("x");
    }

    static Expression total(Reduction over) {
        return total(over, Reducer.SUM, over.x());
    }

    /** In double precision. Two passes, as one loses the digits of a small spread around a large mean. */
    static Expression spread(Reduction over, double freedom, boolean root) {
        if (over.x() instanceof View x
                && (x.dtype() == DType.FLOAT32 || x.dtype() == DType.FLOAT16)
                && !x.isEmpty()
                && over.length() <= MAX_ONE_PASS_LENGTH) {
            Expression variance = squaresInOnePass(over, x).over(new Expression.Constant(DType.FLOAT64, freedom));
            return root ? Operator.SQRT.of(variance) : variance;
        }
        Expression scale = root ? over.safeScale() : new Expression.Constant(DType.FLOAT64, 1);
        Expression x = over.x().wide().scaled(scale);
        Expression squares = over.sum(x.minus(over.plan().view(over.mean(x))).squaredMagnitude());
        Expression variance = squares.over(squares.number(freedom));
        return root ? Operator.SQRT.of(variance).over(scale) : variance;
    }

    /**
     * Sums the differences from the first element, and their squares, as the two parts of one complex number. No element lies
     * further from the mean than the root of the length in deviations, so the subtraction loses at most a factor of the length.
     */
    private static Expression squaresInOnePass(Reduction over, View x) {
        View first = x;
        for (int axis : over.axes()) {
            first = first.slice(axis, 0, 1);
        }
        Expression difference = x.wide().minus(first.wide());
        View sums = over.sum(Operator.FROM_PARTS.of(difference, difference.times(difference)));
        Expression total = sums.real();
        return sums.imaginary().minus(total.times(total.over(total.number((double) over.length()))));
    }

    /** One that gives the same when it is applied to the results of parts. */
    private static Operation reduction(String name, String summary, Function<Reduction, Expression> lowering) {
        return reduction(name, summary, lowering, whole -> Mergers.twice(whole, lowering, lowering));
    }

    private static Operation reduction(
            String name,
            String summary,
            Function<Reduction, Expression> lowering,
            Function<Reduction, Batches.Merger> merger) {
        return Operation.named(name, summary).params(AXES, KEEPDIMS).result(call -> {
            Reduction over = over(call, call.get(AXES));
            over.axes().forEach(axis -> call.batches().folded(merger.apply(over), axis));
            return over.finish(lowering.apply(over), call.get(KEEPDIMS));
        });
    }

    private static Operation search(String name, String summary, Reducer reducer) {
        return Operation.named(name, summary).params(AXIS, KEEPDIMS).result(call -> {
            Reduction over = over(call, call.get(AXIS).map(List::of)).nonEmpty();
            // Only along the outermost axis do the parts follow each other in the order of the flat index.
            over.axes().stream()
                    .filter(axis -> over.x().shape().length(axis) > 1)
                    .findFirst()
                    .ifPresent(axis -> call.batches().folded(Mergers.ofPositions(over, reducer), axis));
            return over.finish(over.fold(reducer, over.x(), DType.INT64), call.get(KEEPDIMS));
        });
    }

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
                    over.axes().forEach(axis -> call.batches().folded(Mergers.ofSpreads(over, freedom, root), axis));
                    return over.finish(
                            spread(over, freedom, root)
                                    .as(ResultTypes.inexact(over.x().dtype()).realPart()),
                            call.get(KEEPDIMS));
                });
    }

    private static Expression nanSum(Reduction over) {
        return total(over, Reducer.SUM, nanAsZero(over.x()));
    }

    private static View countNumbers(Reduction over) {
        return over.sum(over.x().equalTo(over.x()));
    }

    private static Expression total(Reduction over, Reducer reducer, Expression elements) {
        return over.fold(reducer, elements, ResultTypes.sum(elements.dtype()));
    }

    private static Expression nanAsZero(Expression x) {
        return x.dtype().isInexact() ? x.where(x.equalTo(x), 0) : x;
    }

    private static Expression nanMean(Reduction over) {
        Expression x = over.x();
        View count = countNumbers(over);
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
