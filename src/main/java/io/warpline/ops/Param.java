package io.warpline.ops;

import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A parameter of an operation. Its value arrives as text, from a query or a job document alike.
 *
 * @param type a name for the values it takes, for clients to read
 * @param choices the keywords it takes, if it takes keywords
 * @param parser throws {@link NumberFormatException} or a {@link Problem} for text that it does not take
 */
public record Param<T>(
        String name,
        String type,
        List<String> choices,
        String defaultText,
        String description,
        Function<String, T> parser) {
    private static final String NONE = "none";

    static Param<Boolean> flag(String name, String description) {
        List<String> words = List.of("false", "true", "0", "1");
        return new Param<>(
                name,
                "boolean",
                List.of(),
                "false",
                description,
                text -> Names.indexOf("value of " + name, text, words) % 2 == 1);
    }

    static Param<Long> integer(String name, long defaultValue, String description) {
        return new Param<>(name, "integer", List.of(), Long.toString(defaultValue), description, Param::whole);
    }

    static Param<Optional<Long>> optionalInteger(String name, String description) {
        return optional(name, "integer", description, Param::whole);
    }

    /** Integers with commas between them, in brackets or not. */
    static Param<Optional<List<Long>>> optionalIntegers(String name, String description) {
        return optional(name, "list of integers", description, Param::wholes);
    }

    /** A keyword. {@code none} means the default, as {@code None} does in NumPy. */
    static <E extends Enum<E>> Param<E> choice(String name, E defaultValue, String description) {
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

    static <T> Param<Optional<T>> optional(String name, String type, String description, Function<String, T> parser) {
        return new Param<>(
                name,
                type + " or none",
                List.of(),
                NONE,
                description,
                text -> isNone(text) ? Optional.empty() : Optional.of(parser.apply(text)));
    }

    /** This parameter's value among {@code arguments}, whose keys are in lower case. */
    T from(Map<String, String> arguments) {
        String text = arguments.getOrDefault(Names.lower(name), defaultText).strip();
        try {
            return parser.apply(text);
        } catch (NumberFormatException | ArithmeticException e) {
            throw Problem.invalid("The parameter '%s' cannot be %s. Its type is: %s.", name, Problem.quote(text), type);
        }
    }

    private static boolean isNone(String text) {
        return text.equalsIgnoreCase(NONE) || text.equalsIgnoreCase("null");
    }

    /** Takes 8.0 too, as some JSON writers print every number that way. */
    private static long whole(String text) {
        return new BigDecimal(text.strip()).longValueExact();
    }

    private static List<Long> wholes(String text) {
        return Stream.of(text.replaceAll("^[(\\[]|[)\\]]$", "").split(",", -1))
                .filter(part -> !part.isBlank())
                .map(Param::whole)
                .toList();
    }
}
