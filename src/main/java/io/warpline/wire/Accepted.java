package io.warpline.wire;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The response formats that an {@code Accept} header likes best. */
record Accepted(List<Format> best) {
    private static final Accepted ANY = new Accepted(Format.RESPONSES);
    private static final Pattern QUALITY =
            Pattern.compile(";\\s*q\\s*=\\s*([01]?\\.\\d*\\d|[01])", Pattern.CASE_INSENSITIVE);

    /** From the least specific range to the most. Any binary answer is an octet stream. */
    private static final List<String> WILDCARDS = List.of("*/*", "application/*", "application/octet-stream");

    static Accepted parse(String header) {
        if (header.isBlank() || header.equals("*/*")) {
            return ANY;
        }
        List<String> ranges = List.of(header.split(",", -1));
        Comparator<Liking> order = Comparator.comparingDouble(Liking::quality).thenComparingInt(Liking::specificity);
        Liking top = Format.RESPONSES.stream()
                .map(format -> liking(format, ranges))
                .max(order)
                .orElseThrow();
        if (top.quality() == 0) {
            throw Problem.of(
                    Code.NOT_ACCEPTABLE,
                    "Accept allows no format that results come in. Ask for one of: %s.",
                    Format.list(Format.RESPONSES));
        }
        return new Accepted(Format.RESPONSES.stream()
                .filter(format -> liking(format, ranges).equals(top))
                .toList());
    }

    Format replyTo(Format request) {
        return best.contains(request.reply()) ? request.reply() : best.getFirst();
    }

    private record Liking(double quality, int specificity) {}

    /** The most specific range that covers the format decides. */
    private static Liking liking(Format format, List<String> ranges) {
        List<String> covering = new ArrayList<>(format == Format.JSON ? WILDCARDS.subList(0, 2) : WILDCARDS);
        covering.add(format.mediaType());
        Liking found = new Liking(0, -1);
        for (String range : ranges) {
            String type = Format.essence(range);
            int specificity = type.equals(format.mediaType()) ? WILDCARDS.size() : covering.indexOf(type);
            if (specificity > found.specificity()) {
                Matcher quality = QUALITY.matcher(range);
                found = new Liking(quality.find() ? Double.parseDouble(quality.group(1)) : 1, specificity);
            }
        }
        return found;
    }
}
