package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** How each kind of reduction is put together from its parts. The states keep double precision until the end. */
final class Mergers {
    /** For a sum of products, whose parts are results of the operation itself. */
    static final Batches.Merger OF_PRODUCTS = of(
            part -> part.operation().lower(part),
            states -> List.of(states.getFirst().sum(states.getFirst().x())));

    /** The counts add up, and every part has the same edges. */
    static final Batches.Merger OF_HISTOGRAMS = of(
            part -> part.operation().lower(part),
            states -> List.of(
                    Reductions.total(states.getFirst()),
                    states.getLast().fold(Reducer.MAX, states.getLast().x())));

    private Mergers() {}

    /** Folds each part with {@code first}, and their results with {@code second}. */
    static Batches.Merger twice(
            Reduction whole, Function<Reduction, Expression> first, Function<Reduction, Expression> second) {
        return of(whole, part -> List.of(first.apply(part)), states -> second.apply(states.getFirst()));
    }

    /** The sum of all the terms, over the sum of the counts. */
    static Batches.Merger ofMeans(
            Reduction whole, UnaryOperator<Expression> terms, Function<Reduction, Expression> count) {
        return of(whole, part -> List.of(part.sum(terms.apply(part.x())), count.apply(part)), states -> {
            View total = states.getLast().sum(states.getLast().x());
            return states.getFirst().sum(states.getFirst().x()).partwise(part -> part.over(total));
        });
    }

    /** The first part with the best element wins. All the parts before it are as long as the first. */
    static Batches.Merger ofPositions(Reduction whole, Reducer search) {
        Reducer best = search == Reducer.ARGMAX ? Reducer.MAX : Reducer.MIN;
        return of(
                whole,
                part -> List.of(part.fold(best, part.x()), part.fold(search, part.x(), DType.INT64), count(part)),
                states -> {
                    Reduction values = states.getFirst();
                    View winner = values.fold(search, values.x(), DType.INT64);
                    View positions = values.plan().view(states.get(1).x());
                    View counts = values.plan().view(states.getLast().x());
                    return positions
                            .lookUp(0, winner)
                            .plus(winner.times(counts.slice(0, 0, 1).as(DType.INT64)));
                });
    }

    /**
     * The spread within the parts and that between their means add as squares (Chan, Golub and LeVeque, 1979). Each is kept as
     * a root, so that a standard deviation does not overflow.
     */
    static Batches.Merger ofSpreads(Reduction whole, double freedom, boolean root) {
        double length = (double) whole.length();
        return of(
                whole,
                part -> {
                    Expression scale = part.safeScale();
                    return List.of(
                            count(part),
                            part.mean(part.x().wide().scaled(scale)).partwise(mean -> mean.over(scale)),
                            Reductions.spread(part, (double) part.length(), true));
                },
                states -> {
                    Reduction means = states.get(1);
                    Expression weights = states.getFirst().x().scaled(1 / length);
                    Expression offsets = means.x().minus(means.sum(means.x().scaled(weights)));
                    Expression spreads = Operator.FROM_PARTS
                            .of(states.getLast().x(), offsets.abs())
                            .abs()
                            .times(Operator.SQRT.of(weights));
                    Expression deviation = Norms.vectorNorm(
                                    new Reduction(means.plan(), means.plan().view(spreads), means.axes()), 2)
                            .scaled(Math.sqrt(length / freedom));
                    return root ? deviation : deviation.times(deviation);
                });
    }

    /** The number of elements that fold into one, as a float64 with the rank of the tensor. */
    static Expression count(Reduction part) {
        long[] ones = new long[part.x().shape().rank()];
        Arrays.fill(ones, 1);
        return part.plan().reshape(new Expression.Constant(DType.FLOAT64, (double) part.length()), Shape.of(ones));
    }

    private static Batches.Merger of(
            Reduction whole,
            Function<Reduction, List<Expression>> partial,
            Function<List<Reduction>, Expression> merge) {
        List<Integer> axes = whole.axes();
        return of(
                part -> {
                    Expression x = Reductions.elementsOf(part);
                    return partial.apply(new Reduction(part.plan(), x.dtype().isInexact() ? x.wide() : x, axes));
                },
                states -> List.of(merge.apply(states)));
    }

    /** {@code merge} gets each state as a reduction over the parts. */
    private static Batches.Merger of(
            Function<Call, List<Expression>> partial, Function<List<Reduction>, List<Expression>> merge) {
        return new Batches.Merger() {
            @Override
            public List<Expression> partial(Call part) {
                return partial.apply(part);
            }

            @Override
            public List<Expression> merge(PlanBuilder plan, List<View> states) {
                return merge.apply(states.stream()
                        .map(state -> new Reduction(plan, state, List.of(0)))
                        .toList());
            }
        };
    }
}
