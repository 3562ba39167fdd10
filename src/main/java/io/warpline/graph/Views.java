package io.warpline.graph;

import io.warpline.plan.Buffer;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** The nodes that rearrange another's elements. A negative axis counts from the end. */
public sealed interface Views permits Node {
    Node self();

    /** The listed axes, in that order. One that is left out stays at its first position. */
    default Node select(List<Integer> order) {
        return reindex(whole().select(order));
    }

    /** The other axes, with these at their first position. */
    default Node without(Collection<Integer> dropped) {
        return select(axesBut(dropped));
    }

    default Node dropLast(int count) {
        return select(axes().subList(0, self().rank() - count));
    }

    default Node moveAxis(int from, int to) {
        return moveAxes(List.of(fromFront(from)), fromFront(to));
    }

    /** Puts some axes side by side, in the given order. The first becomes number {@code place}. */
    default Node moveAxes(List<Integer> moved, int place) {
        List<Integer> order = new ArrayList<>(axesBut(moved));
        order.addAll(place, moved);
        return select(order);
    }

    default Node flip(int axis) {
        return slice(axis, self().length(axis) - 1, self().length(axis), -1);
    }

    default Node transposed() {
        return moveAxis(-1, -2);
    }

    /** Adds an axis of length 1, which becomes number {@code position}. */
    default Node expand(int position) {
        return reindex(whole().expand(Math.floorMod(position, self().rank() + 1)));
    }

    /** Adds so many axes of length 1 after the last. */
    default Node appendAxes(int count) {
        return count == 0 ? self() : expand(-1).appendAxes(count - 1);
    }

    /** Adds axes of length 1 before the first, until it has that rank. */
    default Node withRank(int rank) {
        return self().rank() >= rank ? self() : expand(0).withRank(rank);
    }

    default Node slice(int axis, long start, long count) {
        return slice(axis, start, count, 1);
    }

    /** {@code count} positions of an axis, from {@code start} and {@code step} apart, which may be backwards. */
    default Node slice(int axis, long start, long count, long step) {
        return reindex(whole().slice(fromFront(axis), start, count, step));
    }

    /** One diagonal of each matrix, as the last axis. Positive offsets lie above the main one. */
    default Node diagonal(long offset) {
        int rows = fromFront(-2);
        long top = -Math.clamp(offset, -self().length(-2), 0);
        long left = Math.clamp(offset, 0, self().length(-1));
        long count = Math.min(self().length(-2) - top, self().length(-1) - left);
        return reindex(whole().slice(rows, top, count, 1)
                .slice(rows + 1, left, count, 1)
                .diagonal());
    }

    /** Turns the last axis into two: {@code count} windows that start {@code hop} apart, and their elements. */
    default Node windows(long count, long size, long hop) {
        return reindex(whole().windows(count, size, hop));
    }

    default Node broadcastTo(Shape shape) {
        return reindex(whole().broadcastTo(shape));
    }

    /** This batch of matrices, repeated to fill {@code batch}. */
    default Node broadcastBatch(Shape batch) {
        return broadcastTo(batch.append(self().length(-2), self().length(-1)));
    }

    default Node reshape(Shape shape) {
        return self().then(new ArrayOp.Reshape(shape));
    }

    default Node flatten() {
        return reshape(Shape.of(self().shape().elementCount()));
    }

    /** The elements at int64 indices along an axis, or 0 where there is none. The indices broadcast against the other axes. */
    default Node lookUp(int axis, Node indices) {
        return self().then(new ArrayOp.Lookup(fromFront(axis)), indices);
    }

    /** This, and then the others along an axis, in the dtype that holds them all. */
    default Node concat(int axis, Node... others) {
        List<Node> all = List.of(ArrayUtils.insert(0, others, self()));
        DType dtype = Node.jointDtype(all);
        List<Node> parts = all.stream()
                .filter(part -> part.length(axis) > 0)
                .map(part -> part.as(dtype))
                .toList();
        return parts.size() > 1
                ? self().graph().add(new ArrayOp.Concat(fromFront(axis)), parts)
                : parts.isEmpty() ? self().as(dtype) : parts.getFirst();
    }

    /** Cut, or padded with zeros, to a length along an axis. */
    default Node fitted(int axis, long length) {
        long missing = length - self().length(axis);
        return missing <= 0
                ? slice(axis, 0, length)
                : concat(axis, self().number(0).broadcastTo(self().shape().with(axis, missing)));
    }

    /** Each element's own int64 index along an axis, in a shape that broadcasts against this one. */
    default Node indices(int axis) {
        return self().graph().iota(self().length(axis)).appendAxes(self().rank() - 1 - fromFront(axis));
    }

    /**
     * Where it lies, if it is a view of a node in memory, or of an {@link ArrayOp.Iota}, whose buffer is {@link Buffer#NONE}. Otherwise, or
     * if no strides can show it, null.
     */
    default @Nullable View viewOfMemory(Function<Node, Buffer> buffers) {
        Node node = self();
        if (!node.op().isFusible() || node.op() instanceof ArrayOp.Iota) {
            return View.dense(node.op().isFusible() ? Buffer.NONE : buffers.apply(node), node.shape());
        }
        View source = node.isView() ? node.input(0).viewOfMemory(buffers) : null;
        return source == null ? null : applyTo(source);
    }

    /** This view of a source that lies in memory, or null if no strides can show it. */
    default @Nullable View applyTo(View source) {
        return self().op() instanceof ArrayOp.Reindex(IndexMap map)
                ? map.applyTo(source)
                : source.reshaped(self().shape());
    }

    default List<Integer> axes() {
        return IntStream.range(0, self().rank()).boxed().toList();
    }

    default List<Integer> axesBut(Collection<Integer> others) {
        return axes().stream().filter(axis -> !others.contains(axis)).toList();
    }

    private int fromFront(int axis) {
        return Math.floorMod(axis, self().rank());
    }

    private IndexMap whole() {
        return IndexMap.identity(self().shape());
    }

    private Node reindex(IndexMap map) {
        return self().then(new ArrayOp.Reindex(map));
    }
}
