package io.warpline.ops.reduce;

import io.warpline.expand.Lookups;
import io.warpline.expand.Reduction;
import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import io.warpline.plan.Operator;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;

/** Operations that sort each line, and read it at a position that may lie between two elements. */
final class Quantiles {
    /** NumPy's. The first nine are those of Hyndman and Fan (1996), in their order. */
    private enum Method {
        INVERTED_CDF,
        AVERAGED_INVERTED_CDF,
        CLOSEST_OBSERVATION,
        INTERPOLATED_INVERTED_CDF,
        HAZEN,
        WEIBULL,
        LINEAR,
        MEDIAN_UNBIASED,
        NORMAL_UNBIASED,
        LOWER,
        HIGHER,
        MIDPOINT,
        NEAREST;

        boolean picksAnElement() {
            return List.of(INVERTED_CDF, CLOSEST_OBSERVATION, LOWER, HIGHER, NEAREST)
                    .contains(this);
        }

        /** Where the quantile lies among {@code count} sorted elements, counted from 0. It may be past either end. */
        Node position(Node count, Node q) {
            Node rank = count.times(q);
            Node linear = count.plus(-1).times(q);
            return switch (this) {
                case INVERTED_CDF -> rank.apply(Operator.CEIL).plus(-1);
                case AVERAGED_INVERTED_CDF -> middleOf(rank.apply(Operator.CEIL).plus(-1), rank.apply(Operator.FLOOR));
                case CLOSEST_OBSERVATION -> rank.apply(Operator.ROUND).plus(-1);
                case INTERPOLATED_INVERTED_CDF -> rank.plus(-1);
                case HAZEN -> symmetric(rank, q, 0.5);
                case WEIBULL -> symmetric(rank, q, 0);
                case LINEAR -> linear;
                case MEDIAN_UNBIASED -> symmetric(rank, q, 1.0 / 3);
                case NORMAL_UNBIASED -> symmetric(rank, q, 3.0 / 8);
                case LOWER -> linear.apply(Operator.FLOOR);
                case HIGHER -> linear.apply(Operator.CEIL);
                case MIDPOINT -> middleOf(linear.apply(Operator.FLOOR), linear.apply(Operator.CEIL));
                case NEAREST -> linear.apply(Operator.ROUND);
            };
        }

        private static Node symmetric(Node rank, Node q, double alpha) {
            return rank.plus(q.scaled(1 - alpha - alpha).plus(alpha)).plus(-1);
        }
    }

    /**
     * The reduced elements in order, as the last axis.
     *
     * @param count how many of each line count, as a float64. The NaNs follow them.
     */
    private record Lines(Node sorted, Node count, boolean spreadsNan) {
        static Lines of(Reduction over, boolean skipsNan) {
            Node x = over.x();
            Node lines = Lookups.joined(x, over.axes(), x.rank() - over.axes().size());
            boolean mayHoldNan = x.dtype().isInexact();
            return new Lines(
                    Ordering.sort(lines, -1, false),
                    skipsNan && mayHoldNan
                            ? lines.equalTo(lines)
                                    .reduce(Reducer.SUM, List.of(lines.rank() - 1), DType.INT64)
                                    .wide()
                            : x.graph().constant(DType.FLOAT64, (double) over.length()),
                    mayHoldNan && !skipsNan);
        }

        Node clamped(Node position) {
            return position.apply(Operator.MINIMUM, count.plus(-1)).apply(Operator.MAXIMUM, count.number(0));
        }

        /** The elements at a whole position, which is clamped. A line without any gives NaN. */
        Node at(Node position) {
            Node lines = sorted.withRank(position.rank());
            if (sorted.length(-1) == 0) {
                Shape shape =
                        lines.shape().with(-1, 1).broadcast(position.shape()).orElseThrow();
                return count.number(Double.NaN).broadcastTo(shape);
            }
            return lines.lookUp(-1, position.as(DType.INT64));
        }

        /** The result, or NaN for a line that holds one. */
        Node spoiling(Node result) {
            long length = sorted.length(-1);
            if (!spreadsNan || length == 0) {
                return result;
            }
            Node last = sorted.slice(-1, length - 1, 1);
            return result.where(last.equalTo(last), Double.NaN);
        }
    }

