package io.warpline.cuda.elementwise;

import io.warpline.plan.LoopNest;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The axes along which one job's loop nest moves, for {@code fixed_nest.cuh}. */
record FixedNest(LoopNest nest) {
    /** Leaves room for the positions of a block that overhangs the end. */
    private static final long MAX_OFFSET = Integer.MAX_VALUE - (1 << 16);

    private static final int MAX_RANK = 6;

    /** Empty unless its positions and offsets fit 32 bits. It must have several positions. */
    static Optional<FixedNest> of(LoopNest nest) {
        FixedNest fixed = new FixedNest(nest);
        boolean fits = fixed.rank() <= MAX_RANK
                && nest.count(1) <= MAX_OFFSET
                && IntStream.range(0, nest.operandCount()).allMatch(operand -> fixed.reach(operand) <= MAX_OFFSET);
        return fits ? Optional.of(fixed) : Optional.empty();
    }

    /** The fields of a {@code FastDivisor}. */
    static long[] divisor(long number) {
        int shift = Long.SIZE - Long.numberOfLeadingZeros(number - 1);
        return new long[] {number, (((1L << shift) - number) << Integer.SIZE) / number + 1, shift};
    }

    int rank() {
        return nest.rank() - firstAxis();
    }

    long length(int axis) {
        return nest.length(firstAxis() + axis, 1);
    }

    long stride(int operand, int axis) {
        return nest.stride(operand, firstAxis() + axis);
    }

    long origin(int operand) {
        return nest.offset(operand, 0);
    }

    long jobStride(int operand) {
        return nest.stride(operand, 0) * nest.length(0, 1);
    }

    /** The positions along these axes. */
    long count(int first, int end) {
        return IntStream.range(first, end).mapToLong(this::length).reduce(1, Math::multiplyExact);
    }

    /** Whether an operand's elements lie side by side, in the order of the positions. */
    boolean isFlat(int operand) {
        return IntStream.range(0, rank()).allMatch(axis -> stride(operand, axis) == count(axis + 1, rank()));
    }

    /** A bit for each operand that passes. */
    int operandsWhere(IntPredicate test) {
        return IntStream.range(0, nest.operandCount())
                .filter(test)
                .map(operand -> 1 << operand)
                .sum();
    }

    long[] encode() {
        LongStream.Builder fields = LongStream.builder();
        IntStream.range(0, nest.operandCount()).forEach(operand -> fields.add(origin(operand)));
        IntStream.range(0, nest.operandCount()).forEach(operand -> fields.add(jobStride(operand)));
        for (int axis = 0; axis < rank(); axis++) {
            LongStream.of(divisor(length(axis))).forEach(fields);
            for (int operand = 0; operand < nest.operandCount(); operand++) {
                fields.add(stride(operand, axis));
            }
        }
        return fields.build().toArray();
    }

    private int firstAxis() {
        return nest.length(0, 1) == 1 ? 1 : 0;
    }

    private long reach(int operand) {
        return IntStream.range(0, rank())
                .mapToLong(axis -> Math.abs(stride(operand, axis)) * (length(axis) - 1))
                .sum();
    }
}
