package io.warpline.ops;

import io.warpline.problem.Names;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A small job that shows an operation. The status page offers it, and the tests run it on every back end.
 *
 * @param params such as {@code axis=1 keepdims=true}
 * @param shapes one for each input
 */
public record Example(String params, List<Shape> shapes) {
    /** The shapes are written as in {@code 2 3, 3}. */
    public static Example of(String params, String shapes) {
        return new Example(
                params,
                Stream.of(shapes.split(",", -1))
                        .map(lengths -> Shape.of(Stream.of(StringUtils.split(lengths))
                                .mapToLong(Long::parseLong)
                                .toArray()))
                        .toList());
    }

    /** The parameters by their names, in lower case. */
    public Map<String, String> arguments() {
        return Stream.of(StringUtils.split(params))
                .collect(Collectors.toMap(
                        pair -> Names.lower(StringUtils.substringBefore(pair, "=")),
                        pair -> StringUtils.substringAfter(pair, "=")));
    }
}
