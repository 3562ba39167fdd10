package io.warpline.ops;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The names of inputs and outputs that vary in number. They run like a spreadsheet's columns: a, b, ... z, aa, ab. */
public final class ColumnNames {
    public static final int MAX_COUNT = 1024;

    public static final List<String> ALL =
            IntStream.range(0, MAX_COUNT).mapToObj(ColumnNames::spell).toList();

    private static final int LETTERS = 26;

    private static final Map<String, Integer> POSITIONS = positionsOf(ALL);

    private ColumnNames() {}

    public static boolean contains(String name) {
        return POSITIONS.containsKey(name);
    }

    static Map<String, Integer> positionsOf(List<String> names) {
        return IntStream.range(0, names.size()).boxed().collect(Collectors.toUnmodifiableMap(names::get, at -> at));
    }

    private static String spell(int position) {
        return (position < LETTERS ? "" : spell(position / LETTERS - 1)) + (char) ('a' + position % LETTERS);
    }
}
