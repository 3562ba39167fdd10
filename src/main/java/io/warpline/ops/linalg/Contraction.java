package io.warpline.ops.linalg;

import io.warpline.ops.Checks;
import io.warpline.ops.Param;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The axes that {@code tensordot} sums over: those of a, and in the same order their partners in b. */
record Contraction(List<Long> ofA, List<Long> ofB) {
    /** A list in brackets, or one number. */
    private static final String SIDE = "\\s*([(\\[][^()\\[\\]]*[)\\]]|[^,()\\[\\]]+)\\s*";

    private static final Pattern PAIR = Pattern.compile(SIDE + "," + SIDE);

    /** Reads a count, or a pair such as {@code [[0, 1], [2, 0]]}, whose outer brackets may be left out. */
    static Contraction parse(String text) {
        if (!text.contains(",")) {
            long count = Checks.within("axes", Param.whole(text), 0, Shape.MAX_RANK);
            return new Contraction(
                    LongStream.range(-count, 0).boxed().toList(),
                    LongStream.range(0, count).boxed().toList());
        }
        String bare = StringUtils.deleteWhitespace(text);
        Matcher pair = Stream.of(bare, bare.replaceAll("^[(\\[]|[)\\]]$", ""))
                .map(PAIR::matcher)
                .filter(Matcher::matches)
                .findFirst()
                .orElseThrow(NumberFormatException::new);
        return new Contraction(Param.wholes(pair.group(1)), Param.wholes(pair.group(2)));
    }
}
