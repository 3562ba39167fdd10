package io.warpline.ops.linalg;

import io.warpline.graph.Node;
import io.warpline.plan.Reducer;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A factor of an {@code einsum}: a tensor with a different label for each axis. No axis has length 1, so none broadcasts. */
record Labelled(Node node, List<Integer> labels) {
    /** Takes the diagonal of axes that share a label, and drops those of length 1. */
    static Labelled of(Node node, List<Integer> labels) {
        List<Integer> kept =
                node.axes().stream().filter(axis -> node.length(axis) != 1).toList();
        Node tensor = node.select(kept);
        List<Integer> own = new ArrayList<>(kept.stream().map(labels::get).toList());
        for (Integer label : List.copyOf(own)) {
            int first = own.indexOf(label);
            int last = own.lastIndexOf(label);
            if (first < last) {
                tensor =
                        tensor.moveAxes(List.of(first, last), tensor.rank() - 2).diagonal(0);
                own.remove(/* index */ last);
                own.remove(/* index */ first);
                own.add(label);
            }
        }
        return new Labelled(tensor, own);
    }

    /** With an axis for each of these labels, which include its own. Those that it lacks have length 1. */
    Node arranged(List<Integer> order) {
        List<Integer> all = joined(labels, only(order, label -> !labels.contains(label)));
        return node.appendAxes(all.size() - labels.size())
                .select(order.stream().map(all::indexOf).toList());
    }

    /** Summed over its other labels. */
    Labelled keeping(Predicate<Integer> isKept, DType dtype) {
        List<Integer> kept = only(labels, isKept);
        return kept.size() == labels.size()
                ? new Labelled(node.as(dtype), labels)
                : new Labelled(
                        arranged(joined(kept, only(labels, isKept.negate())))
                                .reduceLast(Reducer.SUM, labels.size() - kept.size(), dtype),
                        kept);
    }

    /**
     * The product, summed over the labels that both have and that are not kept. A product of matrices reads each element many
     * times, so it is worth the copies that it may need. Any other is a formula that a sum reads.
     */
    Labelled times(Labelled other, Set<Integer> kept) {
        DType dtype = node.dtype();
        Labelled larger = node.shape().elementCount() >= other.node.shape().elementCount() ? this : other;
        List<Integer> shared = only(larger.labels, label -> labels.contains(label) && other.labels.contains(label));
        List<Integer> summed = only(shared, label -> !kept.contains(label));
        List<Integer> rows = only(labels, label -> !shared.contains(label));
        List<Integer> columns = only(other.labels, label -> !shared.contains(label));
        if (summed.isEmpty() || rows.isEmpty() || columns.isEmpty()) {
            List<Integer> all =
                    joined(larger.labels, only(joined(rows, columns), label -> !larger.labels.contains(label)));
            Node left = summed.isEmpty() ? arranged(all) : Products.factor(arranged(all), dtype);
            return new Labelled(left.times(other.arranged(all)), all).keeping(kept::contains, dtype);
        }
        List<Integer> batch = only(shared, kept::contains);
        Node product =
                Products.multiply(matrices(batch, rows, summed), other.matrices(batch, summed, columns), dtype, false);
        Shape shape = shapeOf(joined(batch, rows)).append(other.shapeOf(columns).lengths());
        return new Labelled(product.reshape(shape), joined(joined(batch, rows), columns));
    }

    private Node matrices(List<Integer> batch, List<Integer> rows, List<Integer> columns) {
        return arranged(joined(joined(batch, rows), columns))
                .reshape(shapeOf(batch)
                        .append(shapeOf(rows).elementCount(), shapeOf(columns).elementCount()));
    }

    private Shape shapeOf(List<Integer> some) {
        return node.select(some.stream().map(labels::indexOf).toList()).shape();
    }

    private static List<Integer> only(List<Integer> labels, Predicate<Integer> condition) {
        return labels.stream().filter(condition).toList();
    }

    private static List<Integer> joined(List<Integer> first, List<Integer> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
