package io.warpline.ops.index;

import io.warpline.expand.Lookups;
import io.warpline.graph.Node;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** A slice of each axis of a tensor. */
record Region(Node x, List<Slice> slices) {
    /** A view, with all the tensor's axes. */
    Node read() {
        Node view = x;
        for (int axis = 0; axis < slices.size(); axis++) {
            view = isWhole(axis) ? view : slices.get(axis).from(view, axis);
        }
        return view;
    }

    /**
     * The tensor with other elements here. Each element finds from its own index whether it lies in the region, and where, so this fuses
     * like arithmetic.
     *
     * @param value has the tensor's rank and dtype, and broadcasts to the region
     */
    Node write(Node value) {
        if (slices.stream().anyMatch(slice -> slice.count() == 0)) {
            return x;
        }
        SortedMap<Integer, Node> places = new TreeMap<>();
        Node isInside = null;
        for (int axis = 0; axis < slices.size(); axis++) {
            Slice slice = slices.get(axis);
            if (slice.count() == x.length(axis)) {
                value = slice.step() < 0 ? value.flip(axis) : value;
                continue;
            }
            Node holds = slice.holds(x.indices(axis));
            isInside = isInside == null ? holds : isInside.and(holds);
            if (value.length(axis) > 1) {
                places.put(axis, slice.placeOf(x.graph().iota(x.length(axis))));
            }
        }
        return isInside == null ? value.broadcastTo(x.shape()) : isInside.choose(Lookups.grid(value, places), x);
    }

    private boolean isWhole(int axis) {
        return slices.get(axis).equals(Slice.whole(x.length(axis)));
    }
}
