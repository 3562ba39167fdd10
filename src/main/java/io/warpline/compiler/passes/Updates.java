package io.warpline.compiler.passes;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.LibraryOp;
import io.warpline.graph.LoopOp;
import io.warpline.graph.Node;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the kernels of a fused graph that make the next value of something that a loop carries. One that runs after all that read the
 * old value can write over it, which saves a copy in every trip.
 */
final class Updates {
    /** {@code readers} are the other kernels that must have run first, the loop's test among them. */
    private record Update(Node carried, Set<Node> readers) {}

    private final Map<Node, Update> byKernel = new HashMap<>();

    Updates(Graph graph) {
        graph.nodesOf(LoopOp.Exit.class).forEach(exit -> {
            List<Node> next = LoopOp.Exit.nextOf(exit);
            for (int place = 0; place < next.size(); place++) {
                Node carried = LoopOp.Exit.carriedOf(exit).get(place);
                Node kernel = next.get(place).base();
                if (Objects.equals(kernel.loop(), carried.loop()) && choosesItsTarget(kernel)) {
                    Set<Node> readers = kernelsReading(graph, carried);
                    readers.add(exit.input(0));
                    readers.removeAll(List.of(exit, kernel));
                    byKernel.putIfAbsent(kernel, new Update(carried, readers));
                }
            }
        });
    }

    /** Whether it is such a kernel, and should wait for others. */
    boolean waits(Node kernel, Predicate<Node> hasRun) {
        Update update = byKernel.get(kernel);
        return update != null && !update.readers().stream().allMatch(hasRun);
    }

    /** The carried value that it makes the next of, if no other kernel needs the old one any more. */
    @Nullable
    Node replacedBy(Node kernel, Predicate<Node> hasRun) {
        Update update = byKernel.get(kernel);
        return update == null || waits(kernel, hasRun) ? null : update.carried();
    }

    private static boolean choosesItsTarget(Node kernel) {
        return !(kernel.op() instanceof LibraryOp
                || kernel.op() instanceof LoopOp
                || kernel.op() instanceof ArrayOp.Result);
    }

    private static Set<Node> kernelsReading(Graph graph, Node memory) {
        Set<Node> seen = new HashSet<>();
        Deque<Node> unseen = new ArrayDeque<>(graph.readersOf(memory));
        for (Node node = unseen.poll(); node != null; node = unseen.poll()) {
            if (seen.add(node) && node.op().isFusible()) {
                unseen.addAll(graph.readersOf(node));
            }
        }
        seen.removeIf(node -> node.op().isFusible());
        return seen;
    }
}
