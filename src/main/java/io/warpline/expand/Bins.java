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
        Node keys = keys(indices, bins);
        Node order = Ordering.argsort(keys, 0, false);
        Node sorted = keys.lookUp(0, order);
        Node terms = Lookups.take(values, axis, order);
        ReduceOp.SegmentSum sum = new ReduceOp.SegmentSum(axis, dtype);
        long count = indices.length(0);
        if (2 * count > bins) {
            return terms.then(sum, Ordering.search(sorted, values.graph().iota(bins + 1).as(keys.dtype()), false));
        }
        // Most bins are empty. So there is a sum for each index, of which the last of equal ones has them all.
        Node starts = Ordering.search(sorted, sorted, false);
        Node sums = terms.then(sum, starts.concat(0, starts.number((double) count).expand(0)));
        Node all = values.graph().iota(bins).as(keys.dtype());
        Node last = Ordering.search(sorted, all, true).plus(-1);
        return Lookups.take(sums, axis, last.where(sorted.lookUp(0, last).equalTo(all), -1));
    }

    /** A GPU's sort takes a pass for each byte. */
    private static Node keys(Node indices, long bins) {
        return indices.as(Stream.of(DType.UINT8, DType.UINT16, DType.UINT32)
                .filter(dtype -> bins < 1L << (Byte.SIZE * dtype.sizeBytes()))
                .findFirst()
                .orElse(DType.INT64));
    }
}
