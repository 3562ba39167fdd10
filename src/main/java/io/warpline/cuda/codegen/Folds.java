package io.warpline.cuda.codegen;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.cuda.codegen.team.Context;
import io.warpline.cuda.codegen.team.Held;
import io.warpline.cuda.codegen.team.Team;
import io.warpline.cuda.codegen.team.Team.Position;
import io.warpline.cuda.codegen.team.Team.Share;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes reductions and products of matrices. A thread takes the terms of a result in their order, or the team shares them out and then
 * joins its states. Either way it works on a tile of results at a time, so that a factor that it has loaded serves many.
 */
final class Folds {
    /** The registers of a tile's states. */
    private static final int MAX_TILE_WORDS = 72;

    /** A fold that goes on from one item of a span to the next. */
    final class Running {
        private final Node node;
        private final Accumulator accumulator;
        private final boolean isCooperative;
        private final List<Position> positions = new ArrayList<>();
        private final List<Value> states = new ArrayList<>();

        Running(Node node, Accumulator accumulator, boolean isCooperative) {
            this.node = node;
            this.accumulator = accumulator;
            this.isCooperative = isCooperative;
        }

        /** For one more result. */
        void start(Position position) {
            positions.add(position);
            states.add(accumulator.start());
        }

        /** Adds the current item's terms. With {@code place}, each result has only one, which has that position. */
        void add(@Nullable Value isPresent, @Nullable Value place) {
            Share terms = isCooperative ? work.shareOfTerms(node) : Share.whole(termsOf(node));
            context.team().each(terms, workOfTerm(), term -> addTerm(term, isPresent, place));
        }

        double workOfTerm() {
            return work.ofTerm(node) * positions.size();
        }

        void addTerm(Position term, @Nullable Value isPresent, @Nullable Value place) {
            Value guard = context.code().both(isPresent, term.guard());
            for (int result = 0; result < positions.size(); result++) {
                List<Index> at = positions.get(result).at();
                if (node.op() instanceof ReduceOp.Reduce reduce) {
                    Value element = elements.of(node.input(0), merge(at, term.at(), reduce.axes()));
                    Object position = place == null ? Index.flatten(term.at(), termsOf(node)) : place;
                    accumulator.add(states.get(result), accumulator.lift(element, position), guard);
                } else {
                    addProduct(node, states.get(result), at, term.at().getFirst(), guard);
                }
            }
        }

        Map<Position, Value> finish(DType dtype) {
            Map<Position, Value> results = new LinkedHashMap<>();
            for (int result = 0; result < positions.size(); result++) {
                Value state = states.get(result);
                results.put(
                        positions.get(result),
                        accumulator.finish(isCooperative ? accumulator.overTeam("fold", 1, state) : state, dtype));
            }
            return results;
        }
    }

    private final Context context;
    private final Elements elements;
    private final Work work;

    Folds(Context context, Elements elements, Work work) {
        this.context = context;
        this.elements = elements;
        this.work = work;
    }

    /** The lengths of the axes that a node folds. */
    static long[] termsOf(Node node) {
        return node.op() instanceof ReduceOp.Reduce reduce
                ? reduce.axes().stream().mapToLong(node.input(0)::length).toArray()
                : new long[] {node.input(0).length(-1)};
    }

    /** Starts all the results that this thread has a part in. */
    Running start(Node node) {
        boolean isCooperative = work.isCooperative(node);
        Running running = new Running(node, Accumulator.of(context, node), isCooperative);
        Team team = context.team();
        team.each(
                isCooperative ? Share.whole(node.shape().lengths()) : work.shareOf(node),
                0,
                position -> running.start(isCooperative ? new Position(position.at(), team.isLeader()) : position));
        return running;
    }

    /** Leaves every result in every thread: those of the node, and of the folds that share its loop. */
    Map<Node, Held> together(Node node) {
        List<Running> group = work.loopOf(node).stream().map(this::start).toList();
        context.team()
                .each(
                        work.shareOfTerms(node),
                        group.stream().mapToDouble(Running::workOfTerm).max().orElseThrow(),
                        term -> group.forEach(running -> running.addTerm(term, null, null)));
        Map<Node, Held> all = new LinkedHashMap<>();
        for (Running running : group) {
            Held results =
                    new Held(context, running.node.dtype(), running.node.shape().lengths());
            running.finish(running.node.dtype()).forEach(results::put);
            all.put(running.node, results);
        }
        return all;
    }

    /** The result at a position, and the others of its tile. */
    Map<List<Index>, Value> alone(Node node, List<Index> at) {
        Running running = new Running(node, Accumulator.ofOne(context, node), false);
        boolean isLong = work.of(node) > context.mapping().unrolled();
        (node.op() instanceof Matmul || isLong ? tileOf(node, at) : List.of(at))
                .forEach(position -> running.start(new Position(position, null)));
        running.add(null, null);
        Map<List<Index>, Value> results = new LinkedHashMap<>();
        running.finish(node.dtype()).forEach((position, value) -> results.put(position.at(), value));
        return results;
    }

    private void addProduct(Node node, Value sum, List<Index> at, Index term, @Nullable Value guard) {
        int columns = at.size() - 1;
        Value left = elements.broadcast(node.input(0), Index.with(at, columns, term));
        Value right = elements.broadcast(node.input(1), Index.with(at, columns - 1, term));
        Code code = context.code();
        code.update(
                code.current(),
                sum,
                guard,
                Cost.ofProduct(node.dtype()),
                "$ = plus_product($, $, $)",
                sum,
                sum,
                left,
                right);
    }

    /** The results that this thread is likely to be asked for next: first the rest of its row, and then its other rows. */
    private List<List<Index>> tileOf(Node node, List<Index> at) {
        int most = MAX_TILE_WORDS / Accumulator.of(context, node).words();
        List<List<Index>> tile = List.of(at);
        for (boolean constants : new boolean[] {true, false}) {
            for (int axis = at.size() - 1; axis >= 0; axis--) {
                if (at.get(axis).isConstant() == constants) {
                    int along = axis;
                    List<Index> others = neighbours(at.get(axis), node.length(axis), most / tile.size());
                    tile = tile.stream()
                            .flatMap(position -> others.stream().map(other -> Index.with(position, along, other)))
                            .toList();
                }
            }
        }
        return tile;
    }

    /** No more than {@code most}, of which the index is one. */
    private List<Index> neighbours(Index index, long length, int most) {
        long count =
                index.isConstant() ? length : context.team().siblingsOf(index).size();
        long size = Math.ceilDiv(count, Math.ceilDiv(count, most));
        long first = (index.isConstant()
                        ? index.constant()
                        : context.team().siblingsOf(index).indexOf(index))
                / size
                * size;
        return LongStream.range(first, Math.min(count, first + size))
                .mapToObj(place -> index.isConstant()
                        ? Index.of(place)
                        : context.team().siblingsOf(index).get((int) place))
                .filter(other ->
                        other.equals(index) || (other.max() < length && !other.isConstant()) || index.isConstant())
                .toList();
    }

    private static List<Index> merge(List<Index> result, List<Index> term, List<Integer> axes) {
        return IntStream.range(0, result.size())
                .mapToObj(axis -> axes.contains(axis) ? term.get(axes.indexOf(axis)) : result.get(axis))
                .toList();
    }
}
