package io.warpline.cuda.codegen;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Indices;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.cuda.codegen.team.Context;
import io.warpline.cuda.codegen.team.Held;
import io.warpline.cuda.codegen.team.Tables;
import io.warpline.cuda.codegen.team.Team;
import io.warpline.cuda.codegen.team.Team.Position;
import io.warpline.cuda.codegen.team.Team.Share;
import io.warpline.cuda.codegen.team.Team.Spread;
import io.warpline.cuda.compile.KernelName;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.Node;
import io.warpline.graph.SignalOp;
import io.warpline.graph.SignalOp.Sides;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/**
 * Writes Fourier transforms by Stockham's method. In each pass a thread does whole butterflies in registers, and writes their results in
 * an order that leaves the last pass's sorted. The first pass computes its points itself, and the last leaves its results in registers,
 * so a row goes through shared memory only between passes.
 *
 * <p>A real row is transformed as half as many complex numbers, whose bins are then untangled as they are read.
 */
final class Transforms {
    private final Context context;
    private final Code code;
    private final Elements elements;
    private final Tables tables;

    Transforms(Context context, Graph graph, Elements elements, Tables tables) {
        this.context = context;
        this.code = context.code();
        this.elements = elements;
        this.tables = tables;
        graph.nodesOf(SignalOp.Transform.class)
                .sorted(Comparator.comparingInt(Node::id))
                .forEach(node -> new Call(node, (SignalOp.Transform) node.op()).announce());
    }

    Function<List<Index>, Value> of(Node node, SignalOp.Transform transform) {
        return new Call(node, transform).write();
    }

    /** The code for one node. */
    private final class Call {
        private final Node input;
        private final SignalOp.Transform transform;
        private final int axis;
        private final DType dtype;
        private final int words;
        private final long points;
        private final Shape shape;
        private final List<Integer> radices;

        Call(Node node, SignalOp.Transform transform) {
            this.input = node.input(0);
            this.transform = transform;
            this.axis = transform.axis();
            this.dtype = node.dtype().promote(DType.COMPLEX64);
            this.words = Value.wordsOf(dtype);
            this.points = Radices.pointsOf(transform);
            this.shape = node.shape().with(axis, points);
            this.radices = Radices.of(transform);
        }

        /** Tells the team which threads will want the row's elements, and which will have its results. */
        void announce() {
            if (shape.elementCount() > points || radices.isEmpty()) {
                return;
            }
            int first = spreadOf(points / radices.getFirst()).width();
            int last = spreadOf(points / radices.getLast()).width();
            Team team = context.team();
            if (transform.sides() == Sides.COMPLEX) {
                team.prefer(points, new Spread(last, 1));
            } else {
                boolean isForward = transform.sides() == Sides.FROM_REAL;
                team.prefer(2 * points, new Spread(isForward ? first : last, 2));
                team.prefer(points + 1, new Spread(isForward ? last : first, 1));
            }
        }

        Function<List<Index>, Value> write() {
            Function<List<Index>, Value> given = switch (transform.sides()) {
                case COMPLEX -> at -> elements.of(input, at);
                case FROM_REAL -> this::pair;
                case TO_REAL -> tangled();
            };
            Function<List<Index>, Value> row = at -> oriented(given.apply(at));
            long done = 1;
            for (int radix : radices) {
                row = pass(row, done, radix)::read;
                done *= radix;
            }
            Function<List<Index>, Value> bins = row;
            return switch (transform.sides()) {
                case COMPLEX -> at -> scaled(oriented(bins.apply(at)));
                case FROM_REAL -> at -> untangled(bins, at);
                case TO_REAL -> at -> part(bins, at);
            };
        }

