package io.warpline.wire.json;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.UTF32Reader;
import java.io.Reader;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;

/** Finds a parser's tokens in its bytes. In UTF-16 and UTF-32 the parser counts only chars, from after the byte order mark. */
final class TextOffsets {
    private final MemorySegment text;
    private final JsonParser parser;

    /** How far the text has been walked. */
    private long chars;

    private long bytes;

    TextOffsets(MemorySegment text, JsonParser parser) {
        this.text = text;
        this.parser = parser;
    }

    /** The size of an ASCII character. */
    int unitBytes() {
        Object source = parser.getInputSource();
        return source instanceof UTF32Reader ? Integer.BYTES : source instanceof Reader ? Character.BYTES : 1;
    }

    /** Where the current token begins. */
    long ofToken() {
        int unit = unitBytes();
        if (unit == 1) {
            return parser.currentTokenLocation().getByteOffset();
        }
        byte first = text.get(JAVA_BYTE, 0);
        boolean hasMark = first < 0 || text.get(JAVA_BYTE, unit - 1) < 0;
        long start = hasMark ? unit : 0;
        long wanted = parser.currentTokenLocation().getCharOffset();
        if (unit == Character.BYTES) {
            return start + wanted * unit;
        }
        var codePoints = JAVA_INT_UNALIGNED.withOrder(first == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        for (; chars < wanted; bytes += unit) {
            chars += Character.charCount(text.get(codePoints, start + bytes));
        }
        return start + bytes;
    }
}
