package io.warpline.compiler.split;

import io.warpline.compiler.passes.Emitted;
import io.warpline.expand.Reduction;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.Dimension;
import io.warpline.graph.Fusion;
import io.warpline.graph.Graph;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.IndexMap;
import io.warpline.graph.Node;
import io.warpline.graph.Verifier;
import io.warpline.plan.Instruction;
import io.warpline.plan.Plan;
import io.warpline.plan.Primitive;
import io.warpline.plan.Split;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Plans the parts of a job, by shortening one axis throughout its graph.
 *
 * <p>If no node folds the axis or has it within its items, the fused graph is cut. A part then has the whole job's kernels, each of which knows its model, so
 * splitting changes no bit. Otherwise the simplified graph is cut, in which a variance or a norm is still one node with a rule for
 * combining, and each stage goes through the later passes by itself.
 */
public final class GraphSplit implements Split {
    /** Of the largest inputs. Each costs some passes over the graph to try. */
    private static final int MAX_AXES = 16;

    private final BatchAxis axis;
    private final Graph graph;
    private final @Nullable Emitted model;
    private final Passes passes;
    private final int firstDownload;
    private final int firstState;

    /** {@code model} is null unless the axis is the fused graph's. */
    private GraphSplit(BatchAxis axis, @Nullable Emitted model, Passes passes) {
        this.axis = axis;
        this.graph = axis.graph();
        this.model = model;
        this.passes = passes;
        this.firstDownload = graph.inputs().size();
        this.firstState = firstDownload + graph.roots().size();
    }

    /** One for each axis of the inputs along which the whole job can be cut. A loop's trips tie all its items together. */
    public static List<Split> allOf(Graph simplified, Graph fused, Emitted whole, Passes passes) {
        if (fused.hasLoops()) {
            return List.of();
        }
        List<Node> fusedInputs = fused.inputs();
        List<BatchAxis> tried = new ArrayList<>();
        List<Split> splits = new ArrayList<>();
        for (Node input : simplified.inputs().stream()
                .sorted(Comparator.comparingLong(node -> -node.type().sizeBytes()))
                .toList()) {
            for (int place : input.axes()) {
                if (input.length(place) < 2
                        || tried.size() == MAX_AXES
                        || tried.stream().anyMatch(earlier -> earlier.isValid() && earlier.placeIn(input) == place)) {
                    continue;
                }
                BatchAxis axis = new BatchAxis(simplified, input, place);
                tried.add(axis);
                if (axis.isValid()) {
                    BatchAxis ofKernels = new BatchAxis(fused, fusedInputs.get(positionOf(input)), place);
                    boolean keepsBits = !axis.isFolded() && ofKernels.isValid() && !ofKernels.isFolded();
                    splits.add(
                            keepsBits ? new GraphSplit(ofKernels, whole, passes) : new GraphSplit(axis, null, passes));
                }
            }
        }
        return splits;
    }

    @Override
    public long length() {
        return axis.length();
    }

    @Override
    public boolean isFolded() {
        return axis.isFolded();
    }

    @Override
    public boolean cutsIntoItems() {
        return model == null && !isFolded();
    }

    @Override
    public boolean cutsStoredTensor() {
        return graph.inputs().stream().anyMatch(input -> ((ArrayOp.Input) input.op()).isStored() && isSplit(input));
    }

    @Override
    public Stage part(long items) {
        GraphBuilder builder = new GraphBuilder(graph.nodes().size());
        List<Node> copies = shortened(builder, items);
        List<Node> states = new ArrayList<>();
        for (Node node : folding()) {
            builder.setOrigin(node.origin());
            states.addAll(Combiner.of(node).partial().apply(copies.get(node.id())));
        }
        return stage(builder, copies, states, root -> isSplit(root) || !isFolded());
    }

    @Override
    public Stage combine(long parts) {
        List<Node> ofPart = shortened(new GraphBuilder(graph.nodes().size()), 1);
        GraphBuilder builder = new GraphBuilder(graph.nodes().size());
        int[] buffer = {firstState};
        List<Node> copies = graph.copyInto(builder, (_, node, inputs) -> {
            if (axis.roleOf(node) != BatchAxis.Role.FOLDING) {
                return builder.add(node.op(), inputs);
            }
            Combiner combiner = Combiner.of(node);
            List<Reduction> states = combiner.partial().apply(ofPart.get(node.id())).stream()
                    .map(state -> new ArrayOp.Input(
                            buffer[0]++,
                            state.dtype(),
                            Shape.of(parts).append(state.shape().lengths()),
                            false))
                    .map(stacked -> new Reduction(builder.input(stacked), List.of(0)))
                    .toList();
            return combiner.combine().apply(states).as(node.dtype()).reshape(node.shape());
        });
        return stage(builder, copies, List.of(), root -> !isSplit(root));
    }

