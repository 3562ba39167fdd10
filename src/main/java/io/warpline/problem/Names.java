package io.warpline.problem;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Matches the names that clients send, in any letter case, and refuses an unknown one with what may have been meant. */
public final class Names {
    private static final int MAX_LISTED = 20;

    private Names() {}

    /**
     * Returns the place in {@code known} of the name {@code given}.
     *
     * @param kind what the name stands for, as in "Unknown KIND"
     */
    public static int indexOf(String kind, String given, List<String> known) {
        for (int index = 0; index < known.size(); index++) {
            if (known.get(index).equalsIgnoreCase(given)) {
                return index;
            }
        }
        throw unknown(Code.INVALID_ARGUMENT, kind, given, known);
    }

    /** The entry of {@code known} that {@code given} names. */
    public static String match(String kind, String given, List<String> known) {
        return known.get(indexOf(kind, given, known));
    }

    /** The constant that {@code given} names. */
    public static <E extends Enum<E>> E match(String kind, String given, Class<E> type) {
        E[] constants = type.getEnumConstants();
        return constants[
                indexOf(
                        kind,
                        given,
                        Stream.of(constants)
                                .map(constant -> lower(constant.name()))
                                .toList())];
    }

    /** As {@link #match}, for names that users choose, whose letter case counts. */
    public static String matchExactly(String kind, String given, List<String> known) {
        if (!known.contains(given)) {
            throw unknown(Code.INVALID_ARGUMENT, kind, given, known);
        }
        return given;
    }

    public static Problem unknown(Code code, String kind, String given, Collection<String> known) {
        String nearest = Suggestions.of(given, known)
                .map(name -> " Did you mean '" + name + "'?")
                .orElse("");
        boolean lists = known.size() > (nearest.isEmpty() ? 0 : 1) && known.size() <= MAX_LISTED;
        String choices = lists ? " Known: " + String.join(", ", known) + "." : "";
        return Problem.of(code, "Unknown %s: %s.%s%s", kind, Problem.quote(given), nearest, choices);
    }

    public static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    /** {@code FLOOR_DIVIDE} as {@code FloorDivide}, in any locale. */
    public static String camel(Enum<?> constant) {
        return Stream.of(StringUtils.split(lower(constant.name()), '_'))
                .map(StringUtils::capitalize)
                .collect(Collectors.joining());
    }
}
