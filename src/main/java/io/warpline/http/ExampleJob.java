package io.warpline.http;

import io.warpline.ops.Example;
import io.warpline.ops.Operation;
import io.warpline.problem.Names;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * A job document that runs a built-in's declared example, on small positive numbers that every operation should take.
 *
 * @param inputs bare numbers in nested lists, with a dtype where the example gives one
 */
public record ExampleJob(String op, Map<String, String> params, Map<String, Object> inputs) {
    private static final Example.Range USUAL = new Example.Range(1, 9);

    public record Typed(String dtype, Object data) {}

    /** The element at a place in the last two axes. */
    private interface Pattern {
        Number at(long row, long column);
    }

    static ExampleJob of(Operation operation) {
        List<Example.Input> declared = operation.example().inputs();
        Map<String, Object> inputs = new LinkedHashMap<>();
        for (Example.Input input : declared) {
            String name = operation.inputAt(inputs.size());
            Shape shape = input.shape();
            Example.Range range = input.dtype() == DType.BOOL ? new Example.Range(0, 1) : input.range();
            Pattern pattern;
            if (input.showsFractions()) {
                Pattern digits = numbers(shape, inputs.size());
                pattern = (row, column) -> digits.at(row, column).doubleValue() / 10;
            } else if (range != null || input.isSorted()) {
                pattern = within(Objects.requireNonNullElse(range, USUAL), shape, input.isSorted());
            } else {
                pattern = operation.holdsIndices(name)
                        ? indices(shape, declared.getFirst().shape())
                        : numbers(shape, inputs.size());
            }
            Object data = nested(shape, 0, 0, 0, pattern);
            inputs.put(
                    name, input.dtype() == null ? data : new Typed(input.dtype().label(), data));
        }
        // An example's keys are in lower case, but the page finds a field by the parameter's own name, such as Nx.
        Map<String, String> params = new TreeMap<>();
        operation
                .params()
                .forEach(param -> Optional.ofNullable(
                                operation.example().arguments().get(Names.lower(param.name())))
                        .ifPresent(text -> params.put(param.name(), text)));
        return new ExampleJob(operation.name(), params, inputs);
    }

    private static Pattern within(Example.Range range, Shape shape, boolean isSorted) {
        long span = range.most() - range.least() + 1;
        return (row, column) -> range.least()
                + (isSorted && shape.rank() > 0 ? column * span / shape.length(-1) : (row + column + 1) % span);
    }

    /** They rise from 0 and fit every axis of what they index, so they serve as offsets and pivots too. */
    private static Pattern indices(Shape shape, Shape indexed) {
        long bound = LongStream.of(indexed.lengths()).min().orElse(1);
        long count = shape.rank() == 0 ? 1 : shape.length(-1);
        return (_, column) -> column * bound / count;
    }

    /** A square matrix is symmetric with a dominant diagonal, so it is definite. Anything else is a wave from 1 to 9. */
    private static Pattern numbers(Shape shape, int position) {
        if (shape.rank() >= 2 && shape.length(-1) == shape.length(-2)) {
            return (row, column) -> row == column ? shape.length(-1) + row + position + 1 : 1;
        }
        return (row, column) ->
                Math.round(5 + 4 * Math.sin(0.8 * (double) column + (double) (row * row) + 2 * position));
    }

    private static Object nested(Shape shape, int axis, long row, long column, Pattern pattern) {
        if (axis == shape.rank()) {
            return pattern.at(row, column);
        }
        return LongStream.range(0, shape.length(axis))
                .mapToObj(index -> nested(shape, axis + 1, column, index, pattern))
                .toList();
    }
}