    private static final Param<Method> METHOD =
            Param.choice("method", Method.LINEAR, "How a quantile that lies between two elements is estimated.");
    private static final Param<Optional<DType>> DTYPE = Param.dtype(
                    "The dtype of the result. With none, that of x, or float64 where integers are interpolated.")
            .optional();

    static final List<Operation> OPERATIONS = List.of(
            median("median", "The middle element, or the mean of the middle two.", false),
            median("nanmedian", "The median of the elements that are not NaN.", true),
            quantile(
                    "quantile",
                    "The value below which a share q of the elements lies. The axes of q come first.",
                    false),
            quantile("nanquantile", "The quantiles of the elements that are not NaN.", true));

    private Quantiles() {}

    private static Operation median(String name, String summary, boolean skipsNan) {
        return Operation.named(name, summary)
                .example("axis=1", "3 6")
                .params(Reductions.AXES, Reductions.KEEPDIMS)
                .result(call -> {
                    Reduction over = Reductions.over(call, call.get(Reductions.AXES));
                    Lines lines = Lines.of(over, skipsNan);
                    Node middle = lines.clamped(lines.count().plus(-1).scaled(0.5));
                    Node mean = middleOf(
                            lines.at(middle.apply(Operator.FLOOR)).wide(),
                            lines.at(middle.apply(Operator.CEIL)).wide());
                    return shaped(call, over, Shape.of(), lines.spoiling(mean))
                            .as(ResultTypes.inexact(over.x().dtype()));
                });
    }

    private static Operation quantile(String name, String summary, boolean skipsNan) {
        return Operation.named(name, summary)
                .example("axis=1", "3 6, 2 float64 0..1 fractions")
                .inputs("x", "q")
                .readingValues((_, _) -> Optional.of(DType.FLOAT64), "q")
                .params(Reductions.AXES, Reductions.KEEPDIMS, METHOD, DTYPE)
                .result(call -> quantile(call, skipsNan));
    }

    private static Node quantile(Call call, boolean skipsNan) {
        DType given = call.real("x", 0).dtype();
        Node q = call.real("q", 0).wide();
        call.refuseIf(q.clamped(0, 1).notEqualTo(q), "The input 'q' must lie from 0 to 1.");
        Method method = call.get(METHOD);
        DType dtype = call.get(DTYPE).orElse(method.picksAnElement() ? given : ResultTypes.inexact(given));
        Reduction over = Reductions.over(call, call.get(Reductions.AXES));
        Lines lines = Lines.of(dtype.isInexact() ? over : over.nonEmpty(), skipsNan);
        Node position = lines.clamped(
                method.position(lines.count(), q.appendAxes(lines.sorted().rank())));
        Node result = method.picksAnElement() ? lines.at(position) : interpolated(lines, position);
        return shaped(call, over, q.shape(), lines.spoiling(result)).as(dtype);
    }

    /** It starts from the nearer element. Where the gap is infinite, or overflows, it weighs the two instead. */
    private static Node interpolated(Lines lines, Node position) {
        Node whole = position.apply(Operator.FLOOR);
        Node share = position.minus(whole);
        Node rest = share.number(1).minus(share);
        Node below = lines.at(whole).wide();
        Node above = lines.at(position.apply(Operator.CEIL)).wide();
        Node gap = above.minus(below);
        Node between = share.lessThan(0.5).choose(below.plus(gap.times(share)), above.minus(gap.times(rest)));
        Node weighed = share.choose(below.times(rest).plus(above.times(share)), below);
        return gap.isFinite().choose(between, weighed);
    }

    private static Node middleOf(Node a, Node b) {
        return a.equalTo(b).choose(a, a.scaled(0.5).plus(b.scaled(0.5)));
    }

    private static Node shaped(Call call, Reduction over, Shape leading, Node result) {
        Shape kept = call.get(Reductions.KEEPDIMS)
                ? over.x().shape().collapse(over.axes())
                : over.x().without(over.axes()).shape();
        return result.reshape(leading.append(kept.lengths()));
    }
}
