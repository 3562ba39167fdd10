package io.warpline.graph;

import io.warpline.plan.Axis;
import io.warpline.plan.View;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * Where each element of a view lies in its source. The source's index is an origin, plus a step for each axis of the view times the
 * position along that axis. Two such maps make one, so a view of a view is one view.
 */
public final class IndexMap {
    /** What {@link #sourceAxisOf} gives for an axis that repeats its source. */
    public static final int REPEATS = -1;

    /** And for one that takes less than a whole axis, or takes it out of order. */
    public static final int CUTS = -2;

    private final long[] origin;
    private final Shape shape;

    /** That of an axis of length 1 is zero, so that equal views have equal maps. */
    private final long[][] steps;

    private IndexMap(long[] origin, long[] lengths, long[][] steps) {
        this.origin = origin;
        this.shape = Shape.of(lengths);
        this.steps = new long[lengths.length][];
        Arrays.setAll(this.steps, axis -> lengths[axis] == 1 ? new long[origin.length] : steps[axis]);
    }

    static IndexMap identity(Shape shape) {
        long[][] steps = new long[shape.rank()][shape.rank()];
        for (int axis = 0; axis < steps.length; axis++) {
            steps[axis][axis] = 1;
        }
        return new IndexMap(new long[steps.length], shape.lengths(), steps);
    }

    public Shape shape() {
        return shape;
    }

    public IndexMap withLength(int axis, long length) {
        return withShape(shape.with(axis, length));
    }

    public IndexMap withShape(Shape other) {
        return new IndexMap(origin, other.lengths(), steps);
    }

    /** The same view of elements that lie in memory. */
    public View applyTo(View source) {
        List<Axis> axes = new ArrayList<>(steps.length);
        for (int axis = 0; axis < steps.length; axis++) {
            axes.add(new Axis(shape.length(axis), offsetOf(steps[axis], source)));
        }
        return new View(source.buffer(), source.origin() + offsetOf(origin, source), axes);
    }

    /** The axis of the source that this one runs through from end to end, and alone, or else {@link #REPEATS} or {@link #CUTS}. */
    public int sourceAxisOf(int axis, Shape source) {
        int[] moved = IntStream.range(0, origin.length)
                .filter(other -> steps[axis][other] != 0)
                .toArray();
        if (moved.length != 1) {
            return moved.length == 0 ? REPEATS : CUTS;
        }
        boolean isAlone = Stream.of(steps).filter(step -> step[moved[0]] != 0).count() == 1;
        return isAlone && steps[axis][moved[0]] == 1 && source.length(moved[0]) == shape.length(axis) ? moved[0] : CUTS;
    }

    /** Whether it takes neighbouring positions of every axis, in their order. */
    public boolean isBox() {
        return steps.length == origin.length && Arrays.deepEquals(steps, identity(shape).steps);
    }

    /** Where it begins along an axis of its source. */
    public long originAlong(int axis) {
        return origin[axis];
    }

    /** How far one step along an axis goes along an axis of its source. */
    public long stepAlong(int axis, int sourceAxis) {
        return steps[axis][sourceAxis];
    }

    /** The listed axes, in that order. One that is left out stays at its first position. */
    IndexMap select(List<Integer> order) {
        return new IndexMap(
                origin,
                order.stream().mapToLong(shape::length).toArray(),
                order.stream().map(axis -> steps[axis]).toArray(long[][]::new));
    }

    /** Adds an axis of length 1. */
    IndexMap expand(int position) {
        return new IndexMap(
                origin,
                ArrayUtils.insert(position, shape.lengths(), 1L),
                ArrayUtils.insert(position, steps, new long[origin.length]));
    }

    /** Turns the last two axes, which are equally long, into one that moves along both. */
    IndexMap diagonal() {
        int rows = steps.length - 2;
        long[][] joined = Arrays.copyOf(steps, rows + 1);
        joined[rows] = sum(steps[rows], steps[rows + 1], 1);
        return new IndexMap(origin, shape.dropLast(1).lengths(), joined);
    }

