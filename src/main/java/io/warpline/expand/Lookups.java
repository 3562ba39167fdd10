package io.warpline.expand;

import io.warpline.graph.Node;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.LongStream;

/** Reads elements by int64 indices along several axes, or by indices of any shape. Each is one lookup, which fuses with its readers. */
public final class Lookups {
    private Lookups() {}

    /** The same indices from every line along an axis. Their axes take its place. */
    public static Node take(Node x, int axis, Node indices) {
        for (int more = 1; more < indices.rank(); more++) {
            x = x.expand(axis + 1);
        }
        Node taken = x.lookUp(axis, indices.appendAxes(x.rank() - axis - Math.max(1, indices.rank())));
        return indices.rank() == 0 ? taken.without(List.of(axis)) : taken;
    }

    /** Some axes have a list of indices each, and the result has every combination of them, as with NumPy's {@code ix_}. */
    public static Node grid(Node x, SortedMap<Integer, Node> lists) {
        if (lists.isEmpty()) {
            return x;
        }
        List<Integer> axes = List.copyOf(lists.keySet());
        Node source = joined(x, axes, axes.getFirst());
        List<Node> indices = new ArrayList<>();
        for (Map.Entry<Integer, Node> list : lists.entrySet()) {
            source = indices.isEmpty() ? source : source.expand(list.getKey());
            indices.add(list.getValue().appendAxes(x.rank() - 1 - list.getKey()));
        }
        return source.lookUp(axes.getFirst(), flatIndex(indices, x.select(axes).shape()));
    }

    /** Makes one axis of several, in row-major order. It becomes number {@code place}. */
    public static Node joined(Node x, List<Integer> axes, int place) {
        long[] others = x.without(axes).shape().lengths();
        LongStream.Builder lengths = LongStream.builder();
        LongStream.of(others).limit(place).forEach(lengths);
        lengths.add(x.select(axes).shape().elementCount());
        LongStream.of(others).skip(place).forEach(lengths);
        return x.moveAxes(axes, place).reshape(Shape.of(lengths.build().toArray()));
    }

    /** The position in row-major order, from an index for each axis of a shape. */
    public static Node flatIndex(List<Node> indices, Shape shape) {
        Node flat = indices.getFirst();
        for (int axis = 1; axis < indices.size(); axis++) {
            flat = flat.times(flat.number((double) shape.length(axis))).plus(indices.get(axis));
        }
        return flat;
    }
}