        /** Joins transforms of {@code done} points into ones that are {@code radix} times as long. */
        private Held pass(Function<List<Index>, Value> row, long done, int radix) {
            long butterflies = points / radix;
            long[] lengths = shape.lengths();
            boolean isInnermost = shape.dropLast(shape.rank() - axis - 1).elementCount() == shape.elementCount();
            Held next = isInnermost && done < butterflies
                    ? new Held(
                            context,
                            lengths,
                            context.shared().formOfRuns(dtype, shape.elementCount(), done, done * radix))
                    : new Held(context, dtype, lengths);
            Tables.Table twiddles = new Tables.Table(dtype, radix - 1, done, 0, 1, done * radix, 1);
            Shape all = shape.with(axis, butterflies);
            context.team().each(new Share(all, Share.FLAT, spreadOf(all.elementCount())), 0, position -> {
                Index own = position.at().get(axis);
                Indices.Division place = context.indices().divide(own, done);
                List<Value> given = new ArrayList<>();
                for (int point = 0; point < radix; point++) {
                    given.add(row.apply(Index.with(position.at(), axis, own.plus(point * butterflies))));
                }
                for (int point = 1; point < radix && done > 1; point++) {
                    Value twiddle = tables.load(twiddles, point - 1, place.remainder());
                    given.set(point, code.let(words, Cost.ofProduct(dtype), "times($, $)", given.get(point), twiddle));
                }
                Value bins = code.let(
                        radix * words,
                        Cost.of(radix * (3.3 * Math.log(radix) / Math.log(2) - 2), dtype),
                        "${{$}}.transformed()",
                        KernelName.instance("Points", dtype.realPart(), radix),
                        given);
                Index first = place.quotient().times(done * radix).plus(place.remainder());
                for (int bin = 0; bin < radix; bin++) {
                    next.put(
                            new Position(Index.with(position.at(), axis, first.plus(bin * done)), position.guard()),
                            code.let(words, Cost.NONE, "$.of[$]", bins, bin));
                }
            });
            return next;
        }

        /** As few threads as take no more turns than all would. */
        private Spread spreadOf(long butterflies) {
            return new Spread(
                    (int) Math.ceilDiv(
                            butterflies,
                            Math.ceilDiv(butterflies, context.team().size())),
                    1);
        }

        private Value pair(List<Index> at) {
            Index even = at.get(axis).times(2);
            return code.let(
                    words,
                    Cost.NONE,
                    "${$, $}",
                    KernelName.spell(dtype),
                    elements.of(input, Index.with(at, axis, even)),
                    elements.of(input, Index.with(at, axis, even.plus(1))));
        }

        /** A bin of a real row, from those of its pairs. */
        private Value untangled(Function<List<Index>, Value> bins, List<Index> at) {
            Index own = at.get(axis);
            Indices indices = context.indices();
            return untangle(
                    bins.apply(Index.with(at, axis, indices.divide(own, points).remainder())),
                    bins.apply(Index.with(
                            at,
                            axis,
                            indices.divide(own.times(-1).plus(points), points).remainder())),
                    own,
                    transform.scale() / 2);
        }

        /** The other way. Each bin is read twice, so any that take work are computed beforehand. */
        private Function<List<Index>, Value> tangled() {
            Function<List<Index>, Value> bins = input.base().op() instanceof ArrayOp.Input
                    ? at -> elements.of(input, at)
                    : elements.hold(input)::read;
            return at -> {
                Index own = at.get(axis);
                return untangle(
                        realIfFirst(bins.apply(at), own),
                        realIfFirst(
                                bins.apply(Index.with(at, axis, own.times(-1).plus(points))), own),
                        own,
                        transform.scale());
            };
        }

        /** As in NumPy, the imaginary parts of the first and the last bin do not count. */
        private Value realIfFirst(Value bin, Index own) {
            return own.min() > 0
                    ? bin
                    : code.let(words, Cost.of(2), "${$.re, $ == 0 ? 0 : $.im}", KernelName.spell(dtype), bin, own, bin);
        }

        /** The twiddle is a quarter turn and {@code own} steps of the real row's, back or forth. */
        private Value untangle(Value bin, Value opposite, Index own, double weight) {
            int sign = transform.inverse() ? -1 : 1;
            Tables.Table twiddles =
                    new Tables.Table(dtype, 1, points + 1, sign * points, 2L * sign, 4 * points, weight);
            return code.let(
                    words,
                    Cost.of(10, dtype),
                    "untangled($, $, $, $)",
                    bin,
                    opposite,
                    real(weight),
                    tables.load(twiddles, 0, own));
        }

        /** An element of a real row, from its pairs, whose parts the inverse has left exchanged. */
        private Value part(Function<List<Index>, Value> pairs, List<Index> at) {
            Indices.Division place = context.indices().divide(at.get(axis), 2);
            Value pair = pairs.apply(Index.with(at, axis, place.quotient()));
            return place.remainder().isConstant()
                    ? pair.part(place.remainder().constant() == 0 ? ".im" : ".re")
                    : code.let(words / 2, Cost.of(2), "$ == 0 ? $.im : $.re", place.remainder(), pair, pair);
        }

        private Value oriented(Value point) {
            return transform.inverse() ? code.let(words, Cost.NONE, "with_parts_exchanged($)", point) : point;
        }

        private Value scaled(Value bin) {
            return transform.scale() == 1
                    ? bin
                    : code.let(words, Cost.of(2, dtype), "$ * $", bin, real(transform.scale()));
        }

        private String real(double number) {
            return KernelName.instance("static_cast", dtype.realPart()) + "(" + Double.toHexString(number) + ")";
        }
    }
}
