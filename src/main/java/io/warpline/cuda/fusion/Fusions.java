package io.warpline.cuda.fusion;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.warpline.compiler.Joining;
import io.warpline.cuda.driver.Hardware;
import io.warpline.cuda.fusion.Candidate.Trial;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.Node;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/**
 * The pass that makes one kernel of several.
 *
 * <pre>
 * m = max(x); e = store(exp(x - m)); y = store(e / sum(e))      y = fused(x)
 * </pre>
 *
 * {@link Grouping} finds the kernels that could be one, {@link Chooser} those that should, and {@link Replacement} makes the new graph.
 */
public final class Fusions implements Joining {
    /** Each keeps the graph of an item, of up to a few hundred nodes. */
    private static final int MAX_CACHED_CANDIDATES = 256;

    private final Cache<Candidate.Key, List<Candidate.Outcome>> outcomes = Caffeine.newBuilder()
            .maximumSize(MAX_CACHED_CANDIDATES)
            .executor(Runnable::run)
            .build();

    private final Estimates estimates;
    private final Comparator<Trial> preference;

    public Fusions(Hardware hardware) {
        this(hardware, Comparator.comparingDouble(Trial::nanos));
    }

    /** Every way of writing a kernel must be right, and not only the quickest. */
    Fusions(Hardware hardware, Comparator<Trial> preference) {
        this.estimates = new Estimates(hardware);
        this.preference = preference;
    }

    @Override
    public Graph join(Graph graph) {
        return join(graph, _ -> true);
    }

    @Override
    public Graph joinForParts(Graph graph) {
        return join(graph, trial -> !trial.outcome().mapping().isTiled());
    }

    private Graph join(Graph graph, Predicate<Trial> isTaken) {
        if (!mayJoin(graph)) {
            return graph;
        }
        Chooser chooser = chooserFor(graph);
        List<Node> kernels = graph.nodes().stream()
                .filter(node -> !node.op().isFusible() && !(node.op() instanceof ArrayOp.Result))
                .filter(node -> !Members.isTransparent(node) || chooser.isRoot(node))
                .toList();
        return Replacement.of(
                graph,
                Grouping.of(kernels, estimates.hardware()).stream()
                        .flatMap(group -> chooser.choose(group).stream())
                        .filter(isTaken)
                        .toList());
    }

    @Override
    public Graph leaveApart(Graph graph) {
        return Replacement.of(
                graph,
                graph.nodes().stream()
                        .filter(node -> Members.canJoin(node) && Members.isAlwaysFused(node))
                        .map(chooserFor(graph)::alone)
                        .toList());
    }

    @Override
    public boolean mayJoin(Graph graph) {
        return graph.nodes().stream().anyMatch(this::isPromising);
    }

    private boolean isPromising(Node node) {
        return Members.canJoin(node) && (Members.isAlwaysFused(node) || estimates.isLarge(node));
    }

    private Chooser chooserFor(Graph graph) {
        return new Chooser(graph, estimates, preference, outcomes);
    }
}
