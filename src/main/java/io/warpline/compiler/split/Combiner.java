package io.warpline.compiler.split;

import io.warpline.expand.Reduction;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.function.Function;

/**
 * How a node that folds the axis is put together from its parts. The states keep double precision until the end.
 *
 * @param partial from the node as a part has it, what that part contributes. The shapes do not depend on the part's length.
 * @param combine the result, in any shape and dtype that hold it. It gets each state as a reduction over the parts.
 */
record Combiner(Function<Node, List<Node>> partial, Function<List<Reduction>, Node> combine) {
    static Combiner of(Node whole) {
        return switch (whole.op()) {
            case ReduceOp.Reduce reduce -> reduce.reducer().findsPosition() ? ofPositions(reduce) : ofReduction(reduce);
            case ReduceOp.Variance variance ->
                ofSpreads(variance, (double) over(whole).length());
            case ReduceOp.Norm norm ->
                ofResults(parts -> norm.order() == 0 ? parts.sum(parts.x()) : parts.norm(norm.order()));
            case ReduceOp.LogSumExp _ -> ofResults(parts -> parts.x().then(new ReduceOp.LogSumExp(parts.axes())));
            case ReduceOp.Histogram _ -> ofResults(parts -> parts.fold(Reducer.SUM, parts.x()));
            case Matmul _ -> ofResults(parts -> parts.sum(parts.x()));
            default -> throw new IllegalArgumentException(whole.op() + " folds no axis");
        };
    }

    /** Each part contributes its own result. */
    private static Combiner ofResults(Function<Reduction, Node> combine) {
        return new Combiner(List::of, states -> combine.apply(states.getFirst()));
    }

    private static Combiner ofReduction(ReduceOp.Reduce reduce) {
        Reducer reducer = reduce.reducer();
        return new Combiner(
                part -> List.of(over(part)
                        .fold(
                                reducer,
                                part.input(0),
                                reducer.totalDtype(part.input(0).dtype()))),
                states -> states.getFirst().fold(reducer, states.getFirst().x(), reduce.dtype()));
    }

    /** The first part with the best element wins. All the parts before it are as long as the first. */
    private static Combiner ofPositions(ReduceOp.Reduce search) {
        Reducer best = search.reducer() == Reducer.ARGMAX ? Reducer.MAX : Reducer.MIN;
        return new Combiner(part -> List.of(over(part).fold(best, part.input(0)), part, count(part)), states -> {
            Node winner =
                    states.getFirst().fold(search.reducer(), states.getFirst().x(), DType.INT64);
            return states.get(1)
                    .x()
                    .lookUp(0, winner)
                    .plus(winner.times(states.getLast().x().slice(0, 0, 1).as(DType.INT64)));
        });
    }

    /**
     * The spread within the parts and that between their means add as squares (Chan, Golub and LeVeque, 1979). Each is kept as
     * a root, so that a standard deviation does not overflow.
     */
    private static Combiner ofSpreads(ReduceOp.Variance variance, double length) {
        return new Combiner(
                part -> {
                    Reduction over = over(part);
                    Node scale = over.safeScale();
                    return List.of(
                            count(part),
                            over.mean(over.x().wide().scaled(scale)).partwise(mean -> mean.dividedBy(scale)),
                            over.x().wide().then(new ReduceOp.Variance(over.axes(), (double) over.length(), true)));
                },
                states -> {
                    Reduction means = states.get(1);
                    Node weights = states.getFirst().x().scaled(1 / length);
                    Node offsets = means.x().minus(means.sum(means.x().scaled(weights)));
                    Node spreads = states.getLast()
                            .x()
                            .withImaginary(offsets.abs())
                            .abs()
                            .times(weights.apply(Operator.SQRT));
                    Node deviation =
                            new Reduction(spreads, means.axes()).norm(2).scaled(Math.sqrt(length / variance.freedom()));
                    return variance.root() ? deviation : deviation.times(deviation);
                });
    }

    private static Reduction over(Node node) {
        return new Reduction(node.input(0), ((ReduceOp.OverAxes) node.op()).axes());
    }

    /** The number of elements that fold into one, as a float64 with the rank of the result. */
    private static Node count(Node part) {
        return part.graph()
                .constant(DType.FLOAT64, (double) over(part).length())
                .appendAxes(part.rank());
    }
}
