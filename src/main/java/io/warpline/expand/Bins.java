package io.warpline.expand;

import io.warpline.graph.Node;
import io.warpline.graph.Ordering;
import io.warpline.graph.ReduceOp;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.util.stream.Stream;

/** Counts and sums by a list of int64 indices, each of which names one of so many bins. An index equal to that number names none. */
public final class Bins {
    private Bins() {}

    public static Node counts(Node indices, long bins) {
        if (bins == 0) {
            return indices.graph().iota(0);
        }
        Node edges = indices.graph().iota(bins + 1).wide().plus(-0.5);
        return keys(indices, bins).then(new ReduceOp.Histogram(), edges);
    }

    /** Each index goes with one position of an axis of the values. A stable sort brings each bin's together, so their order is fixed. */
    public static Node sums(Node values, int axis, Node indices, long bins, DType dtype) {
        if (values.isEmpty() || bins == 0) {
            return values.graph().zeros(new TensorType(dtype, values.shape().with(axis, bins)));
        }
        Sorted sorted = Sorted.of(values, axis, indices, bins);
        Node offsets =
                Ordering.search(sorted.keys, values.graph().iota(bins + 1).as(sorted.keys.dtype()), false);
        return sorted.values.then(new ReduceOp.SegmentSum(axis, dtype), offsets);
    }

    /** Adds such sums to the bins that lie along an axis of x, and rounds once. */
    public static Node addedTo(Node x, Node values, int axis, Node indices, DType total) {
        long bins = x.length(axis);
        long count = indices.length(0);
        if (values.isEmpty() || 2 * count > bins) {
            return x.plus(sums(values, axis, indices, bins, total)).as(x.dtype());
        }
        // Most bins stay as they are. Each index gets a sum, and the last of equal ones, which has all their values,
        // wins.
        Sorted sorted = Sorted.of(values, axis, indices, bins);
        Node starts = Ordering.search(sorted.keys, sorted.keys, false);
        Node sums = sorted.values.then(
                new ReduceOp.SegmentSum(axis, total),
                starts.concat(0, starts.number((double) count).expand(0)));
        Node places = sorted.keys.as(DType.INT64);
        return Ordering.scatter(x, axis, places, Lookups.take(x, axis, places).plus(sums));
    }

    private record Sorted(Node keys, Node values) {
        static Sorted of(Node values, int axis, Node indices, long bins) {
            Node keys = Bins.keys(indices, bins);
            Node order = Ordering.argsort(keys, 0, false);
            return new Sorted(keys.lookUp(0, order), Lookups.take(values, axis, order));
        }
    }

    /** A GPU's sort takes a pass for each byte. */
    private static Node keys(Node indices, long bins) {
        return indices.as(Stream.of(DType.UINT8, DType.UINT16, DType.UINT32)
                .filter(dtype -> bins < 1L << (Byte.SIZE * dtype.sizeBytes()))
                .findFirst()
                .orElse(DType.INT64));
    }
}
