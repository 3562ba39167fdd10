package io.warpline.compiler.passes;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.LibraryOp;
import io.warpline.graph.LoopOp;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import java.util.BitSet;

/**
 * Finds the work that merged jobs can share. What depends on no job's own data, such as a window, a chirp or the factors of a stored
 * matrix, is computed once for a launch.
 */
final class Sharing {
    private final BitSet ofEachJob = new BitSet();
    private final BitSet copied = new BitSet();

    Sharing(Graph graph) {
        for (Node node : graph.nodes()) {
            boolean isOwn =
                    node.op() instanceof LoopOp || (node.op() instanceof ArrayOp.Input input && !input.isStored());
            for (Node input : node.inputs()) {
                isOwn |= ofEachJob.get(input.id());
            }
            ofEachJob.set(node.id(), isOwn);
        }
        graph.roots().forEach(root -> copied.set(root.base().id()));
        for (Node node : graph.nodes().reversed()) {
            if (!isCommon(node) && takesWholeBuffers(node)) {
                node.inputs().forEach(input -> copied.set(input.base().id()));
            } else if (copied.get(node.id()) && node.op() instanceof ArrayOp.Result(int index) && index == 0) {
                copied.set(node.input(0).id());
            } else if (copied.get(node.id()) && node.op() instanceof LibraryOp) {
                copied.set(node.inputs().getLast().base().id());
            }
        }
    }

    /** Whether such a kernel can find a job's elements only in a buffer that has a copy for each. */
    static boolean takesWholeBuffers(Node kernel) {
        return kernel.op() instanceof LibraryOp
                || kernel.op() instanceof ReduceOp.SegmentSum
                || kernel.op() instanceof ReduceOp.BinSums
                || kernel.op() instanceof ReduceOp.Histogram;
    }

    /** Whether it is the same for all the jobs. */
    boolean isCommon(Node node) {
        return !ofEachJob.get(node.id());
    }

    /** Whether one copy also serves all that read it. */
    boolean isShared(Node node) {
        return isCommon(node) && !copied.get(node.id());
    }
}
