package io.warpline.expand;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.ArrayOp.Pad.Mode;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.plan.Operator;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Padding as lookups, so that it fuses with its readers. Each element computes where it comes from. */
public final class Pads {
    /**
     * Makes a slice of a padded array a padding of its own. Most of a stencil's slices pass the edge along one axis only, and then take
     * one plain lookup. The CPU is faster reading strides from a padded copy.
     */
    public static final Rewrite<ArrayOp.Reindex> CROP = new Rewrite<>(
            ArrayOp.Reindex.class,
            (node, view) -> node.input(0).op() instanceof ArrayOp.Pad
                    && node.input(0).input(1).rank() == 0
                    && !node.isEmpty()
                    && view.map().isBox(),
            (node, view) -> {
                ArrayOp.Pad pad = (ArrayOp.Pad) node.input(0).op();
                List<Long> before = node.axes().stream()
                        .map(axis -> pad.before().get(axis) - view.map().originAlong(axis))
                        .toList();
                return node.graph()
                        .add(
                                new ArrayOp.Pad(pad.mode(), before, node.shape()),
                                node.input(0).inputs());
            });

    public static final Rewrite<ArrayOp.Pad> EXPAND = new Rewrite<>(ArrayOp.Pad.class, Pads::expand);

    private Pads() {}

    private static Node expand(Node node, ArrayOp.Pad pad) {
        Node x = node.input(0);
        Node value = node.input(1);
        SortedMap<Integer, Node> sources = new TreeMap<>();
        boolean isCropped = false;
        for (int axis : node.axes()) {
            long length = x.length(axis);
            long before = pad.before().get(axis);
            long after = node.length(axis) - before - length;
            long widest = Math.max(before, after);
            isCropped |= Math.min(before, after) < 0;
            if (widest <= 0) {
                x = x.slice(axis, -before, node.length(axis));
            } else {
                Node index = node.graph().iota(node.length(axis)).plus((double) -before);
                sources.put(axis, sourceOf(index, length, pad.mode(), widest >= length));
            }
        }
        Node padded = Lookups.grid(x, sources);
        // Past the ends of a single axis, the lookup gives 0 by itself.
        boolean needsMask = pad.mode() == Mode.CONSTANT && sources.size() > (value.isConstant(0) ? 1 : 0);
        Node masked = needsMask ? isInside(x, sources).choose(padded, value) : padded;
        // Each shifted reader would take an operand more for each padded axis, which would soon fill a kernel.
        return sources.size() > 1 && !isCropped ? masked.then(new ArrayOp.Store()) : masked;
    }

    /** {@code index} counts from the first element of x. Only padding that goes round more than once needs a division. */
    private static Node sourceOf(Node index, long length, Mode mode, boolean goesRound) {
        return switch (mode) {
            case CONSTANT -> index;
            case EDGE -> index.clamped(0, length - 1.0);
            case REFLECT -> mirrored(index, 0, Math.max(1, 2 * length - 2), goesRound);
            case SYMMETRIC -> mirrored(index, 1, 2 * length, goesRound);
            case WRAP -> index.remainder(index.number((double) length));
        };
    }

    /** The images of a position p are -p and {@code period - p}, each less {@code gap}. */
    private static Node mirrored(Node index, int gap, long period, boolean goesRound) {
        Node place = goesRound
                ? index.remainder(index.number((double) period))
                : index.apply(Operator.MAXIMUM, index.number(-gap).minus(index));
        return place.apply(
                Operator.MINIMUM, index.number((double) (period - gap)).minus(place));
    }

    /** A negative index is a huge one without its sign. */
    private static Node isInside(Node x, SortedMap<Integer, Node> sources) {
        return sources.entrySet().stream()
                .map(source -> source.getValue()
                        .as(DType.UINT64)
                        .lessThan((double) x.length(source.getKey()))
                        .appendAxes(x.rank() - 1 - source.getKey()))
                .reduce(Node::and)
                .orElseThrow();
    }
}
