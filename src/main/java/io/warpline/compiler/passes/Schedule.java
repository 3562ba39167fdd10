package io.warpline.compiler.passes;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.Node;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;

/**
 * Puts a fused graph's kernels in order. The graph's own order finishes one result before it starts the next. But a kernel that makes
 * something small of something large runs as soon as it can, so that the large one need not wait in memory for it.
 */
public final class Schedule {
    private static final int MIN_SHRINKING = 8;

    private final Graph graph;
    private final int[] unmet;
    private final BitSet done = new BitSet();
    private final List<Node> order = new ArrayList<>();

    private Schedule(Graph graph) {
        this.graph = graph;
        this.unmet =
                graph.nodes().stream().mapToInt(node -> node.inputs().size()).toArray();
    }

    /** Every node once, after its inputs. */
    public static List<Node> of(Graph graph) {
        Schedule schedule = new Schedule(graph);
        graph.nodes().stream().filter(node -> node.inputs().isEmpty()).forEach(leaf -> schedule.add(leaf, false));
        graph.nodes().forEach(node -> schedule.add(node, true));
        return schedule.order;
    }

    /** Adds a node that is ready, and then what should follow it at once. A job's inputs are in memory in any case. */
    private void add(Node first, boolean takesMemory) {
        Deque<Node> ready = new ArrayDeque<>();
        for (Node node = first; node != null && !done.get(node.id()); node = ready.poll()) {
            done.set(node.id());
            order.add(node);
            for (Node reader : graph.readersOf(node)) {
                if (--unmet[reader.id()] == 0 && (isFree(reader) || (takesMemory && shrinks(reader)))) {
                    ready.add(reader);
                }
            }
        }
    }

    private static boolean isFree(Node node) {
        return node.op().isFusible() || node.op() instanceof ArrayOp.Result;
    }

    private static boolean shrinks(Node kernel) {
        return kernel.inputs().stream()
                .anyMatch(input -> input.base().type().sizeBytes() / MIN_SHRINKING
                        >= kernel.type().sizeBytes());
    }
}
