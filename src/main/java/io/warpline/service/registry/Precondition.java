package io.warpline.service.registry;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a write demands of the version that it replaces: {@code If-Match} and {@code If-None-Match}, as in section 13 of RFC 9110.
 *
 * <p>Each is a list of entity tags, with their quotes, or null if the header is absent.
 */
public record Precondition(
        @Nullable List<String> ifMatch, @Nullable List<String> ifNoneMatch) {
    public static final Precondition NONE = new Precondition(null, null);

    private static final String ANY = "*";

    /** A tag may hold commas, and a list may have empty members. A version that was copied from a listing has no quotes. */
    private static final Pattern MEMBER =
            Pattern.compile("\\G[\\s,]*+(?:(?:(?<tag>\\*|(?:W/)?\"[^\"]*+\")|(?<bare>[\\w-]++))\\s*+(?:,|$)|$)");

    /** From all the lines of each header. */
    public static Precondition parse(List<String> ifMatch, List<String> ifNoneMatch) {
        return new Precondition(tagsOf("If-Match", ifMatch), tagsOf("If-None-Match", ifNoneMatch));
    }

    boolean isConditional() {
        return ifMatch != null || ifNoneMatch != null;
    }

    /** Throws a {@link Problem} unless it holds. {@code present} is the name's tag without quotes, or null if the name is free. */
    void require(String kind, String name, @Nullable String present) {
        String tag = '"' + present + '"';
        if (ifMatch != null && present == null) {
            throw failed("There is no %s '%s', and If-Match asks for one.".formatted(kind, name));
        }
        // Only If-None-Match compares weakly.
        if (ifMatch != null && !ifMatch.contains(ANY) && !ifMatch.contains(tag)) {
            throw failed("The %s '%s' now has the ETag %s, which If-Match does not list.".formatted(kind, name, tag));
        }
        if (ifNoneMatch != null
                && present != null
                && (ifNoneMatch.contains(ANY) || ifNoneMatch.contains(tag) || ifNoneMatch.contains("W/" + tag))) {
            throw failed(
                    "The %s '%s' exists with the ETag %s, which If-None-Match rules out.".formatted(kind, name, tag));
        }
    }

    /** A header that cannot be read is not ignored, since the write might then destroy what it was meant to protect. */
    private static @Nullable List<String> tagsOf(String header, List<String> lines) {
        if (lines.isEmpty()) {
            return null;
        }
        String text = String.join(",", lines);
        List<String> tags = new ArrayList<>();
        Matcher member = MEMBER.matcher(text);
        while (member.find()) {
            if (member.group("tag") != null) {
                tags.add(member.group("tag"));
            } else if (member.group("bare") != null) {
                tags.add('"' + member.group("bare") + '"');
            } else {
                return tags;
            }
        }
        throw failed("%s must be * or a list of ETags, each in its double quotes, but is %s."
                .formatted(header, Problem.quote(text)));
    }

    private static Problem failed(String cause) {
        return Problem.of(Code.PRECONDITION_FAILED, "%s Nothing was changed.", cause);
    }
}
