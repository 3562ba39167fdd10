package io.warpline.wire.json;

import io.warpline.problem.Problem;
import io.warpline.stream.StreamDefinition.Format;
import java.io.IOException;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** The checks that several parts of a stream's document share. */
final class StreamFields {
    static final int MAX_POINTER_DEPTH = 64;

    private static final Pattern TOPIC = Pattern.compile("(?!\\.\\.?$)[\\w.-]{1,249}");
    private static final Pattern BAD_ESCAPE = Pattern.compile("~(?![01])");

    private StreamFields() {}

    /** Reads a part of the document, and names it in any problem. */
    static void within(String part, JsonSource.ElementReading reading) throws IOException {
        try {
            reading.read();
        } catch (Problem problem) {
            throw in(part, problem);
        }
    }

    static Problem in(String part, Problem problem) {
        return Problem.invalid("In %s: %s", part, problem.detail());
    }

    static void requireRoom(int count, int limit, String things) {
        if (count >= limit) {
            throw Problem.invalid("A stream may have up to %d %s.", limit, things);
        }
    }

    static boolean hasFields(Format format) {
        return format == Format.JSON || format == Format.AVRO;
    }

    static String topic(String name) {
        if (!TOPIC.matcher(name).matches()) {
            throw Problem.invalid(
                    "The topic name %s is not valid. Use 1 to 249 ASCII letters, digits, dots, dashes and underscores, other than '.' and '..'.",
                    Problem.quote(name));
        }
        return name;
    }

    static String pointer(String text) {
        if (!text.isEmpty() && !text.startsWith("/")) {
            throw Problem.invalid(
                    "%s is not a JSON pointer, which has a slash before each name, as in '/data/samples'.",
                    Problem.quote(text));
        }
        if (BAD_ESCAPE.matcher(text).find()) {
            throw Problem.invalid(
                    "%s is not a JSON pointer. Within a name, write a tilde as ~0 and a slash as ~1.",
                    Problem.quote(text));
        }
        if (StringUtils.countMatches(text, '/') > MAX_POINTER_DEPTH) {
            throw Problem.invalid("A JSON pointer may have up to %d names.", MAX_POINTER_DEPTH);
        }
        return text;
    }

    static boolean truthValue(String field, String text) {
        if (!text.equals("true") && !text.equals("false")) {
            throw Problem.invalid("The field '%s' must be true or false, but is %s.", field, Problem.quote(text));
        }
        return text.equals("true");
    }
}
