package io.warpline.app;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/**
 * Tells a misspelt setting from a variable of some other program. Clients, scripts and Kubernetes use the same prefix, so an unknown
 * name alone is no reason to stop.
 */
final class Misspellings {
    static final String PREFIX = "WARPLINE_";

    private static final int MAX_SLIPS = 2;

    /** With fewer letters after the prefix, two slips make another word. */
    private static final int LONG_NAME = 8;

    private static final DamerauLevenshteinDistance DISTANCE = new DamerauLevenshteinDistance();

    /** What Kubernetes and Docker set for each service whose name begins with ours. */
    private static final Pattern SERVICE_LINK =
            Pattern.compile(".*_(SERVICE_(HOST|PORT.*)|PORT(_\\d+_(TCP|UDP|SCTP).*)?)");

    private static final Pattern DATABASE = Pattern.compile("(?<=_)(DB|JDBC|PG|POSTGRES|POSTGRESQL|DATASOURCE)(?=_)");

    /** What people add to a name, to say what kind of value it has. */
    private static final Pattern KIND =
            Pattern.compile("_(URL|URI|FILE|PATH|DIR|NAME|MS|SECONDS|MINUTES|HOURS|DAYS|BYTES|MB|GB)$|(?<=_USER)NAME$");

    private Misspellings() {}

    /** Whether its first word is the product's name, or nearly. That rules out most of the environment cheaply. */
    static boolean looksOurs(String variable) {
        return DISTANCE.apply(StringUtils.left(variable, PREFIX.length()), PREFIX) <= MAX_SLIPS;
    }

    static boolean isServiceLink(String variable) {
        return SERVICE_LINK.matcher(variable).matches();
    }

    /**
     * The setting that an unknown variable was meant to be.
     *
     * @param given the settings that have a value. A script may well fill one from a variable such as {@code NAME_FILE}.
     */
    static Optional<String> meantBy(String variable, Collection<String> known, Collection<String> given) {
        String name = DATABASE.matcher(variable).replaceFirst("DATABASE");
        return known.stream()
                .filter(setting -> isSlipOf(setting, name) || wordsOf(setting).equals(wordsOf(name)))
                .min(Comparator.comparingInt(setting -> DISTANCE.apply(setting, name)))
                .or(() -> known.stream()
                        .filter(setting -> !given.contains(setting) && differsInKind(setting, name))
                        .max(Comparator.comparingInt(String::length)));
    }

    private static boolean isSlipOf(String setting, String name) {
        int slips = setting.length() - PREFIX.length() >= LONG_NAME ? MAX_SLIPS : 1;
        return Math.abs(setting.length() - name.length()) <= slips && DISTANCE.apply(setting, name) <= slips;
    }

    private static boolean differsInKind(String setting, String name) {
        return withoutKind(setting).equals(withoutKind(name));
    }

    private static String withoutKind(String name) {
        return KIND.matcher(name).replaceFirst("");
    }

    private static List<String> wordsOf(String name) {
        return Stream.of(name.split("_")).sorted().toList();
    }
}
