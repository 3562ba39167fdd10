package io.warpline.wire.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.Shape;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * A pass over a JSON text. A tensor is read twice, for its shape and then for its numbers, so that it never becomes
 * objects. The second pass begins where the tensor does.
 */
public final class JsonSource {
    /** The largest rank, a complex pair, and the document around them, with some to spare. */
    static final int MAX_DEPTH = Shape.MAX_RANK + 16;

    static final int MAX_TEXT_LENGTH = 4096;

    /** How the parser complains of Inf, -Inf, nan, NA and the like, when they have no quotes. */
    private static final Pattern BARE_WORD = Pattern.compile(
            "(?i)token '[+-]?(inf|nan?|none|nothing|missing|undefined)\\b|\\('[in]' \\(code \\d+\\)\\) in numeric value");

    public static final JsonFactory FACTORY = JsonDialect.JOB.factory();

    /** Reads one value. It begins on the value's first token and ends on its last. */
    public interface Reading<T> {
        T from(JsonSource json) throws IOException;
    }

    /** Reads the value of one field, as a {@link Reading} does. */
    public interface FieldReading {
        void from(String name) throws IOException;
    }

    /** Reads one element of an array, as a {@link Reading} does. */
    public interface ElementReading {
        void read() throws IOException;
    }

    /** A value that can be read again. Its text begins with it. */
    public static final class Place {
        private final JsonDialect dialect;
        private final MemorySegment text;

        private Place(JsonDialect dialect, MemorySegment text) {
            this.dialect = dialect;
            this.text = text;
        }

        MemorySegment text() {
            return text;
        }

        public <T> T read(Reading<T> reading) {
            return pass(dialect, text, reading);
        }
    }

    final JsonParser parser;
    final MemorySegment text;
    private final JsonDialect dialect;
    private final TextOffsets offsets;

    private JsonSource(JsonDialect dialect, MemorySegment text, JsonParser parser) {
        this.dialect = dialect;
        this.text = text;
        this.parser = parser;
        this.offsets = new TextOffsets(text, parser);
    }

    /**
     * Reads a text that must be one value.
     *
     * @param advice says what to send, if the bytes turn out to be no JSON at all
     */
    public static <T> T read(MemorySegment text, String advice, Reading<T> reading) {
        return read(JsonDialect.JOB, text, advice, reading);
    }

    static <T> T read(JsonDialect dialect, MemorySegment text, String advice, Reading<T> reading) {
        try {
            return whole(dialect, text, reading);
        } catch (Problem problem) {
            throw NotJson.describe(text)
                    .filter(_ -> !isOneWord(dialect, text))
                    .map(what -> Problem.malformed("What was sent cannot be read: it is %s. %s", what, advice))
                    .orElse(problem);
        }
    }

    private static <T> T whole(JsonDialect dialect, MemorySegment text, Reading<T> reading) {
        return pass(dialect, text, json -> {
            T value = reading.from(json);
            if (json.parser.nextToken() != null) {
                throw Problem.malformed(
                        "More follows the JSON value, at line %d. %s",
                        json.parser.currentTokenLocation().getLineNr(), dialect.sendOne());
            }
            return value;
        });
    }

    /** Whether it is a lone number, keyword or plain string, which is JSON too. */
    private static boolean isOneWord(JsonDialect dialect, MemorySegment text) {
        try {
            return whole(dialect, text, json -> !StringUtils.containsAny(json.parser.getText(), '{', '['));
        } catch (Problem notJson) {
            return false;
        }
    }

    public JsonToken token() {
        return parser.currentToken();
    }

    JsonToken next() throws IOException {
        JsonToken token = parser.nextToken();
        if (token == null) {
            throw Problem.malformed("The JSON text is empty.");
        }
        return token;
    }

    /** Generated clients write null for a field that was not set. */
    private boolean isUnset() {
        return token() == JsonToken.VALUE_NULL;
    }

    /** Reads the current value, whatever it is. */
    public void skip() throws IOException {
        parser.skipChildren();
    }

    public Place place() throws IOException {
        MemorySegment rest = text.asSlice(offsets.ofToken());
        // On its own, a number may not be followed by a comma or a bracket.
        return new Place(
                dialect,
                token().isNumeric() ? rest.asSlice(0, (long) parser.getTextLength() * offsets.unitBytes()) : rest);
    }

