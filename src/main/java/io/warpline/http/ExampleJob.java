package io.warpline.http;

import io.warpline.ops.Operation;
import io.warpline.tensor.Shape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * A job document that runs a built-in's declared example, on small positive whole numbers that every operation should take.
 *
 * @param inputs bare numbers in nested lists
 */
public record ExampleJob(String op, Map<String, String> params, Map<String, Object> inputs) {
    /** The element at a place in the last two axes. */
    private interface Pattern {
        long at(long row, long column);
    }

    static ExampleJob of(Operation operation) {
        List<Shape> shapes = operation.example().shapes();
        Map<String, Object> inputs = new LinkedHashMap<>();
        for (int position = 0; position < shapes.size(); position++) {
            String name = operation.inputs().get(position);
            Shape shape = shapes.get(position);
            Pattern pattern =
                    operation.holdsIndices(name) ? indices(shape, shapes.getFirst()) : numbers(shape, position);
            inputs.put(name, nested(shape, 0, 0, 0, pattern));
        }
        return new ExampleJob(
                operation.name(), new TreeMap<>(operation.example().arguments()), inputs);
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
