package io.warpline.ops.signal;

import io.warpline.expand.Windows;
import io.warpline.expand.Windows.Kind;
import io.warpline.graph.GraphBuilder;
import io.warpline.graph.Node;
import io.warpline.ops.Param;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A window as a parameter names it: {@code hann}, {@code kaiser,5} or {@code hann_symmetric}.
 *
 * @param isPeriodic empty unless its name has a suffix that says so
 */
record Window(Kind kind, List<Double> parameters, Optional<Boolean> isPeriodic) {
    private static final Pattern NAME = Pattern.compile("(?s)(.*?)(?:_(periodic|symmetric))?");
    private static final double DEFAULT_TAPER = 0.5;

    /** The parameter {@code window}. */
    static Param<Window> param(String defaultText) {
        return Param.of(
                        "window",
                        "window",
                        "The window's name, and then any numbers that shape it, as in kaiser,5. See get_window.",
                        Window::parse)
                .byDefault(defaultText);
    }

    /** Its float64 samples, periodic unless its name says otherwise. */
    Node periodic(GraphBuilder graph, long length) {
        return samples(graph, length, true);
    }

    /** Its float64 samples, symmetric unless its name says otherwise. */
    Node symmetric(GraphBuilder graph, long length) {
        return samples(graph, length, false);
    }

    private Node samples(GraphBuilder graph, long length, boolean isPeriodicByDefault) {
        return isPeriodic.orElse(isPeriodicByDefault)
                ? Windows.periodic(graph, kind, parameters, length)
                : Windows.symmetric(graph, kind, parameters, length);
    }

    private static Window parse(String text) {
        List<String> parts = List.of(text.split(",", -1));
        Matcher name = NAME.matcher(Names.lower(parts.getFirst().strip()));
        var _ = name.matches();
        Kind kind = kindOf(name.group(1));
        List<Double> parameters = kind == Kind.TUKEY && parts.size() == 1
                ? List.of(DEFAULT_TAPER)
                : parts.stream().skip(1).map(Param::real).toList();
        if (parameters.size() != kind.parameters().size()
                || !parameters.stream().allMatch(Double::isFinite)) {
            throw Problem.invalid(
                    "The window %s must be written as '%s'%s.",
                    Problem.quote(text), spelling(kind), kind.parameters().isEmpty() ? "" : ", with finite numbers");
        }
        if (kind == Kind.KAISER && Math.abs(parameters.getFirst()) > Windows.MAX_KAISER_BETA) {
            throw Problem.invalid(
                    "The beta of a Kaiser window may be up to %.0f, but is %s.",
                    Windows.MAX_KAISER_BETA, parameters.getFirst());
        }
        return new Window(kind, parameters, Optional.ofNullable(name.group(2)).map("periodic"::equals));
    }

    private static Kind kindOf(String name) {
        return switch (name) {
            case "rect", "rectangular", "ones" -> Kind.BOXCAR;
            case "triangle" -> Kind.TRIANG;
            default ->
                Stream.of(Kind.values())
                        .filter(kind -> kind.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() -> Problem.invalid(
                                "Unknown window: %s. Known: %s.",
                                Problem.quote(name),
                                Stream.of(Kind.values()).map(Window::spelling).collect(Collectors.joining("; "))));
        };
    }

    private static String spelling(Kind kind) {
        return Stream.concat(Stream.of(Names.lower(kind.name())), kind.parameters().stream())
                .collect(Collectors.joining(","));
    }
}
