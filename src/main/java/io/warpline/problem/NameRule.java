package io.warpline.problem;

import java.util.regex.Pattern;

/** What a name that a user chooses may be. Such names are safe in an address, a header, an archive and a metric's label. */
public enum NameRule {
    /** Of a tensor or a pipeline. */
    STORED("_.-", 200),
    /** Of a step, an input or an output. A dot would make references ambiguous. */
    LOCAL("_-", 64),
    /** A parameter's name must end where a list or a number goes on. */
    PARAMETER("_", 64);

    private final String signs;
    private final int maxLength;
    private final Pattern pattern;

    NameRule(String signs, int maxLength) {
        this.signs = signs;
        this.maxLength = maxLength;
        this.pattern = Pattern.compile("\\w[\\w" + signs + "]{0," + (maxLength - 1) + "}");
    }

    public boolean allows(String name) {
        return pattern.matcher(name).matches();
    }

    /** Returns the name, if it is valid. {@code kind} is what it names. */
    public String check(String kind, String name) {
        if (!allows(name)) {
            throw Problem.invalid(
                    "The %s name %s is not valid. Use 1 to %d ASCII letters, digits and signs from %s, and begin with a letter, a digit or an underscore.",
                    kind, Problem.quote(name), maxLength, Problem.quote(signs));
        }
        return name;
    }
}
