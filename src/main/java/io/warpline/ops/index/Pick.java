package io.warpline.ops.index;

import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.tensor.DType;

/**
 * An array that picks among {@code length} positions: int64 indices of one axis, or a mask of any number of axes.
 *
 * @param input its name, for messages
 */
record Pick(String input, Node array, long length) {
    boolean isMask() {
        return array.dtype() == DType.BOOL;
    }

    /** The indices, counted from the front. */
    Node fromFront() {
        return array.lessThan(0).choose(array.plus((double) length), array);
    }

    Node isOutOfRange() {
        return array.lessThan((double) -length).or(array.greaterThan(length - 1.0));
    }

    void refuseIf(Call call, Node isOutOfRange) {
        call.refuseIf(
                isOutOfRange,
                "The input '%s' holds an index that is out of range for an axis of length %d.",
                input,
                length);
    }

    /** The indices, counted from the front. The job is refused if one is out of range. */
    Node checked(Call call) {
        refuseIf(call, isOutOfRange());
        return fromFront();
    }
}
