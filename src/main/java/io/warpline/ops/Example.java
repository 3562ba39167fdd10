package io.warpline.ops;

import io.warpline.problem.Names;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A small job that shows an operation. The status page offers it, and the tests run it on every back end.
 *
 * @param params such as {@code axis=1 keepdims=true}
 * @param inputs the operation's first ones
 */
public record Example(String params, List<Input> inputs) {
    private static final Pattern INPUT = Pattern.compile(
            "([\\d ]*?) *((?!sorted|fractions)[a-z]\\w+)? *(?:(-?\\d+)\\.\\.(-?\\d+))? *(sorted|fractions)?");

    /** Whole numbers, with both ends. */
    public record Range(long least, long most) {}

    /**
     * What one input must be.
     *
     * @param dtype null if it is whichever the example is run in
     * @param range null for any values
     * @param isSorted whether its values rise along the last axis
     * @param showsFractions whether the example that users see has values below 1, as the operation's domain needs
     */
    public record Input(
            Shape shape, @Nullable DType dtype, @Nullable Range range, boolean isSorted, boolean showsFractions) {}

    /**
     * Commas separate the inputs. Each has its lengths, and then perhaps a dtype, a range and the word {@code sorted} or
     * {@code fractions}, as in
     * {@code 2 3, 3 bool, 4 int64 0..2 sorted}. An empty text is one scalar, and {@code none} is no input.
     */
    public static Example of(String params, String inputs) {
        return new Example(
                params,
                inputs.strip().equals("none")
                        ? List.of()
                        : Stream.of(inputs.split(",", -1)).map(Example::inputOf).toList());
    }

    /** The parameters by their names, in lower case. */
    public Map<String, String> arguments() {
        return Stream.of(StringUtils.split(params))
                .collect(Collectors.toMap(
                        pair -> Names.lower(StringUtils.substringBefore(pair, "=")),
                        pair -> StringUtils.substringAfter(pair, "=")));
    }

    private static Input inputOf(String text) {
        Matcher parts = INPUT.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException("An example has the input " + text);
        }
        return new Input(
                Shape.of(Stream.of(StringUtils.split(parts.group(1)))
                        .mapToLong(Long::parseLong)
                        .toArray()),
                parts.group(2) == null ? null : DType.named(parts.group(2)),
                parts.group(3) == null
                        ? null
                        : new Range(Long.parseLong(parts.group(3)), Long.parseLong(parts.group(4))),
                "sorted".equals(parts.group(5)),
                "fractions".equals(parts.group(5)));
    }
}
