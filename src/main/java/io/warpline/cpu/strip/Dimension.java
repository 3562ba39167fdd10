package io.warpline.cpu.strip;

import io.warpline.plan.LoopNest;
import java.util.ArrayList;
import java.util.List;

/** One axis of a {@link Grid}: its length, each operand's stride along it, and how much of it a strip covers. */
@SuppressWarnings("ArrayRecordComponent") // It is read for every strip, and is never compared.
record Dimension(long length, long[] strides, int extent) {

    /** A nest's axes, with room for {@code operands} strides, and with strips of one position. */
    static List<Dimension> of(LoopNest nest, int jobs, int operands) {
        List<Dimension> dimensions = new ArrayList<>(nest.rank());
        for (int axis = 0; axis < nest.rank(); axis++) {
            long[] strides = new long[operands];
            for (int operand = 0; operand < nest.operandCount(); operand++) {
                strides[operand] = nest.stride(operand, axis);
            }
            dimensions.add(new Dimension(nest.length(axis, jobs), strides, 1));
        }
        return dimensions;
    }

    /** Where each of {@code operands} starts. */
    static long[] originsOf(LoopNest nest, int operands) {
        long[] origins = new long[operands];
        for (int operand = 0; operand < nest.operandCount(); operand++) {
            origins[operand] = nest.offset(operand, 0);
        }
        return origins;
    }

    /** How many positions a whole strip has along these. */
    static int extentOf(List<Dimension> dimensions) {
        int extent = 1;
        for (Dimension dimension : dimensions) {
            extent *= dimension.extent;
        }
        return extent;
    }

    static long stripsOf(List<Dimension> dimensions) {
        long strips = 1;
        for (Dimension dimension : dimensions) {
            strips = Math.multiplyExact(strips, dimension.strips());
        }
        return strips;
    }

    long strips() {
        return Math.ceilDiv(length, extent);
    }

    /** In the fewest strips of up to {@code most} positions, as nearly equal as they can be. */
    Dimension cutTo(int most) {
        return new Dimension(length, strides, (int) Math.ceilDiv(length, Math.ceilDiv(length, most)));
    }
}
