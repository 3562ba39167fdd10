package io.warpline.ops;

import static java.util.Objects.requireNonNull;

import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** One axis of a job, followed through all its steps: where it lies in each tensor, and what each node does with it. */
final class BatchAxis {
    enum Role {
        /** The node does not meet the axis. */
        APART,
        /** It works on each part by itself. */
        SPLIT,
        /** It folds the axis away. */
        MERGING,
        /** It needs the result of one that does. */
        AFTER
    }

    private final Outline outline;
    private final long length;
    private final Map<Graph.Source, Integer> places = new HashMap<>();
    private final Map<Integer, Batches.Dimension> dimensions = new HashMap<>();
    private final List<Role> roles = new ArrayList<>();

    private BatchAxis(Outline outline, long length) {
        this.outline = outline;
        this.length = length;
    }

    /** Every axis of the inputs along which the whole job can be cut. */
    static List<BatchAxis> allOf(Outline outline) {
        List<BatchAxis> found = new ArrayList<>();
        for (int position = 0; position < outline.inputs().size(); position++) {
            Graph.Source input = new Graph.Input(position);
            Shape shape = outline.inputs().get(position).type().shape();
            IntStream.range(0, shape.rank())
                    .filter(place -> shape.length(place) > 1)
                    .forEach(place -> {
                        BatchAxis axis = new BatchAxis(outline, shape.length(place));
                        if (found.stream().noneMatch(earlier -> earlier.placeIn(input) == place)
                                && axis.follow(input, place)
                                && axis.assignRoles()) {
                            found.add(axis);
                        }
                    });
        }
        return found;
    }

    long length() {
        return length;
    }

    /** {@link Batches#NONE} if the tensor does not have it. */
    int placeIn(Graph.Source source) {
        return places.getOrDefault(source, Batches.NONE);
    }

    Role roleOf(int node) {
        return roles.get(node);
    }

    /** Of a node that is split or merging. */
    Batches.Dimension dimensionOf(int node) {
        return requireNonNull(dimensions.get(node));
    }

    boolean isFolded() {
        return roles.contains(Role.MERGING);
    }

    /** Spreads forwards, and backwards to whatever a node reads beside it. Returns false if some node couples its items. */
    private boolean follow(Graph.Source start, int place) {
        places.put(start, place);
        int known;
        do {
            known = places.size();
            if (!IntStream.range(0, outline.nodes().size()).allMatch(this::visit)) {
                return false;
            }
        } while (places.size() > known);
        return true;
    }

    private boolean visit(int node) {
        Outline.Node lowered = outline.nodes().get(node);
        List<Graph.Source> tensors =
                new ArrayList<>(outline.graph().nodes().get(node).sources());
        IntStream.range(0, lowered.outputs().size()).forEach(index -> tensors.add(new Graph.Output(node, index)));
        if (tensors.stream().noneMatch(places::containsKey)) {
            return true;
        }
        for (Batches.Dimension dimension : lowered.batches().dimensions()) {
            Optional<Map<Graph.Source, Integer>> implied = placesIf(dimension, lowered, tensors);
            if (implied.isPresent()) {
                dimensions.put(node, dimension);
                places.putAll(implied.get());
                return true;
            }
        }
        return false;
    }

    /** Where the axis lies in a node's tensors if it is that dimension, unless that goes against what is known. */
    private Optional<Map<Graph.Source, Integer>> placesIf(
            Batches.Dimension dimension, Outline.Node node, List<Graph.Source> tensors) {
        List<Shape> inputs = node.batches().inputs();
        Map<Graph.Source, Integer> implied = new HashMap<>();
        for (int index = 0; index < tensors.size(); index++) {
            boolean isInput = index < inputs.size();
            Shape shape = isInput
                    ? inputs.get(index)
                    : node.outputs().get(index - inputs.size()).shape();
            int place = isInput ? dimension.ofInputs().get(index) : dimension.ofOutputs();
            if (isInput && place != Batches.NONE && shape.length(place) == 1) {
                place = Batches.NONE;
            }
            Graph.Source tensor = tensors.get(index);
            if ((place != Batches.NONE && shape.length(place) != length)
                    || implied.getOrDefault(tensor, places.getOrDefault(tensor, place)) != place) {
                return Optional.empty();
            }
            implied.put(tensor, place);
        }
        implied.values().removeIf(place -> place == Batches.NONE);
        return Optional.of(implied);
    }

    /** Returns false if a part would need a merged result, as {@code x - mean(x)} does. */
    private boolean assignRoles() {
        for (Graph.Node node : outline.graph().nodes()) {
            Batches.Dimension dimension = dimensions.get(roles.size());
            boolean isAfter = node.sources().stream()
                    .anyMatch(source -> source instanceof Graph.Output output
                            && EnumSet.of(Role.MERGING, Role.AFTER).contains(roles.get(output.node())));
            if (dimension == null) {
                roles.add(isAfter ? Role.AFTER : Role.APART);
            } else if (isAfter) {
                return false;
            } else {
                roles.add(dimension.merger() == null ? Role.SPLIT : Role.MERGING);
            }
        }
        return !dimensions.isEmpty();
    }
}
