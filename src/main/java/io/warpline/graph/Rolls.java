package io.warpline.graph;

import io.warpline.plan.Operator;
import java.util.Optional;

/** The indices by which {@code roll} looks up its elements, and the way back from those to the shift. */
public final class Rolls {
    /** A position plus a shift must fit an int. */
    private static final long MAX_ROTATED_LENGTH = 1 << 29;

    private Rolls() {}

    /** Where each element of an axis comes from. The shift is above 0 and below the length. */
    public static Node sources(GraphBuilder graph, long length, long shift) {
        Node source = graph.iota(length).plus((double) -shift);
        return source.lessThan(0).choose(source.plus((double) length), source);
    }

    /** What a lookup amounts to, if it takes a whole axis by such sources. */
    public static Optional<ArrayOp.Rotation> rotationOf(Node lookup, int axis) {
        long length = lookup.input(0).length(axis);
        Node indices = lookup.input(1);
        int fromEnd = lookup.rank() - axis;
        if (length > MAX_ROTATED_LENGTH
                || !lookup.shape().equals(lookup.input(0).shape())
                || indices.shape().elementCount() != length
                || indices.rank() < fromEnd
                || indices.length(-fromEnd) != length) {
            return Optional.empty();
        }
        while (keepsOrder(indices)) {
            indices = indices.input(0);
        }
        if (!indices.applies(Operator.WHERE)) {
            return Optional.empty();
        }
        Node isBefore = indices.input(0);
        Node source = indices.input(2);
        boolean wraps = isBefore.applies(Operator.GREATER)
                && isBefore.input(0).isConstant(0)
                && isBefore.input(1).equals(source)
                && indices.input(1).applies(Operator.ADD)
                && indices.input(1).input(0).equals(source)
                && indices.input(1).input(1).isConstant((double) length);
        return wraps
                        && source.applies(Operator.ADD)
                        && source.input(0).op() instanceof ArrayOp.Iota
                        && source.input(1).op() instanceof ArrayOp.Constant back
                        && -length < back.value()
                        && back.value() < 0
                ? Optional.of(new ArrayOp.Rotation(axis, (long) -back.value()))
                : Optional.empty();
    }

    /** Whether it has all of its input's elements, in their order, along one axis. */
    private static boolean keepsOrder(Node node) {
        long count = node.shape().elementCount();
        return switch (node.op()) {
            case ArrayOp.Store _, ArrayOp.Reshape _ -> true;
            case ArrayOp.Reindex(IndexMap map) ->
                node.input(0).shape().elementCount() == count
                        && node.axes().stream()
                                .anyMatch(axis -> node.length(axis) == count
                                        && map.sourceAxisOf(axis, node.input(0).shape()) >= 0);
            default -> false;
        };
    }
}
