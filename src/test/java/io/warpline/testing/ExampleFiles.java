package io.warpline.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.ops.Operation;
import io.warpline.tensor.DType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * The files in {@code resources/examples}, one for each package of operations. A line is one of these:
 *
 * <pre>
 * OPERATION | PARAMETERS | SHAPES   A job that adds to the declaration's example. There is one for each method that a GPU chooses by the shape.
 * refuses OPERATIONS | DTYPES       They refuse these dtypes on purpose. A test may leave out these and no others.
 * whole OPERATIONS                  Their examples may have no axis to cut.
 * </pre>
 */
final class ExampleFiles {
    private static final String REFUSES = "refuses ";
    private static final String WHOLE = "whole ";

    private static final List<String> LINES = Stream.of("linalg", "signal", "reduce", "array", "sort", "elementwise")
            .flatMap(ExampleFiles::linesOf)
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .toList();

    private ExampleFiles() {}

    static Stream<String> jobs() {
        return LINES.stream().filter(line -> !line.startsWith(REFUSES) && !line.startsWith(WHOLE));
    }

    static Set<DType> refusedBy(Operation operation) {
        return about(REFUSES, operation)
                .flatMap(line -> Stream.of(StringUtils.split(StringUtils.substringAfter(line, "|"))))
                .map(DType::named)
                .collect(Collectors.toSet());
    }

    static boolean mayStayWhole(Operation operation) {
        return about(WHOLE, operation).findAny().isPresent();
    }

    private static Stream<String> about(String keyword, Operation operation) {
        return LINES.stream()
                .filter(line -> line.startsWith(keyword))
                .filter(line -> List.of(StringUtils.split(StringUtils.substringBefore(line, "|")))
                        .contains(operation.name()));
    }

    private static Stream<String> linesOf(String family) {
        try {
            return IOUtils.resourceToString("/examples/" + family + ".txt", UTF_8)
                    .lines();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
