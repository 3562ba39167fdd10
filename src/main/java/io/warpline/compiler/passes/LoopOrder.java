package io.warpline.compiler.passes;

import io.warpline.graph.Graph;
import io.warpline.graph.LoopOp;
import io.warpline.graph.Node;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Brings each loop's nodes together in a schedule, where its exit was. First come its entry and its first values, then what the test
 * needs, the test, and the rest, with each {@linkplain Updates update} as late as lets it work in place.
 */
final class LoopOrder {
    private final Updates updates;

    /** By the entry of each loop: the nodes that run once in each of its trips. The exit of an inner loop stands for all of that. */
    private final Map<Node, List<Node>> trips = new HashMap<>();

    private final BitSet done = new BitSet();
    private final List<Node> order = new ArrayList<>();

    private LoopOrder(Updates updates) {
        this.updates = updates;
    }

    static List<Node> of(Graph graph, List<Node> schedule, Updates updates) {
        if (!graph.hasLoops()) {
            return schedule;
        }
        LoopOrder loops = new LoopOrder(updates);
        List<Node> outside = new ArrayList<>();
        for (Node node : schedule) {
            Node loop = node.loop();
            if (!(node.op() instanceof LoopOp.Enter || node.op() instanceof LoopOp.Carried)) {
                (loop == null ? outside : loops.trips.computeIfAbsent(loop, _ -> new ArrayList<>())).add(node);
            }
        }
        outside.forEach(loops::add);
        return loops.order;
    }

    private void add(Node node) {
        if (node.op() instanceof LoopOp.Exit) {
            addLoop(node);
        }
        done.set(node.id());
        order.add(node);
    }

    private void addLoop(Node exit) {
        Node test = exit.input(0);
        Node enter = test.input(0);
        add(enter);
        LoopOp.Exit.carriedOf(exit).forEach(this::add);
        List<Node> trip = trips.getOrDefault(enter, List.of());
        Set<Node> needed = missingFor(test);
        trip.stream().filter(needed::contains).forEach(this::add);
        List<Node> rest = trip.stream().filter(node -> !hasRun(node)).toList();
        while (!rest.isEmpty()) {
            rest = addThoseReady(rest);
        }
    }

    /** Returns the others. If updates wait for each other, the first goes ahead and is copied later. */
    private List<Node> addThoseReady(List<Node> nodes) {
        List<Node> waiting = new ArrayList<>();
        for (Node node : nodes) {
            boolean isReady = node.op() instanceof LoopOp.Exit
                    ? waiting.isEmpty()
                    : node.inputs().stream().allMatch(this::hasRun) && !updates.waits(node, this::hasRun);
            if (isReady) {
                add(node);
            } else {
                waiting.add(node);
            }
        }
        if (waiting.size() == nodes.size()) {
            add(waiting.removeFirst());
        }
        return waiting;
    }

    /** The node, and all that it depends on that has not run. */
    private Set<Node> missingFor(Node wanted) {
        Set<Node> missing = new HashSet<>();
        Deque<Node> unseen = new ArrayDeque<>();
        for (Node node = wanted; node != null; node = unseen.poll()) {
            if (!hasRun(node) && missing.add(node)) {
                unseen.addAll(node.inputs());
            }
        }
        return missing;
    }

    private boolean hasRun(Node node) {
        return done.get(node.id());
    }
}
