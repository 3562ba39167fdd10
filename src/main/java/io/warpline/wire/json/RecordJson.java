package io.warpline.wire.json;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.warpline.wire.bytes.Segments;
import java.io.IOException;
import java.io.Reader;
import java.lang.foreign.MemorySegment;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** What reading a stream's record asks of a {@link JsonSource}: strings of any length, and values just as they were written. */
public final class RecordJson {
    private static final MemorySegment MARK =
            MemorySegment.ofArray(String.valueOf(ByteOrderMark.UTF_BOM).getBytes(UTF_8));

    private RecordJson() {}

    /** Reads a record's value, which must be one JSON value. Its tensors keep {@code value}. */
    public static <T> T read(byte[] value, JsonSource.Reading<T> reading) {
        return JsonSource.read(JsonDialect.RECORD, inUtf8(value), "The stream's source has the format json.", reading);
    }

    /** The current value, if it is a string and no word for a missing or an infinite number. */
    public static @Nullable String otherString(JsonSource json) throws IOException {
        return json.token() == JsonToken.VALUE_STRING && JsonNumbers.wordOf(json) == null
                ? json.parser.getText()
                : null;
    }

    /** The text of the value that began at {@code start} and has just been read. */
    public static String textFrom(JsonSource.Place start, JsonSource json) throws IOException {
        MemorySegment text = start.text();
        if (!json.token().isNumeric()) {
            json.parser.finishToken();
            long restBytes =
                    json.text.byteSize() - json.parser.currentLocation().getByteOffset();
            text = text.asSlice(0, text.byteSize() - restBytes);
        }
        return new String(text.toArray(JAVA_BYTE), UTF_8);
    }

    private static MemorySegment inUtf8(byte[] value) {
        MemorySegment text = MemorySegment.ofArray(value);
        if (value.length < 2 || (value[0] > 0 && value[1] != 0)) {
            return text;
        }
        if (Segments.startsWith(text, MARK)) {
            return text.asSlice(MARK.byteSize());
        }
        try (JsonParser parser = JsonSource.FACTORY.createParser(value)) {
            return NotJson.describe(text).isEmpty() && parser.getInputSource() instanceof Reader decoded
                    ? MemorySegment.ofArray(IOUtils.toByteArray(decoded, UTF_8))
                    : text;
        } catch (IOException notText) {
            return text;
        }
    }
}
