package io.warpline.cuda.codegen;

import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.cuda.codegen.team.Context;
import io.warpline.cuda.codegen.team.Held;
import io.warpline.cuda.codegen.team.Team;
import io.warpline.cuda.codegen.team.Team.Position;
import io.warpline.cuda.codegen.team.Team.Share;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import java.util.ArrayList;
import java.util.List;

/** Writes running sums and products. If an item has lines enough, each is one thread's. Otherwise the team takes them one by one. */
final class Scans {
    private final Context context;
    private final Elements elements;
    private final Node node;
    private final int axis;
    private final Accumulator accumulator;
    private final Held results;

    private Scans(Context context, Elements elements, Node node, int axis) {
        this.context = context;
        this.elements = elements;
        this.node = node;
        this.axis = axis;
        this.accumulator = Accumulator.of(context, node);
        this.results = new Held(context, node.dtype(), node.shape().lengths());
    }

    static Held of(Context context, Elements elements, Node node, ReduceOp.Scan scan) {
        Scans scans = new Scans(context, elements, node, Math.floorMod(scan.axis(), node.rank()));
        Team team = context.team();
        long[] lines = node.shape().with(scan.axis(), 1).lengths();
        if (2 * Share.whole(lines).elements() >= team.size() + 1) {
            team.each(team.share(lines, true), 0, scans::alone);
        } else {
            team.each(Share.whole(lines), 0, line -> scans.together(line.at()));
        }
        return scans.results;
    }

    private void alone(Position line) {
        Value state = accumulator.identity();
        for (long place = 0; place < node.length(axis); place++) {
            List<Index> at = Index.with(line.at(), axis, Index.of(place));
            state = accumulator.join(state, stateAt(at));
            results.put(new Position(at, line.guard()), accumulator.finish(state, node.dtype()));
        }
    }

    /** In each turn, a thread scans its own adjacent elements, and the team scans their totals. */
    private void together(List<Index> line) {
        Share share = context.team().share(new long[] {node.length(axis)}, false);
        List<Position> positions = new ArrayList<>();
        context.team()
                .each(
                        share,
                        0,
                        own -> positions.add(
                                new Position(Index.with(line, axis, own.at().getFirst()), own.guard())));
        int vector = share.spread().vector();
        Value carry = accumulator.identity();
        for (int first = 0; first < positions.size(); first += vector) {
            List<Position> turn = positions.subList(first, first + vector);
            List<Value> states = new ArrayList<>();
            for (Position position : turn) {
                Value own = stateAt(position.at());
                states.add(states.isEmpty() ? own : accumulator.join(states.getLast(), own));
            }
            Value guard = turn.getFirst().guard();
            Value prefix = accumulator.overTeam(
                    "scan",
                    2,
                    guard == null
                            ? states.getLast()
                            : context.code()
                                    .let(
                                            accumulator.words(),
                                            Cost.of(2),
                                            "$ ? $ : $",
                                            guard,
                                            states.getLast(),
                                            accumulator.identity()));
            Value before = accumulator.join(carry, prefix.part(".before"));
            for (int place = 0; place < vector; place++) {
                results.putOwn(
                        turn.get(place), accumulator.finish(accumulator.join(before, states.get(place)), node.dtype()));
            }
            carry = accumulator.join(carry, prefix.part(".total"));
        }
    }

    private Value stateAt(List<Index> at) {
        return accumulator.lift(elements.of(node.input(0), at), 0);
    }
}
