package io.warpline.problem;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Matches the names that clients send, in any letter case, and suggests the nearest for a misspelt one. */
public final class Names {
    private static final int MAX_LISTED = 16;
    private static final int MAX_COMPARED_NAMES = 500;
    private static final int MAX_COMPARED_LENGTH = 64;

    /** Two swapped letters count as one slip. */
    private static final DamerauLevenshteinDistance DISTANCE = new DamerauLevenshteinDistance();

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

    /** The same for names that users choose, whose letter case counts. */
    public static String matchExactly(String kind, String given, List<String> known) {
        if (!known.contains(given)) {
            throw unknown(Code.INVALID_ARGUMENT, kind, given, known);
        }
        return given;
    }

    public static Problem unknown(Code code, String kind, String given, Collection<String> known) {
        String compared = lower(given.substring(0, Math.min(given.length(), MAX_COMPARED_LENGTH)));
        String nearest = known.stream()
                .limit(MAX_COMPARED_NAMES)
                .min(Comparator.comparing(name -> DISTANCE.apply(compared, lower(name))))
                .map(name -> " Did you mean '" + name + "'?")
                .orElse("");
        String choices =
                known.size() > 1 && known.size() <= MAX_LISTED ? " Known: " + String.join(", ", known) + "." : "";
        return Problem.of(code, "Unknown %s: %s.%s%s", kind, Problem.quote(given), nearest, choices);
    }

    public static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
