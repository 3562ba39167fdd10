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
import java.util.BitSet;

/** A rough count of the instructions behind each node's elements, before any are written. It says how a team should go about the node. */
final class Work {
    /** A node that is read in two ways counts twice, which over many levels would outgrow any number. */
    private static final double MAX_WORK = 1e9;

    /** Every thread keeps every result of a fold that the team does together. */
    private static final int MAX_COOPERATIVE_RESULTS = 16;

    private final Context context;
    private final double[] work;
    private final BitSet cooperative = new BitSet();
    private final BitSet byRows = new BitSet();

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
                        case ArrayOp.Reindex _, ArrayOp.Reshape _, ArrayOp.Store _ -> beneath;
                        case ArrayOp.Concat _, ArrayOp.Lookup _ -> beneath + 3;
                        case ReduceOp.Reduce _, Matmul _ -> ofFold(node);
                        default -> {
                            byRows.set(node.id(), node.op() instanceof ArrayOp.Result);
                            yield 1;
                        }
                    });
        }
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
