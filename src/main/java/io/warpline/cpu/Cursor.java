package io.warpline.cpu;

import io.warpline.plan.LoopNest;
import java.util.stream.IntStream;

/** Steps through a walk's positions in order, without dividing. After the last it starts again. */
final class Cursor {
    private final LoopNest walk;
    private final long[] lengths;
    private final long[] indices;
    private final long[] offsets;

    Cursor(LoopNest walk, int jobs) {
        this.walk = walk;
        this.lengths = IntStream.range(0, walk.rank())
                .mapToLong(axis -> walk.length(axis, jobs))
                .toArray();
        this.indices = new long[walk.rank()];
        this.offsets = IntStream.range(0, walk.operandCount())
                .mapToLong(operand -> walk.offset(operand, 0))
                .toArray();
    }

    long offset(int operand) {
        return offsets[operand];
    }

    /** Returns whether it has started again. */
    boolean advance() {
        for (int axis = lengths.length - 1; axis >= 0; axis--) {
            long steps = indices[axis] + 1 < lengths[axis] ? 1 : -indices[axis];
            indices[axis] += steps;
            for (int operand = 0; operand < offsets.length; operand++) {
                offsets[operand] += steps * walk.stride(operand, axis);
            }
            if (steps == 1) {
                return false;
            }
        }
        return true;
    }
}
