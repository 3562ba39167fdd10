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
import io.warpline.plan.FusedCode;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.plan.Split;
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
        Joining joining,
        Function<Graph, List<Node>> schedule,
        boolean takesSides)
        implements Passes {
    public static Compiler of(Capabilities capabilities) {
        return new Compiler(
                Simplify::apply,
                Stream.of(List.of(Statistics.EXPAND), capabilities.rewrites(), List.of(Pads.EXPAND))
                        .<Rewrite<?>>flatMap(List::stream)
                        .toList(),
                new Fuse(capabilities.costs(), capabilities.takesMatrices(), Formula.MAX_TERMS),
                capabilities.joining(),
                Schedule::of,
                capabilities.takesSides());
    }

    /** A plan that needs no kernel of its own, and whether {@link #compile} would give no other. */
    public record Quick(Plan plan, boolean isFinal) {}

    public Plan compile(Graph graph) {
        assert Verifier.verify(graph);
        Graph simplified = run(simplify, graph);
        return planOf(graph, simplified, rewriteAndFuse(simplified));
    }

    public Quick compileQuickly(Graph graph) {
        assert Verifier.verify(graph);
        Graph simplified = run(simplify, graph);
        Graph apart = fuse(rewrite(simplified));
        boolean isFinal = !joining.mayJoin(apart);
        return new Quick(
                planOf(graph, simplified, runAndFuse(isFinal ? joining::join : joining::leaveApart, apart)), isFinal);
    }

    @Override
    public Graph rewriteAndFuse(Graph graph) {
        return runAndFuse(joining::join, fuse(rewrite(graph)));
    }

    @Override
    public Graph fuse(Graph graph) {
        return run(fuse, graph);
    }

    @Override
    public Emitted emit(Graph fused) {
        return Emitter.emit(fused, schedule.apply(fused), takesSides);
    }

    private Plan planOf(Graph graph, Graph simplified, Graph fused) {
        Emitted whole = emit(fused);
        long heapBytes =
                graph.heapBytes() + (simplified.equals(graph) ? 0 : simplified.heapBytes()) + fused.heapBytes();
        boolean joinsElementWise = whole.contents().instructions().stream()
                .anyMatch(each -> each.primitive() instanceof Primitive.Fused kernel
                        && kernel.code().kind() == FusedCode.Kind.LOOP);
        return joinsElementWise
                ? new Plan(whole.contents(), () -> splitsOfRejoined(simplified), heapBytes + fused.heapBytes())
                : new Plan(whole.contents(), () -> GraphSplit.allOf(simplified, fused, whole, this), heapBytes);
    }

    private List<Split> splitsOfRejoined(Graph simplified) {
        Graph fused = runAndFuse(joining::joinForParts, fuse(rewrite(simplified)));
        return GraphSplit.allOf(simplified, fused, emit(fused), this);
    }

    private Graph rewrite(Graph graph) {
        Graph rewritten = graph;
        for (Rewrite<?> rewrite : rewrites) {
            rewritten = run(rewrite, rewritten);
        }
        return rewritten.equals(graph) ? graph : run(simplify, rewritten);
    }

    /** A pass over kernels may leave some that need stores of their own. */
    private Graph runAndFuse(UnaryOperator<Graph> pass, Graph fused) {
        Graph changed = run(pass, fused);
        return changed.equals(fused) ? fused : fuse(changed);
    }

    private static Graph run(UnaryOperator<Graph> pass, Graph graph) {
        Graph result = pass.apply(graph);
        assert result.equals(graph) || Verifier.verify(graph, result);
        return result;
    }
}