    /** The current token, fit to repeat in a problem. */
    String quoted() throws IOException {
        return Problem.quote(parser.getText());
    }

    /** Reads an object. {@code what} starts the sentence that says it is not one. */
    public void forEachField(String what, FieldReading reading) throws IOException {
        if (token() != JsonToken.START_OBJECT) {
            throw Problem.invalid("%s must be a JSON object, but begins with %s.", what, quoted());
        }
        while (next() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            next();
            reading.from(name);
        }
    }

    /** Reads an object whose fields are among {@code known}, by which names {@code reading} gets them. It skips those that are unset. */
    public void forEachKnownField(String what, List<String> known, FieldReading reading) throws IOException {
        String kind = "field of " + Names.lower(what);
        BitSet seen = new BitSet();
        forEachField(what, name -> {
            int index = Names.indexOf(kind, name, known);
            if (seen.get(index)) {
                throw Problem.invalid("%s has the field '%s' twice.", what, known.get(index));
            }
            seen.set(index);
            if (!isUnset()) {
                reading.from(known.get(index));
            }
        });
    }

    /** Reads an array. {@code what} starts the sentence that says it is not one. */
    public void forEachElement(String what, ElementReading reading) throws IOException {
        if (token() != JsonToken.START_ARRAY) {
            throw Problem.invalid("%s must be a JSON array, but begins with %s.", what, quoted());
        }
        while (next() != JsonToken.END_ARRAY) {
            reading.read();
        }
    }

    /** The text of a string, a number or a keyword. */
    public String scalar(String field) throws IOException {
        if (!token().isScalarValue()) {
            throw Problem.invalid(
                    "The field %s must be a single value, but begins with %s.%s",
                    Problem.quote(field),
                    quoted(),
                    token() == JsonToken.START_ARRAY ? " In R, write it with auto_unbox = TRUE." : "");
        }
        if (parser.getTextLength() > MAX_TEXT_LENGTH) {
            throw Problem.invalid("The field %s may have up to %d characters.", Problem.quote(field), MAX_TEXT_LENGTH);
        }
        return parser.getText();
    }

    /** The texts of an array's elements, which stand for axes. A lone value counts as an array of one. */
    List<String> scalars(String field) throws IOException {
        return entries(field, false);
    }

    /** Reads the field {@code params}, each as a query would spell it. An array's elements may be arrays, which keep their brackets. */
    public void forEachParameter(BiConsumer<String, String> reading) throws IOException {
        forEachField("The field 'params'", name -> reading.accept(name, String.join(",", entries(name, true))));
    }

    private List<String> entries(String field, boolean mayNest) throws IOException {
        if (token() != JsonToken.START_ARRAY) {
            return List.of(scalar(field));
        }
        List<String> texts = new ArrayList<>();
        while (next() != JsonToken.END_ARRAY) {
            if (texts.size() == Shape.MAX_RANK) {
                throw Problem.invalid("The field %s may have up to %d entries.", Problem.quote(field), Shape.MAX_RANK);
            }
            texts.add(
                    mayNest && token() == JsonToken.START_ARRAY
                            ? "[" + String.join(",", scalars(field)) + "]"
                            : scalar(field));
        }
        return texts;
    }

    private static <T> T pass(JsonDialect dialect, MemorySegment text, Reading<T> reading) {
        try (JsonParser parser = dialect.open(text)) {
            JsonSource json = new JsonSource(dialect, text, parser);
            json.next();
            return reading.from(json);
        } catch (StreamConstraintsException e) {
            throw Problem.malformed(
                    "The JSON is past a limit: %s.", e.getOriginalMessage().replaceAll(", from `.*`", ""));
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            String cause = String.valueOf(e.getOriginalMessage());
            throw Problem.malformed(
                    "The JSON is not valid%s: %s.%s",
                    at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr(),
                    Problem.quote(cause),
                    BARE_WORD.matcher(cause).find()
                            ? " Write a missing number as null, and an infinite one as \"Inf\" or \"-Inf\", with the quotes."
                            : "");
        } catch (IOException e) {
            throw Problem.malformed("The body is not JSON text: %s.", Problem.quote(String.valueOf(e.getMessage())));
        }
    }
}