    /** Turns the last axis into two: {@code count} windows that start {@code hop} apart, and their elements. */
    IndexMap windows(long count, long size, long hop) {
        IndexMap starts = slice(steps.length - 1, 0, count, hop);
        return new IndexMap(
                origin, starts.shape.append(size).lengths(), ArrayUtils.add(starts.steps, steps[steps.length - 1]));
    }

    IndexMap slice(int axis, long start, long count, long step) {
        long[][] sliced = steps.clone();
        sliced[axis] = sum(new long[origin.length], steps[axis], count > 1 ? step : 1);
        return new IndexMap(
                sum(origin, steps[axis], count == 0 ? 0 : start),
                shape.with(axis, count).lengths(),
                sliced);
    }

    IndexMap broadcastTo(Shape target) {
        int added = target.rank() - steps.length;
        long[][] stretched = new long[target.rank()][];
        Arrays.setAll(stretched, axis -> axis < added ? new long[origin.length] : steps[axis - added]);
        return new IndexMap(origin, target.lengths(), stretched);
    }

    /** This view of what {@code inner} shows, as a view of that one's source. */
    IndexMap after(IndexMap inner) {
        long[][] composed = new long[steps.length][];
        Arrays.setAll(composed, axis -> inner.move(new long[inner.origin.length], steps[axis]));
        return new IndexMap(inner.move(inner.origin, origin), shape.lengths(), composed);
    }

    /** Whether every element that it shows exists in a source of that shape. */
    boolean liesWithin(Shape source) {
        long[] least = origin.clone();
        long[] most = origin.clone();
        for (int axis = 0; axis < steps.length; axis++) {
            for (int other = 0; other < origin.length; other++) {
                long span = steps[axis][other] * (shape.length(axis) - 1);
                (span < 0 ? least : most)[other] += span;
            }
        }
        return source.rank() == origin.length
                && (shape.elementCount() == 0
                        || IntStream.range(0, origin.length)
                                .allMatch(axis -> least[axis] >= 0 && most[axis] < source.length(axis)));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof IndexMap map
                && shape.equals(map.shape)
                && Arrays.equals(origin, map.origin)
                && Arrays.deepEquals(steps, map.steps);
    }

    @Override
    public int hashCode() {
        return Objects.hash(shape, Arrays.hashCode(origin), Arrays.deepHashCode(steps));
    }

    /** The source's index, such as {@code [i1, 2 i0 + 1]}. */
    @Override
    public String toString() {
        return IntStream.range(0, origin.length).mapToObj(this::spell).toList().toString();
    }

    private String spell(int sourceAxis) {
        List<String> terms = new ArrayList<>();
        for (int axis = 0; axis < steps.length; axis++) {
            long step = steps[axis][sourceAxis];
            if (step != 0) {
                terms.add((step == 1 ? "" : step + " ") + "i" + axis);
            }
        }
        if (origin[sourceAxis] != 0 || terms.isEmpty()) {
            terms.add(Long.toString(origin[sourceAxis]));
        }
        return String.join(" + ", terms);
    }

    /** The source's index that lies so many steps along each axis from {@code start}. */
    private long[] move(long[] start, long[] counts) {
        for (int axis = 0; axis < counts.length; axis++) {
            start = sum(start, steps[axis], counts[axis]);
        }
        return start;
    }

    private static long[] sum(long[] start, long[] step, long count) {
        long[] sum = new long[start.length];
        Arrays.setAll(sum, axis -> start[axis] + step[axis] * count);
        return sum;
    }

    private static long offsetOf(long[] index, View source) {
        long offset = 0;
        for (int axis = 0; axis < index.length; axis++) {
            offset += index[axis] * source.axis(axis).stride();
        }
        return offset;
    }
}
