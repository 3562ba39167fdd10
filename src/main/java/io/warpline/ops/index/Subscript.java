package io.warpline.ops.index;

import io.warpline.expand.Lookups;
import io.warpline.graph.Node;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A key, matched with the axes of a tensor.
 *
 * <p>The tensor first gets an axis of length 1 for each {@code None} and each boolean scalar, so that every entry has axes of its own.
 * Slices and integers then choose a {@link Region}, in which the arrays {@linkplain Pick pick} from whole axes. As in NumPy, the arrays'
 * axes stay in their place if the arrays and integers are neighbours in the key, and otherwise come first.
 */
final class Subscript {
    private final Shape shape;
    private final List<Slice> slices = new ArrayList<>();
    private final List<Pick> picks = new ArrayList<>();
    private final List<Integer> added = new ArrayList<>();
    private final List<Integer> kept = new ArrayList<>();
    private final List<Integer> picked = new ArrayList<>();
    private final List<Integer> dropped = new ArrayList<>();
    private final int place;
    private Node x;

    /** Throws a {@link Problem} if the key does not fit. {@code arrays} gives the inputs that it names: int64 indices, or masks. */
    Subscript(Node tensor, Key key, Function<String, Node> arrays) {
        this.shape = tensor.shape();
        this.x = tensor;
        int named =
                key.entries().stream().mapToInt(entry -> axesOf(entry, arrays)).sum();
        if (named > shape.rank()) {
            throw Problem.invalid(
                    "The key indexes %d axes, but the input 'x', of shape %s, has %d.", named, shape, shape.rank());
        }
        int first = -1;
        boolean hasGap = false;
        boolean areApart = false;
        for (Key.Entry entry : key.entries()) {
            if (entry instanceof Key.Range || entry == Key.Word.NONE || entry == Key.Word.ELLIPSIS) {
                hasGap = first >= 0;
            } else {
                first = first < 0 ? kept.size() : first;
                areApart |= hasGap;
            }
            match(entry, arrays, shape.rank() - named);
        }
        keepWhole(x.rank() - slices.size());
        this.place = areApart ? 0 : Math.max(0, first);
    }

    List<Pick> picks() {
        return picks;
    }

    /** The number of the result's first axis that comes from the arrays. */
    int place() {
        return place;
    }

    /** The lengths of the axes that the arrays pick from. */
    Shape pickedShape() {
        return x.select(picked).shape();
    }

    /** The region, with the picked axes side by side from {@link #place}. Without arrays, this is the result of indexing. */
    Node view() {
        return region().read().select(order()).dropLast(dropped.size());
    }

    /** The same, with the picked axes as one. */
    Node lines() {
        return Lookups.joined(
                view(), IntStream.range(place, place + picked.size()).boxed().toList(), place);
    }

    /** The shape of the result, if the arrays broadcast to that one. */
    Shape shapeWith(Shape ofArrays) {
        Node others = region().read();
        return others.select(kept.subList(0, place))
                .shape()
                .append(ofArrays.lengths())
                .append(others.select(kept.subList(place, kept.size())).shape().lengths());
    }

    /** The tensor, with other elements in the place of {@link #view}. They have its rank, and broadcast to it. */
    Node replaced(Node elements) {
        List<Integer> order = order();
        Node value = elements.appendAxes(dropped.size())
                .select(x.axes().stream().map(order::indexOf).toList());
        return region().write(value).without(added);
    }

    private static int axesOf(Key.Entry entry, Function<String, Node> arrays) {
        return switch (entry) {
            case Key.Position _, Key.Range _ -> 1;
            case Key.Array(String input) ->
                arrays.apply(input).dtype() == DType.BOOL ? arrays.apply(input).rank() : 1;
            case Key.Word _ -> 0;
        };
    }

    private void match(Key.Entry entry, Function<String, Node> arrays, int unnamed) {
        switch (entry) {
            case Key.Range range -> next(kept, Slice.of(range.start(), range.stop(), range.step(), nextLength()));
            case Key.Position(long index) -> {
                if (index < -nextLength() || index >= nextLength()) {
                    throw Problem.invalid(
                            "The index %d is out of range for axis %d of the input 'x', of shape %s.",
                            index, slices.size() - added.size(), shape);
                }
                next(dropped, new Slice(Math.floorMod(index, nextLength()), 1, 1));
            }
            case Key.Array(String input) -> pick(input, arrays.apply(input));
            case Key.Word.ELLIPSIS -> keepWhole(unnamed);
            case Key.Word.NONE -> {
                addAxis();
                keepWhole(1);
            }
            case Key.Word.TRUE, Key.Word.FALSE -> {
                addAxis();
                pick("key", x.graph().constant(DType.INT64, 0).broadcastTo(Shape.of(entry == Key.Word.TRUE ? 1 : 0)));
            }
        }
    }

    private void pick(String input, Node array) {
        boolean isMask = array.dtype() == DType.BOOL;
        if (isMask && array.rank() == 0) {
            addAxis();
            array = array.expand(0);
        }
        List<Integer> axes = IntStream.range(slices.size(), slices.size() + (isMask ? array.rank() : 1))
                .boxed()
                .toList();
        Shape lengths = x.select(axes).shape();
        if (isMask && !lengths.equals(array.shape())) {
            throw Problem.invalid(
                    "The mask '%s' has shape %s, but the axes of 'x' that it indexes have lengths %s. They must be equal.",
                    input, array.shape(), lengths);
        }
        picks.add(new Pick(input, array, lengths.elementCount()));
        axes.forEach(_ -> next(picked, Slice.whole(nextLength())));
    }

    private void addAxis() {
        x = x.expand(slices.size());
        added.add(slices.size());
    }

    private void keepWhole(int count) {
        IntStream.range(0, count).forEach(_ -> next(kept, Slice.whole(nextLength())));
    }

    private long nextLength() {
        return x.length(slices.size());
    }

    private void next(List<Integer> role, Slice slice) {
        role.add(slices.size());
        slices.add(slice);
    }

    private Region region() {
        return new Region(x, Collections.unmodifiableList(slices));
    }

    private List<Integer> order() {
        return Stream.of(kept.subList(0, place), picked, kept.subList(place, kept.size()), dropped)
                .flatMap(List::stream)
                .toList();
    }
}
