package io.warpline.plan;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A strided look at a value. Making a view moves no data. A negative axis number counts from the end.
 *
 * @param origin where the first element lies, in elements
 */
public record View(Buffer value, long origin, List<Axis> axes) implements Expression {
    public View {
        axes = List.copyOf(axes);
    }

    /** The whole of {@code value} in row-major order. */
    public static View dense(Buffer value, Shape shape) {
        Deque<Axis> axes = new ArrayDeque<>();
        long stride = 1;
        for (int axis = shape.rank() - 1; axis >= 0; axis--) {
            axes.addFirst(new Axis(shape.length(axis), stride));
            stride *= shape.length(axis);
        }
        return new View(value, 0, List.copyOf(axes));
    }

    public static View of(Buffer value, TensorType type) {
        View rowMajor = dense(value, type.shape());
        return type.columnMajor() ? dense(value, rowMajor.reversed().shape()).reversed() : rowMajor;
    }

    @Override
    public DType dtype() {
        return value.dtype();
    }

    @Override
    public Shape shape() {
        return Shape.of(axes.stream().mapToLong(Axis::length).toArray());
    }

    public int rank() {
        return axes.size();
    }

    public Axis axis(int axis) {
        return axes.get(Math.floorMod(axis, rank()));
    }

    public long length(int axis) {
        return axis(axis).length();
    }

    /** Where each matrix starts: this view without its last two axes. */
    public View batch() {
        return dropLast(2);
    }

    /** Whether this is the whole of its value in row-major order. */
    public boolean isDense() {
        long stride = 1;
        for (Axis axis : axes.reversed()) {
            if (axis.length() != 1 && axis.stride() != stride) {
                return false;
            }
            stride *= axis.length();
        }
        return origin == 0 && stride == value.elementCount();
    }

    public boolean isEmpty() {
        return shape().elementCount() == 0;
    }

    /** The listed axes, in that order. One that is left out stays at its first position. */
    public View select(List<Integer> order) {
        return withAxes(order.stream().map(axes::get).toList());
    }

    /** The other axes, with these at their first position. */
    public View without(Collection<Integer> dropped) {
        return select(IntStream.range(0, rank())
                .boxed()
                .filter(axis -> !dropped.contains(axis))
                .toList());
    }

    public View dropLast(int count) {
        return withAxes(axes.subList(0, rank() - count));
    }

    public View moveAxis(int from, int to) {
        List<Axis> moved = new ArrayList<>(axes);
        moved.add(Math.floorMod(to, rank()), moved.remove(Math.floorMod(from, rank())));
        return withAxes(moved);
    }

    public View transposed() {
        return moveAxis(-1, -2);
    }

    public View reversed() {
        return withAxes(axes.reversed());
    }

    /** Adds an axis of length 1, which becomes number {@code position}. */
    public View expand(int position) {
        List<Axis> expanded = new ArrayList<>(axes);
        expanded.add(Math.floorMod(position, rank() + 1), new Axis(1, 0));
        return withAxes(expanded);
    }

    /** Puts other axes in the place of one. */
    public View replace(int axis, List<Axis> replacements) {
        List<Axis> replaced = new ArrayList<>(axes);
        replaced.remove(Math.floorMod(axis, rank()));
        replaced.addAll(Math.floorMod(axis, rank()), replacements);
        return withAxes(replaced);
    }

    public View slice(int axis, long start, long count) {
        return slice(axis, start, count, 1);
    }

    /** {@code count} positions of an axis, from {@code start} and {@code step} apart, which may be backwards. */
    public View slice(int axis, long start, long count, long step) {
        long stride = axis(axis).stride();
        return new View(value, count == 0 ? origin : origin + start * stride, axes)
                .replace(axis, List.of(new Axis(count, count > 1 ? stride * step : stride)));
    }

    /** One diagonal of each matrix, as the last axis. Positive offsets lie above the main one. */
    public View diagonal(long offset) {
        long top = -Math.clamp(offset, -length(-2), 0);
        long left = Math.clamp(offset, 0, length(-1));
        long count = Math.min(length(-2) - top, length(-1) - left);
        return slice(-2, top, count)
                .slice(-1, left, count)
                .dropLast(1)
                .replace(-1, List.of(new Axis(count, axis(-2).stride() + axis(-1).stride())));
    }

    /** The elements at int64 indices along an axis. The indices broadcast against the other axes. */
    public Expression lookUp(int axis, Expression index) {
        return new Lookup(slice(axis, 0, 1), axis(axis), index);
    }

    public View broadcastTo(Shape shape) {
        Deque<Axis> stretched = new ArrayDeque<>();
        for (int back = 1; back <= shape.rank(); back++) {
            boolean repeats = back > rank() || length(-back) == 1;
            stretched.addFirst(
                    new Axis(shape.length(-back), repeats ? 0 : axis(-back).stride()));
        }
        return withAxes(List.copyOf(stretched));
    }

    /** This batch of matrices, repeated to fill {@code batch}. */
    public View broadcastBatch(Shape batch) {
        return broadcastTo(batch.append(length(-2), length(-1)));
    }

    private View withAxes(List<Axis> others) {
        return new View(value, origin, others);
    }
}
