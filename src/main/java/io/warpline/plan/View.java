package io.warpline.plan;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A strided look at a buffer. Making a view moves no data. A negative axis number counts from the end.
 *
 * @param origin where the first element lies, in elements
 */
public record View(Buffer buffer, long origin, List<Axis> axes) {
    public View {
        axes = List.copyOf(axes);
    }

    /** The whole of {@code buffer} in row-major order. */
    public static View dense(Buffer buffer, Shape shape) {
        Axis[] axes = new Axis[shape.rank()];
        long stride = 1;
        for (int axis = shape.rank() - 1; axis >= 0; axis--) {
            axes[axis] = new Axis(shape.length(axis), stride);
            stride *= shape.length(axis);
        }
        return new View(buffer, 0, List.of(axes));
    }

    public DType dtype() {
        return buffer.dtype();
    }

    public Shape shape() {
        long[] lengths = new long[axes.size()];
        Arrays.setAll(lengths, axis -> axes.get(axis).length());
        return Shape.of(lengths);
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

    /** Whether this is the whole of its buffer in row-major order. */
    public boolean isDense() {
        long stride = 1;
        for (Axis axis : axes.reversed()) {
            if (axis.length() != 1 && axis.stride() != stride) {
                return false;
            }
            stride *= axis.length();
        }
        return origin == 0 && stride == buffer.elementCount();
    }

    /** Whether each matrix lies in row-major or in column-major order, wherever it starts. */
    public boolean hasDenseMatrices() {
        return hasDenseLines() && pitch() == length(isColumnMajor() ? -2 : -1);
    }

    /** The same with any gap after each row or column. */
    public boolean hasDenseLines() {
        Axis line = axis(isColumnMajor() ? -2 : -1);
        return (line.length() == 1 || line.stride() == 1) && pitch() >= line.length();
    }

    public boolean isColumnMajor() {
        return length(-1) > 1 && axis(-1).stride() != 1;
    }

    /** From one row to the next, or from one column if it is column-major. */
    public long pitch() {
        Axis across = axis(isColumnMajor() ? -1 : -2);
        return across.length() == 1 ? length(-1) : across.stride();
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

    /** {@code count} neighbouring positions of an axis, from {@code start}. */
    public View slice(int axis, long start, long count) {
        long stride = axis(axis).stride();
        List<Axis> sliced = new ArrayList<>(axes);
        sliced.set(Math.floorMod(axis, rank()), new Axis(count, stride));
        return new View(buffer, count == 0 ? origin : origin + start * stride, sliced);
    }

    /** The same elements in row-major order, in another shape, or null if no strides can show them so. */
    public @Nullable View reshaped(Shape shape) {
        if (isEmpty()) {
            return new View(buffer, origin, dense(buffer, shape).axes());
        }
        Deque<Axis> unread =
                axes.stream().filter(axis -> axis.length() > 1).collect(Collectors.toCollection(ArrayDeque::new));
        Deque<Axis> made = new ArrayDeque<>();
        // What is left of some neighbouring axes whose elements are evenly spaced.
        Axis run = new Axis(1, 0);
        for (int axis = shape.rank() - 1; axis >= 0; axis--) {
            long length = shape.length(axis);
            while (run.length() % length != 0) {
                Axis outer = unread.removeLast();
                if (run.length() > 1 && outer.stride() != run.stride() * run.length()) {
                    return null;
                }
                run = run.length() == 1 ? outer : new Axis(run.length() * outer.length(), run.stride());
            }
            made.addFirst(new Axis(length, run.stride()));
            run = new Axis(run.length() / length, run.stride() * length);
        }
        return withAxes(List.copyOf(made));
    }

    public View broadcastTo(Shape shape) {
        Axis[] stretched = new Axis[shape.rank()];
        for (int back = 1; back <= shape.rank(); back++) {
            boolean repeats = back > rank() || length(-back) == 1;
            stretched[shape.rank() - back] =
                    new Axis(shape.length(-back), repeats ? 0 : axis(-back).stride());
        }
        return withAxes(List.of(stretched));
    }

    /** This batch of matrices, repeated to fill {@code batch}. */
    public View broadcastBatch(Shape batch) {
        return broadcastTo(batch.append(length(-2), length(-1)));
    }

    private View withAxes(List<Axis> others) {
        return new View(buffer, origin, others);
    }
}
