package io.warpline.graph;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one loop. A loop that is begun before this one is finished lies within it. */
public final class LoopBuilder {
    private static final int MAX_DEPTH = 16;

    private final GraphBuilder graph;
    private final Node enter;
    private final List<Node> carried = new ArrayList<>();

    public LoopBuilder(GraphBuilder graph, long maxTrips) {
        if (graph.openLoops.size() == MAX_DEPTH) {
            throw Problem.tooLarge("Loops may lie up to %d deep within each other.", MAX_DEPTH);
        }
        this.graph = graph;
        Node tests = graph.constant(DType.INT64, (double) (maxTrips + 1));
        Node outer = graph.openLoops.peek();
        // A job that has left the outer loop must not hold its neighbours in this one.
        this.enter = (outer == null ? tests : tests.where(outer.greaterThan(0), 0))
                .then(new LoopOp.Enter(graph.loopCount++, maxTrips));
        graph.openLoops.push(enter);
    }

    /** Returns the value at the start of each trip. */
    public Node carry(Node first) {
        carried.add(enter.then(new LoopOp.Carried(carried.size()), first));
        return carried.getLast();
    }

    /** Whether a trip can change it. */
    public boolean varies(Node node) {
        return enter.equals(node.loop());
    }

    /**
     * Ends the loop, and returns what some nodes held at its last test. No other node of the loop may be read afterwards.
     *
     * @param condition a bool of no rank that must hold before each trip, or null to take them all. It comes first in what is returned.
     * @param next for each carried value, one of the same type
     * @param wanted carried values, or nodes that are cheap enough to compute before each test
     */
    public List<Node> finish(@Nullable Node condition, List<Node> next, List<Node> wanted) {
        graph.openLoops.pop();
        Node test = graph.add(
                new LoopOp.Test(condition != null),
                Stream.of(Stream.of(enter), Stream.ofNullable(condition), wanted.stream())
                        .flatMap(nodes -> nodes)
                        .toList());
        return graph.add(
                        new LoopOp.Exit(),
                        Stream.of(List.of(test), carried, next)
                                .flatMap(List::stream)
                                .toList())
                .results();
    }
}
