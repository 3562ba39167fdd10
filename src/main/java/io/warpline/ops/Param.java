package io.warpline.ops;

import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A parameter of an operation. Its value arrives as text, from a query or a job document alike.
 *
 * @param type a name for the values it takes, for clients to read
 * @param choices the keywords it takes, if it takes keywords
 * @param defaultText null if a job must give it
 * @param parser throws {@link NumberFormatException} or a {@link Problem} for text that it does not take
 */
public record Param<T>(
        String name,
        String type,
        List<String> choices,
        @Nullable String defaultText,
        String description,
        Function<String, T> parser) {
    private static final String NONE = "none";
    private static final Pattern BRACKETS = Pattern.compile("^[(\\[]|[)\\]]$");

    /** A parameter that names a dtype. */
    public static Param<DType> dtype(String description) {
        return new Param<>("dtype", "keyword", DType.LABELS, null, description, DType::named);
    }

    public static Param<Boolean> flag(String name, boolean defaultValue, String description) {
        List<String> words = List.of("false", "true", "0", "1");
        return new Param<>(
                name,
                "boolean",
                List.of(),
                Boolean.toString(defaultValue),
                description,
                text -> Names.indexOf("value of " + name, text, words) % 2 == 1);
    }

    public static Param<Long> integer(String name, String description) {
        return of(name, "integer", description, Param::whole);
    }

    /** Integers with commas between them, in brackets or not. */
    public static Param<List<Long>> integers(String name, String description) {
        return of(name, "list of integers", description, Param::wholes);
    }

    public static Param<Double> number(String name, String description) {
        return of(name, "number", description, Param::real);
    }

    public static Param<List<Double>> numbers(String name, String description) {
        return of(name, "list of numbers", description, text -> listOf(text, Param::real));
    }

    /** A keyword. {@code none} means the default, as {@code None} does in NumPy. */
    public static <E extends Enum<E>> Param<E> choice(String name, E defaultValue, String description) {
        List<E> constants = List.of(defaultValue.getDeclaringClass().getEnumConstants());
        List<String> words =
                constants.stream().map(constant -> Names.lower(constant.name())).toList();
        return new Param<>(
                name,
                "keyword",
                words,
                Names.lower(defaultValue.name()),
                description,
                text -> isNone(text) ? defaultValue : constants.get(Names.indexOf("value of " + name, text, words)));
    }

    public static <T> Param<T> of(String name, String type, String description, Function<String, T> parser) {
        return new Param<>(name, type, List.of(), null, description, parser);
    }

    public Param<T> byDefault(String text) {
        return new Param<>(name, type, choices, text, description, parser);
    }

    /** This parameter, or {@code none}, which is the default. */
    public Param<Optional<T>> optional() {
        return new Param<>(
                name,
                type + " or none",
                choices,
                NONE,
                description,
                text -> isNone(text) ? Optional.empty() : Optional.of(parser.apply(text)));
    }

    /** This parameter's value among {@code arguments}, whose keys are in lower case. */
    public T from(Map<String, String> arguments) {
        String text = arguments.getOrDefault(Names.lower(name), defaultText);
        if (text == null) {
            throw Problem.invalid("The parameter '%s' is missing. %s", name, description);
        }
        try {
            return parser.apply(text.strip());
        } catch (NumberFormatException | ArithmeticException e) {
            throw Problem.invalid("The parameter '%s' cannot be %s. Its type is: %s.", name, Problem.quote(text), type);
        }
    }

    /** Whether an optional parameter is left out or {@code none}, which needs no parsing. */
    boolean isNoneIn(Map<String, String> arguments) {
        return isNone(arguments.getOrDefault(Names.lower(name), NONE).strip());
    }

    /** Takes 8.0 too, as some JSON writers print every number that way. */
    public static long whole(String text) {
        return new BigDecimal(text.strip()).longValueExact();
    }

    public static List<Long> wholes(String text) {
        return listOf(text, Param::whole);
    }

    public static double real(String text) {
        return switch (Names.lower(text.strip())) {
            case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            default -> new BigDecimal(text.strip()).doubleValue();
        };
    }

    private static boolean isNone(String text) {
        return text.equalsIgnoreCase(NONE) || text.equalsIgnoreCase("null");
    }

    private static <T> List<T> listOf(String text, Function<String, T> parser) {
        List<String> parts = Stream.of(BRACKETS.matcher(text).replaceAll("").split(",", -1))
                .filter(part -> !part.isBlank())
                .toList();
        if (parts.size() > Shape.MAX_RANK) {
            throw Problem.invalid(
                    "A parameter may list up to %d numbers, but one has %d.", Shape.MAX_RANK, parts.size());
        }
        return parts.stream().map(parser).toList();
    }
}
