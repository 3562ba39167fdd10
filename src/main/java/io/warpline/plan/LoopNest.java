package io.warpline.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A loop nest that steps through several operands together, with neighbouring axes joined wherever all the operands
 * allow it. It always has an axis. In a loop nest {@linkplain #overJobs over jobs}, the first grows with the number of jobs;
 * finding a position never needs that axis's length, so one loop nest serves launches of every size.
 */
public final class LoopNest {
    private final long[] lengths;
    private final long[] origins;
    private final long[][] strides;

    /** Axes of length 1 are dropped, except the first. */
    private LoopNest(List<List<Axis>> operands, long[] origins) {
        this.origins = origins;
        int given = operands.getFirst().size();
        long[] joined = new long[given];
        strides = new long[operands.size()][given];
        int rank = 0;
        for (int axis = 0; axis < given; axis++) {
            long length = operands.getFirst().get(axis).length();
            if (length == 1 && axis > 0) {
                continue;
            }
            boolean joins = rank > 0;
            for (int operand = 0; joins && operand < operands.size(); operand++) {
                joins = strides[operand][rank - 1]
                        == operands.get(operand).get(axis).stride() * length;
            }
            if (!joins) {
                joined[rank++] = 1;
            }
            joined[rank - 1] *= length;
            for (int operand = 0; operand < operands.size(); operand++) {
                strides[operand][rank - 1] = operands.get(operand).get(axis).stride();
            }
        }
        lengths = Arrays.copyOf(joined, rank);
    }

    /** A loop nest within one job, whose offsets count from wherever it starts. The operands' axes must agree in length. */
    public static LoopNest within(List<List<Axis>> operands) {
        return new LoopNest(
                operands.stream()
                        .map(axes ->
                                axes.stream().filter(axis -> axis.length() != 1).toList())
                        .map(moving -> moving.isEmpty() ? List.of(new Axis(1, 0)) : moving)
                        .toList(),
                new long[operands.size()]);
    }

    /** A loop nest over the hidden job axis, then over the views' axes, which must agree in length. */
    public static LoopNest overJobs(View... views) {
        List<List<Axis>> operands = new ArrayList<>(views.length);
        long[] origins = new long[views.length];
        for (View view : views) {
            List<Axis> axes = new ArrayList<>(view.rank() + 1);
            axes.add(new Axis(1, view.buffer().jobStride()));
            axes.addAll(view.axes());
            origins[operands.size()] = view.origin();
            operands.add(axes);
        }
        return new LoopNest(operands, origins);
    }

    /** The same positions, beneath one more axis of length 1. Some operand must move. */
    public LoopNest withOuterAxis() {
        return new LoopNest(
                Stream.of(strides)
                        .map(steps -> IntStream.range(-1, rank())
                                .mapToObj(axis -> axis < 0 ? new Axis(1, 0) : new Axis(lengths[axis], steps[axis]))
                                .toList())
                        .toList(),
                origins);
    }

    public int rank() {
        return lengths.length;
    }

    public int operandCount() {
        return strides.length;
    }

    public long length(int axis, int jobs) {
        return axis == 0 ? lengths[0] * jobs : lengths[axis];
    }

    public long stride(int operand, int axis) {
        return strides[operand][axis];
    }

    /** A bit for each operand that has this stride along an axis. */
    public int operandsWithStride(long stride, int axis) {
        return IntStream.range(0, operandCount())
                .filter(operand -> stride(operand, axis) == stride)
                .map(operand -> 1 << operand)
                .sum();
    }

    public long count(int jobs) {
        long count = jobs;
        for (long length : lengths) {
            count *= length;
        }
        return count;
    }

    /** Where position number {@code index} lies in an operand, in elements. */
    public long offset(int operand, long index) {
        long offset = origins[operand];
        for (int axis = lengths.length - 1; axis > 0; axis--) {
            offset += index % lengths[axis] * strides[operand][axis];
            index /= lengths[axis];
        }
        return offset + index * strides[operand][0];
    }

    /** The longest axis. The positions along it form a run, evenly spaced in every operand. */
    public int runAxis(int jobs) {
        int longest = 0;
        for (int axis = 1; axis < rank(); axis++) {
            longest = length(axis, jobs) >= length(longest, jobs) ? axis : longest;
        }
        return longest;
    }

    public long runCount(int jobs) {
        return count(jobs) / length(runAxis(jobs), jobs);
    }

    /** The position at which a run starts. */
    public long runStart(long run, int jobs) {
        int along = runAxis(jobs);
        long inner = 1;
        for (int axis = along + 1; axis < rank(); axis++) {
            inner *= lengths[axis];
        }
        return run / inner * length(along, jobs) * inner + run % inner;
    }
}