    /** Every node as a part with so many items has it. */
    private List<Node> shortened(GraphBuilder builder, long items) {
        return graph.copyInto(builder, (_, node, inputs) -> {
            builder.setOrigin(model == null ? node.origin() : node.id());
            int place = axis.placeIn(node);
            if (place == Dimension.NONE) {
                return builder.add(node.op(), inputs);
            }
            long length = node.length(place) / length() * items;
            Shape shape = node.shape().with(place, length);
            return builder.add(
                    switch (node.op()) {
                        case ArrayOp.Input input -> new ArrayOp.Input(input.position(), input.dtype(), shape, false);
                        case ArrayOp.Reindex(IndexMap map) -> new ArrayOp.Reindex(map.withLength(place, length));
                        case ArrayOp.Reshape _ -> new ArrayOp.Reshape(shape);
                        case ArrayOp.Pad pad -> new ArrayOp.Pad(pad.mode(), pad.before(), shape);
                        default -> node.op();
                    },
                    inputs);
        });
    }

    /** It gives the states, and those of the job's outputs and checks that are wanted. */
    private Stage stage(GraphBuilder builder, List<Node> copies, List<Node> states, Predicate<Node> wanted) {
        List<Node> outputs = new ArrayList<>(states);
        List<Graph.Check> checks = new ArrayList<>();
        List<Portion> downloads = new ArrayList<>();
        states.forEach(state -> downloads.add(new Portion(
                firstState + downloads.size(), Share.ENTRY, 1, state.type().sizeBytes())));
        List<Node> roots = graph.roots();
        for (int index = 0; index < roots.size(); index++) {
            Node root = roots.get(index);
            int check = index - graph.outputs().size();
            if (wanted.test(root)) {
                downloads.add(portionOf(firstDownload + index, root));
                if (check < 0) {
                    outputs.add(copies.get(root.id()));
                } else {
                    checks.add(new Graph.Check(
                            copies.get(root.id()), graph.checks().get(check).failure()));
                }
            }
        }
        Graph cut = builder.finish(outputs, checks);
        assert Verifier.verify(cut);
        List<Node> inputs = graph.inputs();
        List<Portion> sources = cut.inputs().stream()
                .map(GraphSplit::positionOf)
                .map(position -> position < firstDownload ? portionOf(position, inputs.get(position)) : all(position))
                .toList();
        Plan.Contents contents = model == null
                ? passes.emit(passes.rewriteAndFuse(cut)).contents()
                : modelled(passes.emit(passes.fuse(cut)), model);
        return new Stage(new Plan(contents, List::of, 0), sources, downloads);
    }

    /** Gives each instruction of a part the whole job's as its model. Its origins are nodes of the whole job's fused graph until then. */
    private Plan.Contents modelled(Emitted part, Emitted whole) {
        Map<Integer, List<Primitive>> byKernel = new HashMap<>();
        for (Emitted.Entry entry : whole.entries()) {
            byKernel.computeIfAbsent(entry.kernel().id(), _ -> new ArrayList<>())
                    .add(entry.instruction().primitive());
        }
        Plan.Contents contents = part.contents();
        List<Instruction> instructions = new ArrayList<>();
        for (Emitted.Entry entry : part.entries()) {
            Instruction own = entry.instruction();
            Primitive primitive = own.primitive();
            List<Primitive> alike = byKernel.getOrDefault(entry.kernel().origin(), List.of()).stream()
                    .filter(primitive.getClass()::isInstance)
                    .toList();
            instructions.add(new Instruction(
                    primitive,
                    alike.size() == 1 ? alike.getFirst() : primitive,
                    own.runsOnce(),
                    entry.kernel().op() instanceof Fusion fusion
                            ? fusion.origins()
                            : own.origins().stream()
                                    .map(node -> graph.nodes().get(node).origin())
                                    .toList()));
        }
        return new Plan.Contents(
                contents.buffers(), contents.inputs(), instructions, contents.outputs(), contents.checks());
    }

    /** The items come together in their order. A flag is raised if that of any part is. */
    private Portion portionOf(int buffer, Node node) {
        int place = axis.placeIn(node);
        if (place == Dimension.NONE) {
            return isSplit(node)
                    ? new Portion(buffer, Share.ENTRY, 1, node.type().sizeBytes())
                    : all(buffer);
        }
        long runs = node.shape().dropLast(node.rank() - place).elementCount();
        return new Portion(
                buffer, Share.ITEMS, runs, runs == 0 ? 0 : node.type().sizeBytes() / runs / length());
    }

    private List<Node> folding() {
        return graph.nodes().stream()
                .filter(node -> axis.roleOf(node) == BatchAxis.Role.FOLDING)
                .toList();
    }

    private boolean isSplit(Node node) {
        return axis.roleOf(node) == BatchAxis.Role.SPLIT;
    }

    private static int positionOf(Node input) {
        return ((ArrayOp.Input) input.op()).position();
    }

    private static Portion all(int buffer) {
        return new Portion(buffer, Share.WHOLE, 1, 0);
    }
}
