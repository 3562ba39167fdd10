package io.warpline.ops.linalg;

import io.warpline.graph.Node;
import io.warpline.ops.ColumnNames;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The text of an {@code einsum}, such as {@code ...ij,jk->...ik}. It gives each axis a label: the code of a letter or, for an axis
 * that an ellipsis stands for, its place among those, counted back from -1.
 *
 * @param output empty if the text has no arrow
 */
record Subscripts(List<String> inputs, Optional<String> output) {
    private static final String ELLIPSIS = "...";
    private static final Pattern TERM = Pattern.compile("[a-zA-Z]*+(\\.\\.\\.)?[a-zA-Z]*+");

    static Subscripts parse(String text) {
        String[] sides = StringUtils.deleteWhitespace(text).split("->", 2);
        Subscripts parsed = new Subscripts(
                List.of(sides[0].split(",", -1)), sides.length == 2 ? Optional.of(sides[1]) : Optional.empty());
        if (!Stream.concat(parsed.inputs.stream(), parsed.output.stream()).allMatch(TERM.asMatchPredicate())) {
            throw Problem.invalid(
                    "The subscripts %s are not valid. Each input, and the result after '->', has letters and at most one '...'.",
                    Problem.quote(text));
        }
        return parsed;
    }

    /** For a message. */
    static String describe(int label) {
        return label < 0 ? "An axis under '...'" : "The subscript '" + (char) label + "'";
    }

    /** The labels of each operand's axes. */
    List<List<Integer>> labelsOf(List<Node> operands) {
        if (operands.size() != inputs.size()) {
            throw Problem.invalid(
                    "The subscripts are for %d inputs, but there are %d.", inputs.size(), operands.size());
        }
        List<List<Integer>> all = new ArrayList<>();
        for (Node operand : operands) {
            String term = inputs.get(all.size());
            int unnamed = operand.rank() - term.replace(ELLIPSIS, "").length();
            if (unnamed < 0 || (unnamed > 0 && !term.contains(ELLIPSIS))) {
                throw Problem.invalid(
                        "The subscripts %s do not fit the input '%s', of shape %s.",
                        Problem.quote(term), ColumnNames.ALL.get(all.size()), operand.shape());
            }
            all.add(labels(term, unnamed));
        }
        return all;
    }

    /** Without an arrow, the result has the axes of the ellipsis, and then the letters that occur once, in the order of their codes. */
    List<Integer> labelsOfResult(List<List<Integer>> ofOperands) {
        List<Integer> given = ofOperands.stream().flatMap(List::stream).toList();
        if (output.isEmpty()) {
            return given.stream()
                    .distinct()
                    .filter(label -> label < 0 || Collections.frequency(given, label) == 1)
                    .sorted()
                    .toList();
        }
        int unnamed = -given.stream().reduce(0, Math::min);
        if (unnamed > 0 && !output.get().contains(ELLIPSIS)) {
            throw Problem.invalid("The inputs have axes under '...', so the subscripts of the result need '...' too.");
        }
        List<Integer> labels = labels(output.get(), unnamed);
        for (int label : labels) {
            if (!given.contains(label) || Collections.frequency(labels, label) > 1) {
                throw Problem.invalid(
                        "%s of the result must occur in an input, and only once in the result.", describe(label));
            }
        }
        return labels;
    }

    private static List<Integer> labels(String term, int unnamed) {
        return term.replace(ELLIPSIS, ".")
                .chars()
                .flatMap(letter -> letter == '.' ? IntStream.range(-unnamed, 0) : IntStream.of(letter))
                .boxed()
                .toList();
    }
}
