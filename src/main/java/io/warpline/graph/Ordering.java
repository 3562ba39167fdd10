package io.warpline.graph;

import io.warpline.plan.Primitive.Search.Answer;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;

/**
 * The nodes that sort, search, scatter and compact. They take every dtype, and empty arrays. A negative axis counts from the end.
 *
 * <p>The order is NumPy's. The two zeros are equal, and so are all NaNs, which come last in either direction. Complex numbers go by their real part
 * and then by their imaginary part. After them come those whose imaginary part is NaN, those whose real part is, and those with both.
 */
public final class Ordering {
    /**
     * Where a mask is true.
     *
     * @param count how many there are in each line, whether or not all have found room. It lacks the last axis.
     */
    public record Compacted(Node positions, Node count) {}

    /** The results of {@link #sort} and {@link #argsort}. */
    public record Sorted(Node elements, Node order) {}

    private Ordering() {}

    /** Equal elements keep their order, in either direction, and every element keeps its bits. */
    public static Node sort(Node x, int axis, boolean descending) {
        if (x.isEmpty() || x.length(axis) == 1) {
            return x;
        }
        return x.dtype().isComplex()
                ? x.lookUp(axis, argsort(x, axis, descending))
                : along(x, axis, new OrderOp.Sort(descending, true, false)).as(x.dtype());
    }

    /** The float64 median of each real line along the last axis, which is not empty and keeps length 1. It is NaN if an element is. */
    public static Node median(Node lines) {
        Node sorted = sort(lines, -1, false);
        long count = sorted.length(-1);
        return sorted.slice(-1, (count - 1) / 2, 1)
                .wide()
                .plus(sorted.slice(-1, count / 2, 1))
                .scaled(0.5)
                .where(sorted.slice(-1, count - 1, 1).isNaN().not(), Double.NaN);
    }

    /** The int64 positions from which {@link #sort} takes its elements. */
    public static Node argsort(Node x, int axis, boolean descending) {
        if (x.isEmpty() || x.length(axis) == 1) {
            return zeros(x, x.shape());
        }
        if (!x.dtype().isComplex()) {
            return along(x, axis, new OrderOp.Sort(descending, false, true));
        }
        // Stable sorts by each key in turn, the least significant first.
        Node byParts = resorted(argsort(x.imaginary(), axis, descending), x.real(), axis, descending);
        Node realIsNan = oneIfNan(x.real());
        return resorted(byParts, realIsNan.plus(realIsNan).plus(oneIfNan(x.imaginary())), axis, false);
    }

    /** Both for an ascending sort of a list, in the time of one. */
    public static Sorted sorted(Node list) {
        if (list.length(0) <= 1 || list.dtype().isComplex()) {
            Node order = argsort(list, 0, false);
            return new Sorted(list.length(0) <= 1 ? list : list.lookUp(0, order), order);
        }
        Node both = numeric(list).then(new OrderOp.Sort(false, true, true));
        return new Sorted(both.result(0).as(list.dtype()), both.result(1));
    }

    /**
     * For each value, how many entries of an ascending table of rank 1 are less, as an int64. With {@code right}, equal ones count too.
     * They are compared in the dtype that holds both.
     */
    public static Node search(Node table, Node values, boolean right) {
        return search(table, values, right ? Answer.RIGHT : Answer.LEFT);
    }

    /** Whether such a table has each value. NaN equals nothing. */
    public static Node contains(Node table, Node values) {
        Node found = search(table, values, Answer.PRESENCE).as(DType.BOOL);
        return values.dtype().isInexact() ? found.and(values.isNaN().not()) : found;
    }

    private static Node search(Node table, Node values, Answer answer) {
        if (table.isEmpty() || values.isEmpty()) {
            return zeros(values, values.shape());
        }
        DType dtype = table.dtype().promote(values.dtype());
        return numeric(table.as(dtype)).then(new OrderOp.Search(answer), numeric(values.as(dtype)));
    }

    /**
     * A copy of {@code base} in which position {@code indices[j]} of an axis has position {@code j} of the updates. Of equal indices the
     * last wins. One that is negative or too large is dropped.
     *
     * @param indices int64, with {@code j} as their last axis. Any others broadcast to those of the base before {@code axis}.
     * @param updates they are cast to the base's dtype, and broadcast to its shape with as many positions as there are indices
     */
    public static Node scatter(Node base, int axis, Node indices, Node updates) {
        return scatter(base, axis, indices, updates, false);
    }

    /** The same for indices of which no two name the same position, which is quicker. */
    public static Node scatterDistinct(Node base, int axis, Node indices, Node updates) {
        return scatter(base, axis, indices, updates, true);
    }

    private static Node scatter(Node base, int axis, Node indices, Node updates, boolean areDistinct) {
        if (base.isEmpty() || indices.isEmpty()) {
            return base;
        }
        int place = Math.floorMod(axis, base.rank());
        long count = indices.length(-1);
        Node lists = indices.shape().elementCount() == count
                ? indices.flatten()
                : indices.broadcastTo(base.shape().dropLast(base.rank() - place).append(count));
        return base.then(
                new OrderOp.Scatter(place, areDistinct),
                lists,
                updates.as(base.dtype()).broadcastTo(base.shape().with(place, count)));
    }

    /** The int64 positions along the last axis of the elements that are not zero, with room for {@code size}. Past their count it may hold anything. */
    public static Compacted compact(Node x, long size) {
        Node mask = x.as(DType.BOOL);
        if (mask.isEmpty() || size == 0) {
            return new Compacted(zeros(x, x.shape().with(-1, size)), mask.reduceLast(Reducer.SUM, 1, DType.INT64));
        }
        Node both = mask.then(new OrderOp.Compact(size));
        return new Compacted(both.result(0), both.result(1));
    }

    private static Node resorted(Node order, Node keys, int axis, boolean descending) {
        return order.lookUp(axis, argsort(keys.lookUp(axis, order), axis, descending));
    }

    private static Node along(Node x, int axis, OrderOp.Sort sort) {
        return numeric(x).moveAxis(axis, -1).then(sort).moveAxis(-1, axis);
    }

    /** A client's bool may be any byte. */
    private static Node numeric(Node x) {
        return x.dtype() == DType.BOOL ? x.as(DType.UINT8) : x;
    }

    private static Node oneIfNan(Node x) {
        return x.isNaN().as(DType.UINT8);
    }

    private static Node zeros(Node beside, Shape shape) {
        return beside.graph().zeros(new TensorType(DType.INT64, shape));
    }
}
