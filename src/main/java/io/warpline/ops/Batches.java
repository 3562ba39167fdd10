package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.View;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a lowering says along which axes its call can be cut into parts. An axis that it does not name is never cut.
 */
final class Batches {
    static final int NONE = -1;

    /** Makes one result of the parts of a reduced axis. It must hold no view of the whole job's plan. */
    interface Merger {
        /** What one part contributes. The shapes do not depend on the part's length. */
        List<Expression> partial(Call part);

        /** The outputs, in any shape and dtype that hold them. Each state has the parts along a new first axis. */
        List<Expression> merge(PlanBuilder plan, List<View> states);
    }

    /**
     * An axis whose items are independent or, if there is a merger, are folded together.
     *
     * @param ofInputs where it lies in each input, or {@link #NONE}
     * @param ofOutputs where it lies in every output, unless it is folded
     */
    record Dimension(
            List<Integer> ofInputs, int ofOutputs, @Nullable Merger merger) {}

    private final List<Shape> inputs;
    private final List<Dimension> dimensions = new ArrayList<>();

    Batches(List<Shape> inputs) {
        this.inputs = inputs;
    }

    List<Shape> inputs() {
        return inputs;
    }

    List<Dimension> dimensions() {
        return dimensions;
    }

    /** The axes before items of these ranks broadcast, and lead the outputs. Returns how many there are. */
    int leading(int... itemRanks) {
        int rank = IntStream.range(0, inputs.size())
                .map(input -> inputs.get(input).rank() - itemRanks[input])
                .reduce(0, Math::max);
        for (int axis = 0; axis < rank; axis++) {
            int fromEnd = rank - axis;
            independent(
                    axis,
                    IntStream.range(0, inputs.size())
                            .map(input -> Math.max(NONE, inputs.get(input).rank() - itemRanks[input] - fromEnd))
                            .toArray());
        }
        return rank;
    }

    /** Every axis but these, in inputs and outputs that all have one rank. */
    void allBut(Collection<Integer> coupled) {
        IntStream.range(0, inputs.getFirst().rank())
                .filter(axis -> !coupled.contains(axis))
                .forEach(axis -> dimensions.add(new Dimension(Collections.nCopies(inputs.size(), axis), axis, null)));
    }

    /** The axes of one input, each of which moves to an axis of the outputs, or to {@link #NONE}. */
    void ofInput(int input, IntUnaryOperator place) {
        for (int axis = 0; axis < inputs.get(input).rank(); axis++) {
            int[] ofInputs = new int[inputs.size()];
            Arrays.fill(ofInputs, NONE);
            ofInputs[input] = axis;
            if (place.applyAsInt(axis) != NONE) {
                independent(place.applyAsInt(axis), ofInputs);
            }
        }
    }

    void independent(int ofOutputs, int... ofInputs) {
        dimensions.add(new Dimension(IntStream.of(ofInputs).boxed().toList(), ofOutputs, null));
    }

    void folded(Merger merger, int... ofInputs) {
        dimensions.add(new Dimension(IntStream.of(ofInputs).boxed().toList(), NONE, merger));
    }

    /** The axes that remain, in order, when those that are {@code dropped} go. */
    static IntUnaryOperator closingUp(Collection<Integer> dropped) {
        return axis -> dropped.contains(axis)
                ? NONE
                : axis - (int) dropped.stream().filter(other -> other < axis).count();
    }
}
