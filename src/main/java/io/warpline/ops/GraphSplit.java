package io.warpline.ops;

import static java.util.Objects.requireNonNull;

import io.warpline.plan.Expression;
import io.warpline.plan.Plan;
import io.warpline.plan.Split;
import io.warpline.plan.View;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import io.warpline.work.Piece;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Plans the parts of a job by lowering its graph again. */
final class GraphSplit implements Split {
    private final Plan whole;
    private final Outline outline;
    private final Graph graph;
    private final BatchAxis axis;
    private final int firstDownload;
    private final int firstState;

    GraphSplit(Plan whole, Outline outline, BatchAxis axis) {
        this.whole = whole;
        this.outline = outline;
        this.graph = outline.graph();
        this.axis = axis;
        this.firstDownload = outline.inputs().size();
        this.firstState = firstDownload + whole.downloads().size();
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
    public boolean cutsStoredTensor() {
        return whole.inputs().stream()
                .anyMatch(input -> input.isOnDevice()
                        && isCut(new Graph.Input(whole.inputs().indexOf(input))));
    }

    @Override
    public Stage part(long items) {
        return new PartStage(items).stage;
    }

    @Override
    public Stage combine(long parts) {
        List<List<TensorType>> states = new PartStage(1).states;
        PlanBuilder plan = new PlanBuilder(outline.capabilities());
        GraphLowering lowering = new GraphLowering(graph, plan, outline.inputs());
        int buffer = firstState;
        for (int node = 0; node < graph.nodes().size(); node++) {
            switch (axis.roleOf(node)) {
                case APART, AFTER -> lower(lowering, node);
                case SPLIT -> {}
                case MERGING -> {
                    List<View> stacked = new ArrayList<>();
                    for (TensorType state : states.get(node)) {
                        stacked.add(plan.input(
                                buffer++,
                                InputType.sent(new TensorType(
                                        state.dtype(),
                                        Shape.of(parts).append(state.shape().lengths())))));
                    }
                    lowering.bind(
                            node,
                            conform(
                                    plan,
                                    mergerOf(node).merge(plan, stacked),
                                    outline.nodes().get(node).outputs()));
                }
            }
        }
        List<Piece> downloads = emitResults(plan, lowering, source -> !isCut(source));
        Plan built = plan.build(null, null);
        built.checks().forEach(check -> downloads.add(pieceOf(check)));
        return new Stage(
                built, plan.inputPositions().stream().map(GraphSplit::all).toList(), downloads);
    }

    private final class PartStage {
        final Stage stage;

        /** Of each node. */
        final List<List<TensorType>> states = new ArrayList<>();

        PartStage(long items) {
            PlanBuilder plan = new PlanBuilder(outline.capabilities());
            GraphLowering lowering = new GraphLowering(
                    graph,
                    plan,
                    IntStream.range(0, firstDownload)
                            .mapToObj(position -> inputOfPart(position, items))
                            .toList());
            List<Piece> downloads = new ArrayList<>();
            for (int node = 0; node < graph.nodes().size(); node++) {
                List<Expression> partial = List.of();
                switch (axis.roleOf(node)) {
                    case APART, SPLIT -> lower(lowering, node);
                    case MERGING -> partial = mergerOf(node).partial(lowering.call(node, true));
                    case AFTER -> {}
                }
                states.add(
                        partial.stream().map(state -> new Operand(state).type()).toList());
                for (Expression state : partial) {
                    plan.output("state", state, false);
                    downloads.add(new Piece(
                            firstState + downloads.size(),
                            Share.ENTRY,
                            1,
                            new Operand(state).type().sizeBytes()));
                }
            }
            downloads.addAll(emitResults(plan, lowering, source -> isCut(source) || !isFolded()));
            Plan built = plan.build(null, isFolded() ? null : whole);
            built.checks().forEach(check -> downloads.add(pieceOf(check)));
            stage = new Stage(
                    built,
                    plan.inputPositions().stream()
                            .map(position -> piece(
                                    position,
                                    outline.inputs().get(position).type(),
                                    axis.placeIn(new Graph.Input(position))))
                            .toList(),
                    downloads);
        }
    }

    private void lower(GraphLowering lowering, int node) {
        lowering.bind(
                node,
                graph.nodes()
                        .get(node)
                        .operation()
                        .lower(lowering.call(node, axis.roleOf(node) == BatchAxis.Role.SPLIT)));
    }

    private List<Piece> emitResults(PlanBuilder plan, GraphLowering lowering, Predicate<Graph.Source> wanted) {
        List<Piece> pieces = new ArrayList<>();
        for (int index = 0; index < graph.results().size(); index++) {
            Graph.Result result = graph.results().get(index);
            if (wanted.test(result.source())) {
                plan.output(result.name(), lowering.view(result.source()), result.isStatus());
                pieces.add(
                        piece(firstDownload + index, whole.outputs().get(index).type(), axis.placeIn(result.source())));
            }
        }
        return pieces;
    }

    /** The items' statuses come together in their order. A flag is raised if that of any part is. */
    private Piece pieceOf(Plan.Check check) {
        int index = whole.checks().stream().map(Plan.Check::key).toList().indexOf(check.key());
        int buffer = firstDownload + whole.outputs().size() + index;
        Shape batch = whole.checks().get(index).batch();
        int node = check.key().node();
        return switch (axis.roleOf(node)) {
            case APART, AFTER -> all(buffer);
            case SPLIT, MERGING ->
                batch == null
                        ? new Piece(buffer, Share.ENTRY, 1, check.value().sizeBytes())
                        : piece(
                                buffer,
                                new TensorType(check.value().dtype(), batch),
                                axis.dimensionOf(node).ofOutputs());
        };
    }

    private InputType inputOfPart(int position, long items) {
        InputType input = outline.inputs().get(position);
        int place = axis.placeIn(new Graph.Input(position));
        TensorType type = input.type();
        return place == Batches.NONE
                ? input
                : InputType.sent(new TensorType(type.dtype(), type.shape().with(place, items), type.columnMajor()));
    }

    private boolean isCut(Graph.Source source) {
        return axis.placeIn(source) != Batches.NONE;
    }

    private Batches.Merger mergerOf(int node) {
        return requireNonNull(axis.dimensionOf(node).merger());
    }

    private static List<Expression> conform(PlanBuilder plan, List<Expression> merged, List<TensorType> types) {
        return IntStream.range(0, types.size())
                .<Expression>mapToObj(index -> plan.reshape(
                        merged.get(index).as(types.get(index).dtype()),
                        types.get(index).shape()))
                .toList();
    }

    private static Piece piece(int buffer, TensorType type, int place) {
        if (place == Batches.NONE) {
            return all(buffer);
        }
        long[] lengths = type.shape().lengths();
        long before = Shape.of(Arrays.copyOfRange(lengths, 0, place)).elementCount();
        long after =
                Shape.of(Arrays.copyOfRange(lengths, place + 1, lengths.length)).elementCount();
        return new Piece(
                buffer,
                Share.ITEMS,
                type.columnMajor() ? after : before,
                (type.columnMajor() ? before : after) * type.dtype().sizeBytes());
    }

    private static Piece all(int buffer) {
        return new Piece(buffer, Share.WHOLE, 1, 0);
    }
}
