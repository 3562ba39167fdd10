package io.warpline.ops.index;

import io.warpline.ops.Param;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.Shape;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What NumPy has between the brackets, such as {@code ::-2, None, ..., a}. */
record Key(List<Entry> entries) {
    sealed interface Entry {}

    /** An integer. */
    record Position(long index) implements Entry {}

    /** {@code start:stop:step}. */
    record Range(Optional<Long> start, Optional<Long> stop, Optional<Long> step) implements Entry {}

    /** One of the operation's inputs, which holds indices or is a mask. */
    record Array(String input) implements Entry {}

    enum Word implements Entry {
        NONE,
        ELLIPSIS,
        TRUE,
        FALSE
    }

    /** An integer for each axis, as many new axes, and an ellipsis. */
    private static final int MAX_ENTRIES = 2 * Shape.MAX_RANK + 1;

    private static final Pattern INTEGER = Pattern.compile("[+-]?\\d{1,400}");
    private static final Pattern INPUT = Pattern.compile("[a-z]{1,3}");

    static Key parse(String text) {
        String bare = text.startsWith("(") && text.endsWith(")") ? text.substring(1, text.length() - 1) : text;
        List<String> parts = new ArrayList<>(List.of(bare.split(",", MAX_ENTRIES + 2)));
        // Python allows a comma at the end.
        if (parts.getLast().isBlank()) {
            parts.removeLast();
        }
        if (parts.size() > MAX_ENTRIES) {
            throw Problem.invalid("The parameter 'key' may have up to %d entries.", MAX_ENTRIES);
        }
        List<Entry> entries = parts.stream().map(String::strip).map(Key::entry).toList();
        if (Collections.frequency(entries, Word.ELLIPSIS) > 1) {
            throw Problem.invalid("The parameter 'key' may have only one ellipsis (...).");
        }
        return new Key(entries);
    }

    private static Entry entry(String text) {
        String lower = Names.lower(text);
        try {
            return switch (lower) {
                case "none", "null", "newaxis" -> Word.NONE;
                case "..." -> Word.ELLIPSIS;
                case "true" -> Word.TRUE;
                case "false" -> Word.FALSE;
                default ->
                    text.contains(":")
                            ? range(lower.split(":", 3))
                            : INPUT.matcher(lower).matches() ? new Array(lower) : new Position(Param.whole(text));
            };
        } catch (NumberFormatException | ArithmeticException e) {
            throw Problem.invalid(
                    "The parameter 'key' has the entry %s. Each must be a 64-bit integer, start:stop:step, None, ..., True, False or the letter of an input.",
                    Problem.quote(text));
        }
    }

    private static Range range(String[] bounds) {
        return new Range(bound(bounds[0]), bound(bounds[1]), bounds.length > 2 ? bound(bounds[2]) : Optional.empty());
    }

    /** As in Python, a bound may lie any distance beyond the axis. */
    private static Optional<Long> bound(String given) {
        String text = given.strip();
        if (text.isEmpty() || text.equals("none")) {
            return Optional.empty();
        }
        BigInteger most = BigInteger.valueOf(Long.MAX_VALUE);
        return Optional.of(
                INTEGER.matcher(text).matches()
                        ? new BigInteger(text).min(most).max(most.negate()).longValue()
                        : Param.whole(text));
    }
}
