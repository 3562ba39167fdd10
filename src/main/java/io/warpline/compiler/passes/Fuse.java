package io.warpline.compiler.passes;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Graph;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.LoopOp;
import io.warpline.graph.Node;
import io.warpline.graph.ReduceOp;
import io.warpline.plan.Buffer;
import io.warpline.plan.Operator;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.work.CostModel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Decides where kernels end, by putting stores into a graph. All the fusible nodes between them are then one formula.
 *
 * <pre>
 * e = exp(x - m)            e = store(exp(x - m))     if two readers would cost more than its memory
 * y = e / sum(e)            y = store(e / sum(e))     an output is always in memory
 * </pre>
 *
 * A node is also stored if a reader needs it in memory, or if the kernel would grow too large.
 *
 * @param maxTerms of one kernel. With none to spare, each node has a kernel to itself.
 */
public record Fuse(CostModel costs, BiPredicate<Node, View> takesMatrices, int maxTerms)
        implements UnaryOperator<Graph> {
    /** A broadcast can be far larger than any device. One past both of these is computed as often as it takes. */
    private static final double AMPLE_BYTES = 256 << 20;

    private static final double MAX_GROWTH = 16;

    @Override
    public Graph apply(Graph graph) {
        Uses uses = new Uses(graph);
        Set<Node> crowdedOut = new HashSet<>();
        Graph fused = new Run(this, uses, Set.of(), crowdedOut, new HashMap<>()).over(graph);
        // What one reader has had to store, the others need not compute again.
        crowdedOut.removeIf(node -> uses.of(node).passes() <= 1);
        return crowdedOut.isEmpty()
                ? fused
                : new Run(this, uses, crowdedOut, new HashSet<>(), new HashMap<>()).over(graph);
    }

    private boolean isWorthStoring(Node node, Footprint footprint, Uses uses, Node old) {
        Uses.Count count = uses.of(old);
        if (count.evaluations() <= 1) {
            return false;
        }
        long elements = node.shape().elementCount();
        // Each reader makes its own random numbers, so they take no memory unless they are broadcast.
        if (footprint.isRandom(elements) && count.evaluations() <= count.passes()) {
            return false;
        }
        double size = (double) node.type().sizeBytes();
        double read = footprint.readBytes(elements);
        // A number that follows from its index in a step or two is had as cheaply as by loading it.
        if (read == 0 && footprint.workBytes() <= 2 * costs.bytesOf(Operator.ADD, DType.INT64)) {
            return false;
        }
        double saved = (count.evaluations() - 1) * footprint.workBytes() * (double) elements
                + (count.passes() - uses.passesBesideInputs(old) - 1) * read;
        return saved > (count.passes() + 1) * size + costs.kernelBytes()
                && size <= Math.max(AMPLE_BYTES, MAX_GROWTH * read);
    }

    /**
     * The pass over one graph.
     *
     * @param wanted old nodes that it must store
     * @param crowdedOut gets those that it stores because a reader's kernel has no room for them
     * @param footprints those of the new graph's fusible nodes
     */
    private record Run(Fuse rules, Uses uses, Set<Node> wanted, Set<Node> crowdedOut, Map<Node, Footprint> footprints) {
        Graph over(Graph graph) {
            return graph.rewrite(this::copy, root -> meet(root, Access.DENSE, root));
        }

        Node copy(GraphBuilder graph, Node old, List<Node> given) {
            List<Node> inputs = new ArrayList<>(given);
            for (int index = 0; index < inputs.size(); index++) {
                inputs.set(index, meet(inputs.get(index), Access.of(old, index), old));
            }
            if (old.op() instanceof LoopOp.Exit) {
                separateMoves(inputs);
            }
            Node node = graph.add(old.op(), inputs);
            while (!fits(node, old) && storeLargest(old, inputs)) {
                node = graph.add(old.op(), inputs);
            }
            Uses.Count count = uses.of(old);
            boolean computes = old.op() instanceof ArrayOp.Apply || old.op() instanceof ArrayOp.Lookup;
            return computes
                            && (count.needsMemory()
                                    || wanted.contains(old)
                                    || rules.isWorthStoring(node, footprintOf(node), uses, old))
                    ? store(node)
                    : node;
        }

        /** The input, or a copy of it that its reader can read so. */
        Node meet(Node input, Access access, Node reader) {
            if (access == Access.FORMULA || !input.op().isFusible()) {
                return input;
            }
            View view = input.viewOfMemory(Run::standIn);
            boolean serves = view != null
                    && (access == Access.OPERAND || !view.buffer().equals(Buffer.NONE))
                    && (view.isDense()
                            || access == Access.OPERAND
                            || access == Access.STRIDED
                            || (access == Access.MATRICES && rules.takesMatrices.test(reader, view)));
            return serves ? input : store(input);
        }

        /** A carried value that becomes another is copied first, since its own next value may replace it before the trip ends. */
        private static void separateMoves(List<Node> inputsOfExit) {
            int count = inputsOfExit.size() / 2;
            for (int place = 1; place <= count; place++) {
                Node next = inputsOfExit.get(count + place);
                if (next.base().op() instanceof LoopOp.Carried && !next.equals(inputsOfExit.get(place))) {
                    inputsOfExit.set(count + place, store(next));
                }
            }
        }

        private boolean fits(Node node, Node old) {
            if (old.op().isFusible()) {
                // A kernel may convert its result.
                return footprintOf(node).fits(rules.maxTerms - 1)
                        && (!(node.op() instanceof ArrayOp.Reshape)
                                || new FormulaBuilder(node, Run::standIn).isStrided());
            }
            if (old.op() instanceof ReduceOp.Reduce || old.op() instanceof ReduceOp.Violation) {
                int operands = footprintOf(node.input(0)).operands();
                return operands > 0
                        && (operands <= Primitive.Reduce.MAX_OPERANDS_AT_ANY_RANK
                                || node.input(0).rank() <= Primitive.Reduce.MAX_RANK_WITH_ANY_OPERANDS);
            }
            return true;
        }

        /** Returns false if all are in memory already. */
        private boolean storeLargest(Node old, List<Node> inputs) {
            Optional<Node> largest = IntStream.range(0, inputs.size())
                    .filter(index -> Access.of(old, index) == Access.FORMULA)
                    .mapToObj(inputs::get)
                    .filter(input -> input.op().isFusible())
                    .max(Comparator.comparingInt(input -> footprintOf(input).size()));
            largest.ifPresent(stored -> crowdedOut.add(old.input(inputs.indexOf(stored))));
            largest.ifPresent(stored -> inputs.replaceAll(input -> input.equals(stored) ? store(input) : input));
            return largest.isPresent();
        }

        private Footprint footprintOf(Node node) {
            if (!node.op().isFusible()) {
                return Footprint.ofMemory(node);
            }
            Footprint known = footprints.get(node);
            if (known == null) {
                Footprint beneath = Footprint.NONE;
                for (int index = 0; index < node.inputs().size(); index++) {
                    beneath = Access.of(node, index) == Access.FORMULA
                            ? beneath.and(footprintOf(node.input(index)))
                            : beneath;
                }
                known = Footprint.of(node, beneath, rules.costs);
                footprints.put(node, known);
            }
            return known;
        }

        private static Node store(Node node) {
            return node.then(new ArrayOp.Store());
        }

        private static Buffer standIn(Node node) {
            return new Buffer(node.id(), node.dtype(), node.shape().elementCount(), false);
        }
    }
}
