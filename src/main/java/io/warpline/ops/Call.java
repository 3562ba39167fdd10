package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Operator;
import io.warpline.plan.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * One use of an operation, as its lowering sees it.
 *
 * @param isPart whether the inputs are a part of those that an earlier lowering has checked
 */
record Call(
        Operation operation,
        PlanBuilder plan,
        List<Operand> inputs,
        Map<String, String> arguments,
        Batches batches,
        boolean isPart) {
    View input(String name) {
        return inputs.get(operation.inputs().indexOf(name)).view(plan);
    }

    /** An input that need not be in memory: the element-wise steps that make it fuse into this one. */
    Expression elements(String name) {
        return inputs.get(operation.inputs().indexOf(name)).elements();
    }

    /** An input that must have {@code minRank} axes or more. */
    View input(String name, int minRank) {
        View input = input(name);
        if (input.rank() < minRank) {
            throw Problem.invalid(
                    "The input '%s' needs a rank of %d or more, but has shape %s.", name, minRank, input.shape());
        }
        return input;
    }

    /** An input that must be a batch of square matrices. */
    View square(String name) {
        View input = input(name, 2);
        if (input.length(-1) != input.length(-2)) {
            throw Problem.invalid(
                    "The input '%s' must be square in its last two axes, but has shape %s.", name, input.shape());
        }
        return input;
    }

    /** An input that must not be complex. */
    View real(String name, int minRank) {
        View input = input(name, minRank);
        if (input.dtype().isComplex()) {
            throw Problem.invalid(
                    "The input '%s' of %s must be real, but is %s. Take its real or its abs first.",
                    name, operation.name(), input.dtype().label());
        }
        return input;
    }

    /** An input of any integer dtype, as int64. A uint64 too large for that stays too large to be an index. */
    Expression indices(String name) {
        View input = input(name);
        if (input.dtype().isInexact() || input.dtype() == DType.BOOL) {
            throw Problem.invalid(
                    "The input '%s' must hold integers, but is %s.",
                    name, input.dtype().label());
        }
        return (input.dtype() == DType.UINT64 ? Operator.MINIMUM.of(input, input.number(0x1p62)) : input)
                .as(DType.INT64);
    }

    /** An axis of an input, counted from the front. */
    int axis(long axis, String input) {
        return Checks.axis(axis, input, elements(input).shape());
    }

    /** Different axes of an input, counted from the front. */
    List<Integer> distinctAxes(List<Long> given, String input) {
        List<Integer> axes = new ArrayList<>();
        for (long axis : given) {
            if (axes.contains(axis(axis, input))) {
                throw Problem.invalid("Axis %d of the input '%s' is named twice.", axis(axis, input), input);
            }
            axes.add(axis(axis, input));
        }
        return axes;
    }

    /** The given axes of an input, or all of them. */
    List<Integer> axesOrAll(Optional<List<Long>> given, String input) {
        return distinctAxes(
                given.orElseGet(
                        () -> LongStream.range(0, elements(input).shape().rank())
                                .boxed()
                                .toList()),
                input);
    }

    /** Checks that the inputs broadcast, and says that every element is independent. */
    void elementwise() {
        Shape joint = Shape.of();
        for (Shape input : batches.inputs()) {
            joint = joint.broadcast(input)
                    .orElseThrow(() -> Problem.invalid(
                            "The inputs %s, of shapes %s, do not broadcast. Counting from the last axis, each pair of lengths must be equal, or one of them 1.",
                            operation.inputs(), batches.inputs()));
        }
        batches.leading(new int[inputs.size()]);
    }

    <T> T get(Param<T> param) {
        return param.from(arguments);
    }
}
