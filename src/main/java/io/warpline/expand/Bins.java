package io.warpline.expand;

import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.graph.ReduceOp;
import io.warpline.plan.Primitive;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;
import java.util.stream.Stream;

/** Counts and sums by a list of int64 indices, each of which names one of so many bins. An index equal to that number names none. */
public final class Bins {
    /** Finding where a bin's indices start takes about as long as copying so many elements. */
    private static final long MIN_ELEMENTS_PER_SEARCH = 8;

    private static final long MIN_PART_LENGTH = 2048;

    /** About the warps that a large GPU holds at once. */
    private static final long MAX_PARTS = 4096;

    private Bins() {}

    public static Node counts(Node indices, long bins) {
        if (bins == 0) {
            return indices.graph().iota(0);
        }
        Node edges = indices.graph().iota(bins + 1).wide().plus(-0.5);
        return keys(indices, bins).then(new ReduceOp.Histogram(), edges);
    }

    /** The float64 sums of a list of real weights, in a fixed order. Unless the bins are few, a stable sort brings each one's together. */
    public static Node sums(Node weights, Node indices, long bins) {
        if (weights.isEmpty() || bins == 0) {
            return weights.graph().zeros(new TensorType(DType.FLOAT64, Shape.of(bins)));
        }
        if (bins <= Primitive.BinSums.MAX_BINS) {
            long parts = Math.clamp(weights.length(0) / Math.max(MIN_PART_LENGTH, 2 * bins), 1, MAX_PARTS);
            return indices.as(DType.UINT16)
                    .then(new ReduceOp.BinSums(parts, bins), weights)
                    .reduce(Reducer.SUM, List.of(0), DType.FLOAT64)
                    .without(List.of(0));
        }
        Ordering.Sorted sorted = Ordering.sorted(keys(indices, bins));
        return weights.then(
                new ReduceOp.SegmentSum(0, DType.FLOAT64), offsets(sorted.elements(), bins), sorted.order());
    }

    /** Adds values to the bins that lie along an axis of x, and rounds once. Each index goes with one position of that axis of the values. */
    public static Node addedTo(Node x, Node values, int axis, Node indices, DType total) {
        if (values.isEmpty() || x.isEmpty()) {
            return x;
        }
        long bins = x.length(axis);
        long count = indices.length(0);
        Ordering.Sorted sorted = Ordering.sorted(keys(indices, bins));
        if (2 * count > bins || x.shape().elementCount() >= MIN_ELEMENTS_PER_SEARCH * bins) {
            return values.then(
                    new ReduceOp.SegmentSum(axis, x.dtype()), offsets(sorted.elements(), bins), sorted.order(), x);
        }
        // Most bins stay as they are, so only the runs of equal indices get a sum.
        Runs runs = new Runs(sorted.elements(), count);
        Node sums = values.then(new ReduceOp.SegmentSum(axis, total), runs.offsets(), sorted.order());
        Node places = runs.values().as(DType.INT64).where(runs.count().greaterThan(indices.indices(0)), (double) bins);
        return Ordering.scatterDistinct(
                x, axis, places, Lookups.take(x, axis, places).plus(sums));
    }

    private static Node offsets(Node keys, long bins) {
        return Ordering.search(keys, keys.graph().iota(bins + 1).as(keys.dtype()), false);
    }

    /** A GPU's sort takes a pass for each byte. */
    private static Node keys(Node indices, long bins) {
        return indices.as(Stream.of(DType.UINT8, DType.UINT16, DType.UINT32)
                .filter(dtype -> bins < 1L << (Byte.SIZE * dtype.sizeBytes()))
                .findFirst()
                .orElse(DType.INT64));
    }
}
