package io.warpline.ops;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A strided look at a value. Making a view moves no data. */
public record View(Value value, List<Axis> axes) {
    public View {
        axes = List.copyOf(axes);
    }

    /** The whole of {@code value} in row-major order. */
    public static View dense(Value value, Shape shape) {
        Deque<Axis> axes = new ArrayDeque<>();
        long stride = 1;
        for (int axis = shape.rank() - 1; axis >= 0; axis--) {
            axes.addFirst(new Axis(shape.length(axis), stride));
            stride *= shape.length(axis);
        }
        return new View(value, List.copyOf(axes));
    }

    static View of(Value value, TensorType type) {
        View rowMajor = dense(value, type.shape());
        return type.columnMajor() ? dense(value, rowMajor.reversed().shape()).reversed() : rowMajor;
    }

    public DType dtype() {
        return value.dtype();
    }

    public int rank() {
        return axes.size();
    }

    /** An axis; a negative number counts from the end. */
    public Axis axis(int axis) {
        return axes.get(Math.floorMod(axis, rank()));
    }

    public long length(int axis) {
        return axis(axis).length();
    }

    public Shape shape() {
        return Shape.of(axes.stream().mapToLong(Axis::length).toArray());
    }

    /** Where each matrix starts: this view without its last two axes. */
    public View batch() {
        return dropLast(2);
    }

    /** Whether this is the whole of its value in row-major order. */
    boolean isDense() {
        long stride = 1;
        for (Axis axis : axes.reversed()) {
            if (axis.length() != 1 && axis.stride() != stride) {
                return false;
            }
            stride *= axis.length();
        }
        return stride == value.elementCount();
    }

    /** The listed axes, in that order. One that is left out stays at its first position. */
    View select(List<Integer> order) {
        return new View(value, order.stream().map(axes::get).toList());
    }

    View dropLast(int count) {
        return new View(value, axes.subList(0, rank() - count));
    }

    View moveAxis(int from, int to) {
        List<Axis> moved = new ArrayList<>(axes);
        moved.add(Math.floorMod(to, rank()), moved.remove(Math.floorMod(from, rank())));
        return new View(value, moved);
    }

    /** Adds an axis of length 1, which becomes number {@code position}. */
    View expand(int position) {
        List<Axis> expanded = new ArrayList<>(axes);
        expanded.add(position, new Axis(1, 0));
        return new View(value, expanded);
    }

    /** The first {@code length} positions of the last axis. */
    View truncate(long length) {
        List<Axis> truncated = new ArrayList<>(axes);
        truncated.set(rank() - 1, new Axis(length, axis(-1).stride()));
        return new View(value, truncated);
    }

    View broadcastTo(Shape shape) {
        Deque<Axis> stretched = new ArrayDeque<>();
        for (int back = 1; back <= shape.rank(); back++) {
            boolean repeats = back > rank() || length(-back) == 1;
            stretched.addFirst(
                    new Axis(shape.length(-back), repeats ? 0 : axis(-back).stride()));
        }
        return new View(value, List.copyOf(stretched));
    }

    /** This batch of matrices, repeated to fill {@code batch}. */
    View broadcastBatch(Shape batch) {
        return broadcastTo(batch.append(length(-2), length(-1)));
    }

    private View reversed() {
        return new View(value, axes.reversed());
    }
}
