package io.warpline.cuda.codegen;

import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.team.Context;
import io.warpline.cuda.codegen.team.Mapping;
import io.warpline.cuda.codegen.team.Team;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A rough count of the instructions behind each node's elements, before any are written. It says how a team should go about the node. */
final class Work {
    /** A node that is read in two ways counts twice, which over many levels would outgrow any number. */
    private static final double MAX_WORK = 1e9;

    /** Every thread keeps every result of a fold that the team does together. */
    private static final int MAX_COOPERATIVE_RESULTS = 16;

    /** What folds must have in common to share a loop. With equally many reductions beneath them, neither needs the other's result. */
    private record Loop(int depth, Shape input, List<Integer> axes, Team.Share terms) {}

    private final Context context;
    private final double[] work;
    private final BitSet cooperative = new BitSet();
    private final BitSet byRows = new BitSet();
    private final Map<Node, List<Node>> loops = new HashMap<>();

    Work(Context context, Graph graph) {
        this.context = context;
        this.work = new double[graph.nodes().size()];
        for (Node node : graph.nodes()) {
            double beneath = node.inputs().stream().mapToDouble(this::of).sum();
            byRows.set(node.id(), node.inputs().stream().anyMatch(input -> byRows.get(input.id())));
            work[node.id()] = Math.min(
                    MAX_WORK,
                    switch (node.op()) {
                        case ArrayOp.Constant _, ArrayOp.Argument _ -> 0;
                        case ArrayOp.Apply apply ->
                            beneath
                                    + Cost.of(
                                                    apply.operator(),
                                                    node.inputs().getLast().dtype(),
                                                    node.dtype())
                                            .instructions();
                        case ArrayOp.Reindex _, ArrayOp.Reshape _, ArrayOp.Rotation _, ArrayOp.Store _ -> beneath;
                        case ArrayOp.Concat _, ArrayOp.Lookup _ -> beneath + 3;
                        case ReduceOp.Reduce _, Matmul _ -> ofFold(node);
                        default -> {
                            byRows.set(node.id(), node.op() instanceof ArrayOp.Result);
                            yield 1;
                        }
                    });
        }
        findLoops(graph);
    }

    /** For one element, in the thread that needs it. */
    double of(Node node) {
        return work[node.id()];
    }

    /** For one term of a reduction or a product. A factor that is costly is mostly computed once for many terms. */
    double ofTerm(Node fold) {
        return fold.op() instanceof Matmul ? Cost.ofProduct(fold.dtype()).instructions() + 0.5 : of(fold.input(0)) + 2;
    }

    /** Whether the team should share out the terms of a fold, and not its results. */
    boolean isCooperative(Node node) {
        return cooperative.get(node.id());
    }

    /** The cooperative folds that go through their terms in one loop with this one, which is among them. */
    List<Node> loopOf(Node fold) {
        return loops.getOrDefault(fold, List.of(fold));
    }

    /** Whether the elements of a row share work, as those of a product do. */
    boolean hasRows(Node node) {
        return byRows.get(node.id());
    }

    Team.Share shareOf(Node node) {
        return context.team().share(node.shape().lengths(), hasRows(node));
    }

    /** Of the terms of a cooperative fold. */
    Team.Share shareOfTerms(Node fold) {
        return context.team()
                .share(Folds.termsOf(fold), fold.inputs().stream().anyMatch(input -> byRows.get(input.id())));
    }

    /** What one loop has loaded and computed is gone by the next. Folds that are written out share their terms anyway. */
    private void findLoops(Graph graph) {
        int[] depths = new int[graph.nodes().size()];
        Map<Loop, List<Node>> groups = new HashMap<>();
        for (Node node : graph.nodes()) {
            node.inputs().forEach(input -> depths[node.id()] = Math.max(depths[node.id()], depths[input.id()]));
            if (node.op() instanceof ReduceOp.Reduce reduce) {
                int depth = depths[node.id()]++;
                if (isCooperative(node)) {
                    Loop loop = new Loop(depth, node.input(0).shape(), reduce.axes(), shareOfTerms(node));
                    groups.computeIfAbsent(loop, _ -> new ArrayList<>()).add(node);
                }
            }
        }
        groups.values().stream()
                .filter(group -> group.stream().anyMatch(this::isLong))
                .forEach(group -> group.forEach(fold -> loops.put(fold, group)));
    }

    private boolean isLong(Node fold) {
        return ofTerm(fold)
                        * (double) (fold.shape().elementCount()
                                * shareOfTerms(fold).count())
                > context.mapping().unrolled();
    }

    private double ofFold(Node fold) {
        Mapping mapping = context.mapping();
        long results = fold.shape().elementCount();
        double alone = (double) Team.Share.whole(Folds.termsOf(fold)).elements() * ofTerm(fold);
        double meeting = 4.0 * Integer.numberOfTrailingZeros(Integer.highestOneBit(mapping.threads() / mapping.parts()))
                + (mapping.parts() > 1 ? 24 + 2 * mapping.parts() : 0);
        double together = (double) results * ((double) shareOfTerms(fold).count() * ofTerm(fold) + meeting);
        boolean isCooperative = mapping.threads() > 1
                && results <= MAX_COOPERATIVE_RESULTS
                && together
                        < (double) context.team()
                                        .share(fold.shape().lengths(), true)
                                        .count()
                                * alone;
        cooperative.set(fold.id(), isCooperative);
        byRows.set(fold.id(), !isCooperative);
        return isCooperative ? 0 : alone;
    }
}
