package io.warpline.compiler;

import io.warpline.compiler.passes.Emitted;
import io.warpline.compiler.passes.Emitter;
import io.warpline.compiler.passes.Fuse;
import io.warpline.compiler.passes.Schedule;
import io.warpline.compiler.passes.Simplify;
import io.warpline.compiler.split.GraphSplit;
import io.warpline.compiler.split.Passes;
import io.warpline.expand.Pads;
import io.warpline.expand.Statistics;
import io.warpline.graph.Graph;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.graph.Verifier;
import io.warpline.plan.Formula;
import io.warpline.plan.Plan;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Takes a graph through the passes to its plan.
 *
 * @param rewrites the back end's, and whatever else comes between simplifying and fusing
 */
public record Compiler(
        UnaryOperator<Graph> simplify,
        List<Rewrite<?>> rewrites,
        Fuse fuse,
        Function<Graph, List<Node>> schedule,
        boolean takesSides)
        implements Passes {
    public static Compiler of(Capabilities capabilities) {
        return new Compiler(
                Simplify::apply,
                Stream.of(List.of(Statistics.EXPAND), capabilities.rewrites(), List.of(Pads.EXPAND))
                        .<Rewrite<?>>flatMap(List::stream)
                        .toList(),
                new Fuse(capabilities.costs(), capabilities.takesTransposed(), Formula.MAX_TERMS),
                Schedule::of,
                capabilities.takesSides());
    }

    public Plan compile(Graph graph) {
        assert Verifier.verify(graph);
        Graph simplified = run(simplify, graph);
        Graph fused = rewriteAndFuse(simplified);
        Emitted whole = emit(fused);
        return new Plan(
                whole.contents(),
                () -> GraphSplit.allOf(simplified, fused, whole, this),
                graph.heapBytes() + (simplified.equals(graph) ? 0 : simplified.heapBytes()) + fused.heapBytes());
    }

    @Override
    public Graph rewriteAndFuse(Graph graph) {
        Graph rewritten = graph;
        for (Rewrite<?> rewrite : rewrites) {
            rewritten = run(rewrite, rewritten);
        }
        return fuse(rewritten.equals(graph) ? graph : run(simplify, rewritten));
    }

    @Override
    public Graph fuse(Graph graph) {
        return run(fuse, graph);
    }

    @Override
    public Emitted emit(Graph fused) {
        return Emitter.emit(fused, schedule.apply(fused), takesSides);
    }

    private static Graph run(UnaryOperator<Graph> pass, Graph graph) {
        Graph result = pass.apply(graph);
        assert result.equals(graph) || Verifier.verify(graph, result);
        return result;
    }
}
